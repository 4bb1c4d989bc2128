//go:build unix

package disk

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives f the owner and group of another file, as far as it may.
func copyOwner(f *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
}
