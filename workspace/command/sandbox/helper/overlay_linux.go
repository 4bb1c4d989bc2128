package helper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// A sharedFolder is the overlay of a copy's folder on the original's.
type sharedFolder struct {
	Layer
	work      string // the start of the names of its scratch folders
	mounts    int    // each needs a new one
	install   string // see [installIn], as of the last mount
	isMounted bool
}

// mountShared mounts the overlays of a copy, and takes them out of the plan.
func mountShared(plan *Plan) (folders []*sharedFolder, err error) {
	for i, layer := range plan.Layers {
		if layer.Kind != Shared {
			continue
		}
		folder := &sharedFolder{Layer: layer, work: path.Join(plan.SharedWork, strconv.Itoa(i))}
		if err := folder.mount(); err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	plan.Layers = slices.DeleteFunc(plan.Layers, func(layer Layer) bool { return layer.Kind == Shared })
	return folders, nil
}

// mount does nothing if the original's folder is gone. The copy then has only its own changes there.
func (f *sharedFolder) mount() error {
	f.mounts++
	f.install = installIn(f.Source)
	err := mountOverlay(f.Layer, f.work+"-"+strconv.Itoa(f.mounts))
	f.isMounted = err == nil
	if err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) {
		return fmt.Errorf("overlay on %s: %w", f.Source, err)
	}
	return nil
}

// refresh lets the overlay show the original as it is now. An overlay holds on to the folders that it has looked
// up, which are empty ones once the user has made them anew. A remount drops those, but for the ones that a
// running server has in use. So an install gets a new mount, and the server keeps the old one.
func (f *sharedFolder) refresh() (isReplaced bool, err error) {
	if f.install == installIn(f.Source) {
		if f.isMounted {
			_ = unix.Mount("", f.At, "", unix.MS_REMOUNT, "")
		}
		return false, nil
	}
	if f.isMounted {
		_ = unix.Unmount(f.At, unix.MNT_DETACH)
	}
	return true, f.mount()
}

// installIn returns a text that changes with each install of packages in a folder.
func installIn(folder string) (stamps string) {
	within := os.DirFS(folder)
	pythons, _ := fs.Glob(within, "lib/python*/site-packages")
	for _, name := range append(pythons, ".", ".pnpm") {
		var info unix.Stat_t
		if unix.Stat(path.Join(folder, name), &info) == nil {
			stamps += fmt.Sprintln(info.Ino, info.Ctim)
		}
	}
	return stamps
}

// mountOverlay shows a layer's source beneath the folder at its place, which takes all changes.
func mountOverlay(layer Layer, work string) error {
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	// Descriptors stand for the paths, in which a comma or a colon would be syntax.
	var folders []any
	for _, path := range []string{layer.Source, layer.At, work} {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		folders = append(folders, fd)
	}
	// Without volatile, the end of each run would wait for the whole disk to be written.
	options := fmt.Sprintf("lowerdir=/proc/self/fd/%d,upperdir=/proc/self/fd/%d,workdir=/proc/self/fd/%d,userxattr,index=off,volatile", folders...)
	return unix.Mount("cache", layer.At, "overlay", 0, options)
}
