// Package disk owns the reading and writing of one file on disk: never beyond the folder that
// holds it, and whole or not at all. Which files may be used is for package files to say.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"agentd/internal/fault"
	"agentd/workspace/paths"
)

// A Target is a place for a file, which need not exist. The errors of its methods are written
// for the model.
type Target struct {
	Name   string // for messages
	Path   string // real
	Folder string // holds Path, and no link is followed out of it
}

// InRoot calls do with the root of the target's folder and its name in there.
func (t Target) InRoot(do func(root *os.Root, name string) error) error {
	root, err := os.OpenRoot(t.Folder)
	if err != nil {
		return Explain(t.Name, err)
	}
	defer root.Close()
	return Explain(t.Name, do(root, paths.Below(t.Folder, t.Path)))
}

// Lstat describes what is at the target, without following a link there.
func (t Target) Lstat() (info fs.FileInfo, err error) {
	err = t.InRoot(func(root *os.Root, name string) error {
		info, err = root.Lstat(name)
		return err
	})
	return info, err
}

// Explain turns an error of the system into one for the model, and returns any other as it is.
func Explain(name string, err error) error {
	cause := systemError(err)
	switch {
	case cause == nil:
		return err
	case errors.Is(cause, fs.ErrNotExist):
		return fault.New(fault.NotFound, "%s does not exist. Find the right path with list_directory or grep_files", name)
	case errors.Is(cause, syscall.ENOTDIR):
		return fault.New(fault.NotFound, "%s goes through a file as if it were a folder. Check the path with list_directory", name)
	case errors.Is(cause, syscall.ELOOP):
		return fault.New(fault.Failed, "%s is a cycle of symlinks, and leads to no file", name)
	case errors.Is(cause, fs.ErrPermission):
		return fault.New(fault.Denied, "the system denies access to %s. Tell the user if the task needs it", name)
	case strings.Contains(cause.Error(), "escapes"): // os.Root does not export this error
		return fault.New(fault.OutsideWorkspace, "%s leads outside the workspace. Use a path inside it", name)
	}
	return fault.Breakdown(fault.Failed, "%s: %v. Nothing was changed", name, cause)
}

// systemError returns what the system said, without the path, or nil if err is not the system's.
func systemError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	if _, ok := errors.AsType[syscall.Errno](err); ok {
		return err
	}
	return nil
}
