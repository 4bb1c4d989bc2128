package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// devices stay usable. Others do not, since a read-only mount would not keep root
// from writing to a disk. The last few are for tests that use a GPU.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty",
	"/dev/dri", "/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0", "/dev/nvidia1",
}

// A layer is one thing to put at one place of the command's view of the files.
type layer struct {
	at       string
	source   string // the file or folder to show there, unless it is to be hidden or a link
	readOnly bool
	link     string
	tree     int // a copy of the source's mounts
}

// layers returns them from the outside in. Of two at one place, the later wins.
func (s *Spec) layers() []layer {
	var all []layer
	if s.Confined {
		for _, cache := range s.Caches {
			all = append(all, layer{at: cache.Path, source: cache.Private})
		}
		for _, path := range slices.Concat(devices, s.Writable) {
			all = append(all, layer{at: path, source: path})
		}
		for _, path := range s.ReadOnly {
			all = append(all, layer{at: path, source: path, readOnly: true})
		}
		for _, path := range s.Hidden {
			all = append(all, layer{at: path})
		}
		for path, text := range s.Links {
			all = append(all, layer{at: path, link: text})
		}
	}
	for path, file := range s.Shadows {
		all = append(all, layer{at: path, source: file, readOnly: s.Confined && s.Access(path) != CanWrite})
	}
	for path, file := range s.Replaced {
		all = append(all, layer{at: path, source: file, readOnly: true})
	}
	slices.SortStableFunc(all, func(a, b layer) int { return cmp.Compare(len(a.at), len(b.at)) })
	return all
}

// mountAll builds the command's view of the files in our new mount namespace.
func mountAll(spec Spec) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("mount: %w", err)
	}
	// Every source is copied while it is still in sight, and writable.
	layers, err := copySources(spec.layers())
	if err != nil {
		return err
	}
	if !spec.Confined {
		return stack(layers)
	}
	if err := setAttributes(unix.AT_FDCWD, "/", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV); err != nil {
		return err
	}
	if err := pin(spec.pinned()); err != nil {
		return err
	}
	if err := stack(layers); err != nil {
		return err
	}
	return mountSystem(spec)
}

// copySources leaves out the layers whose source is not there.
func copySources(layers []layer) ([]layer, error) {
	var present []layer
	for _, l := range layers {
		var err error
		if l.source != "" {
			l.tree, err = copyTree(l.source)
		}
		if err == nil && l.readOnly {
			err = setAttributes(l.tree, "", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		}
		if err == nil {
			present = append(present, l)
		} else if !unreachable(err) {
			return nil, err
		}
	}
	return present, nil
}

// stack puts the layers in place. A hidden folder is sealed last, since what is shown
// below it needs a place to be mounted on.
func stack(layers []layer) error {
	var emptied []string
	for _, l := range layers {
		var err error
		switch {
		case l.link != "":
			_ = os.MkdirAll(filepath.Dir(l.at), 0o755)
			_ = os.Symlink(l.link, l.at) // it fails where the real one is in sight
		case l.source != "":
			err = attach(l.tree, l.at)
		default:
			var isFolder bool
			if isFolder, err = hide(l.at); isFolder {
				emptied = append(emptied, l.at)
			}
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", l.at, err)
		}
	}
	for _, dir := range emptied {
		if err := unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return fmt.Errorf("hide %s: %w", dir, err)
		}
	}
	return nil
}

// pin keeps folders from being moved, by making each a mount point. The writable trees go
// on top, so no path crosses these mounts, and files can be moved in and out as ever.
func pin(folders []string) error {
	for _, dir := range folders {
		if err := unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil && !unreachable(err) {
			return fmt.Errorf("mount %s: %w", dir, err)
		}
	}
	return nil
}

func copyTree(path string) (int, error) {
	tree, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return -1, fmt.Errorf("mount %s: %w", path, err)
	}
	return tree, nil
}

func unreachable(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES)
}

// attach mounts a tree, and makes the place for it if need be. Where none can be made, as for
// a cache that the user does not have outside the home folder, it is left out.
func attach(tree int, at string) error {
	defer unix.Close(tree)
	err := unix.MoveMount(tree, "", unix.AT_FDCWD, at, unix.MOVE_MOUNT_F_EMPTY_PATH)
	if !errors.Is(err, unix.ENOENT) {
		return err
	}
	var info unix.Stat_t
	if err := unix.Fstat(tree, &info); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT == unix.S_IFDIR {
		err = os.MkdirAll(at, 0o755)
	} else if err = os.MkdirAll(filepath.Dir(at), 0o755); err == nil {
		err = unix.Mknod(at, unix.S_IFREG|0o600, 0)
	}
	if err != nil {
		return nil
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, at, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func setAttributes(dir int, path string, attributes uint64) error {
	if err := unix.MountSetattr(dir, path, unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: attributes}); err != nil {
		return fmt.Errorf("mount_setattr: %w", err)
	}
	return nil
}

// hide makes a folder empty, and a file one that cannot be opened.
func hide(path string) (isFolder bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, nil // it is not there, or out of sight already
	}
	if info.IsDir() {
		return true, unix.Mount("hidden", path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
	}
	tree, err := copyTree(os.DevNull)
	if err != nil {
		return false, err
	}
	if err := setAttributes(tree, "", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV); err != nil {
		return false, err
	}
	return false, attach(tree, path)
}

// mountSystem gives the command terminals and processes of its own.
func mountSystem(spec Spec) error {
	// Few commands need a terminal, so it is no reason to fail.
	if unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666") == nil {
		_ = unix.Mount("/dev/pts/ptmx", "/dev/ptmx", "", unix.MS_BIND, "")
	}
	if spec.Level < Isolated {
		return nil
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	if os.Geteuid() != 0 {
		return nil
	}
	// These go by the user's id alone, and not by capabilities.
	var layers []layer
	for _, path := range []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"} {
		layers = append(layers, layer{at: path, source: path, readOnly: true})
	}
	layers, err := copySources(layers)
	if err != nil {
		return err
	}
	return stack(layers)
}
