package disk

import (
	"io/fs"
	"os"
)

// A Stamp is a cheap hint at a file's content.
type Stamp struct {
	Size     int64
	Modified int64
	Mode     fs.FileMode
}

// IsZero reports whether the stamp is that of no file.
func (s Stamp) IsZero() bool { return s == Stamp{} }

// StampOf returns the stamp of a file, or the zero stamp for nil.
func StampOf(info fs.FileInfo) Stamp {
	if info == nil {
		return Stamp{}
	}
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Mode: info.Mode()}
}

// StampAt returns the stamp of what a path leads to.
func StampAt(path string) Stamp {
	info, _ := os.Stat(path)
	return StampOf(info)
}
