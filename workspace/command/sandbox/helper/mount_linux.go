package helper

import (
	"errors"
	"fmt"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// Devices stay usable. Others do not, since a read-only mount would not keep root
// from writing to a disk. The last few are for tests that use a GPU.
var Devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty",
	"/dev/dri", "/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0", "/dev/nvidia1",
}

// A graft is a layer with a copy of its source's mounts.
type graft struct {
	Layer
	tree int
}

// mountAll builds the command's view of the files in our new mount namespace.
func mountAll(plan *Plan) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("mount: %w", err)
	}
	if _, err := mountShared(plan); err != nil {
		return err
	}
	// Every source is copied while it is still in sight, and writable.
	layers, err := copySources(plan.Layers)
	if err != nil {
		return err
	}
	if !plan.Confined {
		return stack(layers)
	}
	if err := setAttributes(unix.AT_FDCWD, "/", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV); err != nil {
		return err
	}
	if err := pin(plan.Pinned); err != nil {
		return err
	}
	if err := stack(layers); err != nil {
		return err
	}
	return mountSystem(plan)
}

// copySources leaves out the layers whose source is not there.
func copySources(layers []Layer) ([]graft, error) {
	var present []graft
	for _, layer := range layers {
		g := graft{Layer: layer}
		var err error
		if g.Kind == Writable || g.Kind == ReadOnly {
			g.tree, err = copyTree(g.Source)
		}
		if err == nil && g.Kind == ReadOnly {
			err = setAttributes(g.tree, "", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		}
		if err == nil {
			present = append(present, g)
		} else if !unreachable(err) {
			return nil, err
		}
	}
	return present, nil
}

// stack puts the layers in place. A hidden folder is sealed last, since what is shown
// below it needs a place to be mounted on.
func stack(layers []graft) error {
	var emptied []string
	for _, g := range layers {
		var err error
		switch g.Kind {
		case Link:
			_ = os.MkdirAll(path.Dir(g.At), 0o755)
			_ = os.Symlink(g.Source, g.At) // it fails where the real one is in sight
		case Hidden:
			var isFolder bool
			if isFolder, err = hide(g.At); isFolder {
				emptied = append(emptied, g.At)
			}
		default:
			err = attach(g.tree, g.At)
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", g.At, err)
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
	} else if err = os.MkdirAll(path.Dir(at), 0o755); err == nil {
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
func mountSystem(plan *Plan) error {
	// Few commands need a terminal, so it is no reason to fail.
	if unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666") == nil {
		_ = unix.Mount("/dev/pts/ptmx", "/dev/ptmx", "", unix.MS_BIND, "")
	}
	if !plan.OwnProcesses {
		return nil
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	if os.Geteuid() != 0 {
		return nil
	}
	// These go by the user's id alone, and not by capabilities.
	var layers []Layer
	for _, path := range []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"} {
		layers = append(layers, Layer{ReadOnly, path, path})
	}
	grafts, err := copySources(layers)
	if err != nil {
		return err
	}
	return stack(grafts)
}
