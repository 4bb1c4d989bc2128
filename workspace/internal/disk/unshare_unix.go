//go:build unix

package disk

import (
	"errors"
	"io"
	"os"
	"syscall"

	"agentd/workspace/paths"
)

// Unshare gives a file in a folder content of its own, if it has other hard links. A write to
// it then changes no other file.
func Unshare(folder, file string) error {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	details := info.Sys().(*syscall.Stat_t)
	if details.Nlink < 2 {
		return nil
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	name := paths.Below(folder, file)
	linked, err := root.Open(name)
	if err != nil {
		return err
	}
	defer linked.Close()
	temp := tempName(name)
	own, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temp) }()
	_, err = io.Copy(own, linked)
	_ = own.Chown(int(details.Uid), int(details.Gid)) // only root can, and only root needs to
	copyAttributes(own, linked)
	if err := errors.Join(err, own.Chmod(info.Mode()), own.Close(), root.Chtimes(temp, info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return root.Rename(temp, name)
}
