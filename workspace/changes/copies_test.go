package changes_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"agentd/test/rig"
	"agentd/workspace/changes"
)

func held(string) error { return nil }

func pieces(c changes.Copies) []string {
	found, _ := filepath.Glob(filepath.Join(c.Dir, "*", "*"))
	return found
}

func TestContentOfAnySizeComesBackExactly(t *testing.T) {
	copies, random := changes.Copies{Dir: t.TempDir()}, rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, 16 << 10, 128<<10 - 1, 128 << 10, 128<<10 + 1, 3 << 20} {
		noise := make([]byte, size)
		_, _ = random.Read(noise)
		for _, content := range [][]byte{noise, make([]byte, size)} {
			// A file can grow between the look at its size and its reading.
			id, err := copies.Put(bytes.NewReader(content), int64(size/2), held)
			rig.Must(t, err)
			var back bytes.Buffer
			rig.Must(t, copies.WriteTo(&back, id))
			rig.Equal(t, bytes.Equal(back.Bytes(), content), true)
		}
	}
}

func TestASweepSparesThePiecesThatHeldContentShares(t *testing.T) {
	copies, old := changes.Copies{Dir: t.TempDir()}, make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(old)
	oldID, _ := copies.Put(bytes.NewReader(old), 1<<20, held)
	newID, _ := copies.Put(bytes.NewReader(append([]byte("more"), old...)), 1<<20, held)
	rig.Must(t, copies.Sweep(func() ([]string, error) { return []string{newID}, nil }))
	rig.Must(t, copies.WriteTo(&bytes.Buffer{}, newID))
	rig.Equal(t, errors.Is(copies.WriteTo(&bytes.Buffer{}, oldID), fs.ErrNotExist), true)
}

func TestAFailedCopyLeavesNothingAndADamagedOneIsNoticed(t *testing.T) {
	copies := changes.Copies{Dir: t.TempDir()}
	_, err := copies.Put(bytes.NewReader([]byte("content")), 7, func(string) error { return errors.New("the disk is full") })
	rig.Equal(t, []any{err != nil, len(pieces(copies))}, []any{true, 0})

	id, _ := copies.Put(bytes.NewReader([]byte("content")), 7, held)
	rig.Must(t, os.WriteFile(pieces(copies)[0], []byte("CONTENT"), 0o600))
	rig.Contains(t, copies.WriteTo(&bytes.Buffer{}, id).Error(), "damaged")
}
