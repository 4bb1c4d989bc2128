package changes

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"

	"agentd/workspace/buffers"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

const (
	// maxKept is the most that is copied of one file, and for one command.
	maxKept = 1 << 30

	// maxInMemory is the size of the largest file that is held whole, and so can be merged.
	maxInMemory = 16 << 20
)

// A snapshot is a file, a link or a folder at one moment. Nil stands for nothing.
type snapshot struct {
	Mode fs.FileMode `json:"mode"`
	Blob string      `json:"blob,omitempty"` // the SHA-256 of a file's content
	Size int64       `json:"size,omitempty"`
	Link storedPath  `json:"link,omitempty"` // the link's own text

	content []byte // nil until it is needed
	kept    bool   // the store has the content
}

func (s *snapshot) isRegular() bool { return s != nil && s.Mode.IsRegular() }

// clone returns a copy, which keeps its content when the store takes that of s.
func (s *snapshot) clone() *snapshot {
	if s == nil {
		return nil
	}
	return new(*s)
}

// sameContent ignores the permissions.
func sameContent(a, b *snapshot) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Mode.Type() == b.Mode.Type() && a.Blob == b.Blob && a.Link == b.Link
}

func same(a, b *snapshot) bool { return sameContent(a, b) && (a == nil || a.Mode == b.Mode) }

func fileSnapshot(mode fs.FileMode, content []byte) *snapshot {
	if content == nil {
		content = []byte{}
	}
	sum := sha256.Sum256(content)
	return &snapshot{Mode: mode, Blob: hex.EncodeToString(sum[:]), Size: int64(len(content)), content: content}
}

// diskSnapshot returns what is on disk at a target, or why that cannot be kept.
func diskSnapshot(target disk.Target) (s *snapshot, uncovered string) {
	info, err := target.Lstat()
	switch {
	case err != nil || paths.Displaced(target.Path):
		return nil, ""
	case info.IsDir():
		return &snapshot{Mode: info.Mode()}, ""
	case info.Mode()&fs.ModeSymlink != 0:
		link, _ := os.Readlink(target.Path)
		return &snapshot{Mode: fs.ModeSymlink, Link: storedPath(link)}, ""
	case !info.Mode().IsRegular():
		return nil, uncoveredSpecial
	case info.Size() > maxKept:
		// It would take long to read, and its time will do to recognise it.
		return &snapshot{Mode: info.Mode(), Size: info.Size(), Blob: fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano())}, ""
	case info.Size() > maxInMemory:
		digest := sha256.New()
		err := target.Stream(func(content io.Reader) error {
			_, err := io.Copy(digest, content)
			return err
		})
		if err != nil {
			return nil, uncoveredUnreadable
		}
		return &snapshot{Mode: info.Mode(), Size: info.Size(), Blob: hex.EncodeToString(digest.Sum(nil))}, ""
	}
	data, _, err := target.Read()
	if err != nil {
		return nil, uncoveredUnreadable
	}
	return fileSnapshot(info.Mode(), data), ""
}

// currentSnapshot returns a file as the user sees it, or why that cannot be kept.
func currentSnapshot(file *buffers.File) (s *snapshot, uncovered string) {
	if file.Unsaved {
		return snapshotWithText(file, file.Text), ""
	}
	if file.Data != nil {
		return fileSnapshot(file.Info.Mode(), file.Data), ""
	}
	return diskSnapshot(file.Target)
}

// snapshotWithText returns a file as it would be with another text.
func snapshotWithText(file *buffers.File, content string) *snapshot {
	if file.Info == nil {
		return fileSnapshot(0o644, file.Encode(content))
	}
	return fileSnapshot(file.Info.Mode(), file.Encode(content))
}
