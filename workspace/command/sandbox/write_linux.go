package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentd/workspace/paths"

	"golang.org/x/sys/unix"
)

// A writeCall is a system call that can write to a file. Its numbers say which of its
// arguments is which, counting from 1; 0 means that it has no such argument.
type writeCall struct {
	op            Op
	dir, path     int
	toDir, to     int
	opens         bool // its result is a descriptor
	flags         int  // of open: it writes only if these say so
	flagsInStruct bool // the argument points to them
}

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// writeCalls returns the calls to watch, by number.
func writeCalls() map[uint32]writeCall {
	all := map[uint32]writeCall{
		unix.SYS_OPENAT:    {op: Modify, dir: 1, path: 2, opens: true, flags: 3},
		unix.SYS_OPENAT2:   {op: Modify, dir: 1, path: 2, opens: true, flags: 3, flagsInStruct: true},
		unix.SYS_TRUNCATE:  {op: Modify, path: 1},
		unix.SYS_FCHMODAT:  {op: Chmod, dir: 1, path: 2},
		unix.SYS_FCHMODAT2: {op: Chmod, dir: 1, path: 2},
		unix.SYS_UTIMENSAT: {op: Touch, dir: 1, path: 2},
		unix.SYS_MKDIRAT:   {op: MakeFolder, dir: 1, path: 2},
		unix.SYS_MKNODAT:   {op: Create, dir: 1, path: 2},
		unix.SYS_SYMLINKAT: {op: Create, dir: 2, path: 3},
		unix.SYS_LINKAT:    {op: Link, dir: 1, path: 2, toDir: 3, to: 4},
		unix.SYS_UNLINKAT:  {op: Remove, dir: 1, path: 2},
		unix.SYS_RENAMEAT2: {op: Rename, dir: 1, path: 2, toDir: 3, to: 4},
	}
	addOwnCalls(all)
	return all
}

// write puts a call that writes before the observer.
func (s *supervisor) write(ctx context.Context, call *heldCall) {
	shape := s.writes[call.number]
	if shape.flagsInStruct {
		how, _ := call.read(call.args[shape.flags-1], s.memory[:8])
		if len(how) == 8 && binary.NativeEndian.Uint64(how)&writeFlags == 0 {
			call.proceed()
			return
		}
	}
	attempt, err := s.attempt(call, shape)
	ruling := Proceed // if there is no attempt, most likely it fails by itself
	switch {
	case errors.Is(err, os.ErrPermission) && s.spec.Level == Enclosed:
		ruling = Refuse // no copy could be kept
	case errors.Is(err, os.ErrPermission):
		s.spec.Observer.Lost()
	case err == nil && !paths.Within("/proc", attempt.To):
		ruling = s.spec.Observer.Attempt(ctx, attempt)
	}
	switch ruling {
	case Proceed:
		call.proceed()
	case Refuse:
		call.finish(unix.EROFS)
	case Busy:
		call.finish(unix.EBUSY)
	case Across:
		call.finish(unix.EXDEV)
	case Done:
		pretend(call, shape)
	}
}

func pretend(call *heldCall, shape writeCall) {
	if !shape.opens {
		call.finish(nil)
		return
	}
	scratch, err := unix.MemfdCreate("discarded", unix.MFD_CLOEXEC)
	if err != nil {
		call.finish(err)
		return
	}
	call.finishWith(scratch, true)
}

func (s *supervisor) attempt(call *heldCall, shape writeCall) (Attempt, error) {
	a := Attempt{Op: shape.op, Caller: call.caller()}
	a.Exclusive = call.number == unix.SYS_RENAMEAT2 && uint32(call.args[4]) != 0
	follows := shape.op <= Chmod || call.number == unix.SYS_LINKAT && call.args[4]&(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0
	var err error
	if a.Path, err = s.pathArgument(call, shape.dir, shape.path, follows); err != nil {
		return a, err
	}
	a.To = a.Path
	if shape.to > 0 {
		a.To, err = s.pathArgument(call, shape.toDir, shape.to, false)
	}
	return a, err
}

// pathArgument returns the real path that the arguments dir and name stand for.
func (s *supervisor) pathArgument(call *heldCall, dir, name int, follow bool) (string, error) {
	memory, err := call.read(call.args[name-1], s.memory[:])
	if err != nil {
		return "", err
	}
	given, _, _ := bytes.Cut(memory, []byte{0})
	base := "cwd"
	if dir > 0 && int32(call.args[dir-1]) != unix.AT_FDCWD {
		base = fmt.Sprintf("fd/%d", int32(call.args[dir-1]))
	}
	resolved, err := s.resolve(call.caller(), base, string(given), follow)
	return s.spec.Relocation.InCopy(resolved), err
}

// resolve returns the real path that a path leads to for the caller, from the folder that
// is named base in its part of /proc.
func (s *supervisor) resolve(caller Caller, base, path string, follow bool) (string, error) {
	if filepath.IsAbs(path) {
		base = "root"
	}
	from := "/"
	if base != "root" || s.chroots {
		var err error
		if from, err = os.Readlink(caller.file(base)); err != nil {
			return "", err
		}
	}
	// An install makes a hundred thousand calls, and nearly none has a link on its way.
	if whole := filepath.Join(from, path); !strings.Contains(path, "..") && s.isReal(whole, follow) {
		return whole, nil
	}
	return paths.ResolveBy(s.linksOf(caller), from, strings.TrimLeft(path, "/"), follow)
}

// isReal reports whether it is certain that a path has no link in it, other than an end that is not followed.
func (s *supervisor) isReal(path string, follow bool) bool {
	if !follow {
		path = filepath.Dir(path)
	}
	handle, err := unix.Openat2(s.root, "."+path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		_ = unix.Close(handle)
	}
	return err == nil || errors.Is(err, unix.ENOENT) && !paths.Within("/proc", path)
}

// linksOf reads links as the caller would. It has other mounts than we do, and another /proc/self.
func (s *supervisor) linksOf(caller Caller) func(string) (string, error) {
	const itself = "/proc/caller"
	return func(path string) (string, error) {
		if path == "/proc/self" || path == "/proc/thread-self" {
			return itself, nil
		}
		if name, own := strings.CutPrefix(path, itself+"/"); own {
			return os.Readlink(caller.file(name))
		}
		size, err := unix.Readlinkat(s.root, "."+path, s.memory[:])
		return string(s.memory[:max(size, 0)]), err
	}
}
