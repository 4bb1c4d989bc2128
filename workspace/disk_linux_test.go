package workspace

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"agentd/test/rig"
	"agentd/workspace/files"
)

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	checkout := open(t, p.Dir, Rules{})

	// A limit on the size of files fails a write halfway, as a full disk does.
	var limit syscall.Rlimit
	rig.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	rig.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	_, err := checkout.Files.Apply(t.Context(), files.Write("a.txt", func(string) (string, error) { return strings.Repeat("x", 2<<20), nil }))
	rig.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	rig.Contains(t, fmt.Sprint(err), "too large", "Nothing was changed")
	entries, _ := os.ReadDir(p.Dir)
	rig.Equal(t, []any{p.Read("a.txt"), len(entries)}, []any{"old\n", 1})
}

func TestAReaderNeverSeesHalfAWrite(t *testing.T) {
	p := rig.NewProject(t)
	versions := []string{strings.Repeat("a", 1<<18), strings.Repeat("b", 1<<18)}
	p.Write("a.txt", versions[0])
	checkout := open(t, p.Dir, Rules{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 20 {
			if _, err := checkout.Files.Apply(t.Context(), files.Write("a.txt", func(string) (string, error) { return versions[i%2], nil })); err != nil {
				t.Error(err)
			}
		}
	}()
	for {
		select {
		case <-done:
			return
		default:
			if got := p.Read("a.txt"); got != versions[0] && got != versions[1] {
				t.Errorf("read %d bytes of neither version", len(got))
			}
		}
	}
}
