package sandbox

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// devices stay usable. Others do not, since a read-only mount would not keep root
// from writing to a disk. The last few are for tests that use a GPU.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty",
	"/dev/dri", "/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0", "/dev/nvidia1",
}

// A graft is a copy of a tree of mounts, and the place where it is to go.
type graft struct {
	tree int
	at   string
}

// mountAll builds the command's view of the files in our new mount namespace.
func mountAll(spec Spec) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("mount: %w", err)
	}
	// What is to stay writable is copied before everything is made read-only.
	var overlays []graft
	for path, file := range spec.Overlays {
		tree, err := copyTree(file)
		if err != nil {
			return err
		}
		overlays = append(overlays, graft{tree, path})
	}
	if !spec.Confined {
		return attach(overlays)
	}
	writable, err := copyTrees(append(devices, spec.Writable...))
	if err != nil {
		return err
	}
	if err := setAttributes(unix.AT_FDCWD, "/", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV); err != nil {
		return err
	}
	if err := errors.Join(pin(spec.pinned()), attach(writable), attach(overlays)); err != nil {
		return err
	}
	return errors.Join(makeReadOnly(spec.ReadOnly), hide(spec.Hidden), mountSystem(spec))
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

func makeReadOnly(paths []string) error {
	grafts, err := copyTrees(paths)
	for _, g := range grafts {
		err = errors.Join(err, setAttributes(g.tree, "", unix.MOUNT_ATTR_RDONLY))
	}
	return errors.Join(err, attach(grafts))
}

func copyTree(path string) (int, error) {
	tree, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return -1, fmt.Errorf("mount %s: %w", path, err)
	}
	return tree, nil
}

// copyTrees leaves out the paths that are not there.
func copyTrees(paths []string) ([]graft, error) {
	var grafts []graft
	for _, path := range paths {
		if tree, err := copyTree(path); err == nil {
			grafts = append(grafts, graft{tree, path})
		} else if !unreachable(err) {
			return nil, err
		}
	}
	return grafts, nil
}

func unreachable(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES)
}

func attach(grafts []graft) error {
	for _, g := range grafts {
		if err := unix.MoveMount(g.tree, "", unix.AT_FDCWD, g.at, unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
			return fmt.Errorf("mount %s: %w", g.at, err)
		}
		_ = unix.Close(g.tree)
	}
	return nil
}

func setAttributes(dir int, path string, attributes uint64) error {
	if err := unix.MountSetattr(dir, path, unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: attributes}); err != nil {
		return fmt.Errorf("mount_setattr: %w", err)
	}
	return nil
}

// hide makes a folder empty, and a file one that cannot be opened.
func hide(paths []string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			continue
		case info.IsDir():
			err = unix.Mount("hidden", path, "tmpfs", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV, "mode=555")
		default:
			var tree int
			if tree, err = copyTree(os.DevNull); err == nil {
				err = errors.Join(setAttributes(tree, "", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV), attach([]graft{{tree, path}}))
			}
		}
		if err != nil {
			return fmt.Errorf("hide %s: %w", path, err)
		}
	}
	return nil
}

// mountSystem gives the command terminals, processes and a loopback of its own.
func mountSystem(spec Spec) error {
	// Few commands need a terminal, so it is no reason to fail.
	if unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666") == nil {
		_ = unix.Mount("/dev/pts/ptmx", "/dev/ptmx", "", unix.MS_BIND, "")
	}
	if spec.Level == Isolated {
		if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
			return fmt.Errorf("mount /proc: %w", err)
		}
		// These go by the user's id alone, and not by capabilities.
		if os.Geteuid() == 0 {
			if err := makeReadOnly([]string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"}); err != nil {
				return err
			}
		}
	}
	if !spec.Offline {
		return nil
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}
