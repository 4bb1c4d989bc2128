package sandbox

import (
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Take reads and removes a regular file, given by its real path. It leaves one whose content
// is not wanted. It goes through the caller's own root, so that its mounts hold for us too.
func (c Caller) Take(path string, wanted func([]byte) bool) ([]byte, error) {
	const most = 32 << 20
	root, err := unix.Open(c.file("root"), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(root)
	dir, err := unix.Openat2(root, filepath.Dir(path), &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, err
	}
	defer unix.Close(dir)
	fd, err := unix.Openat(dir, filepath.Base(path), unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > most {
		return nil, unix.EINVAL
	}
	data, err := io.ReadAll(io.LimitReader(file, most))
	if err != nil || !wanted(data) {
		return nil, unix.EINVAL
	}
	return data, unix.Unlinkat(dir, filepath.Base(path), 0)
}
