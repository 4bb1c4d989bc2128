package helper

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// A sharedFolder is the overlay of a copy's folder on the original's.
type sharedFolder struct {
	Layer
	work   string      // the start of the names of its scratch folders
	mounts int         // each needs a new one
	source os.FileInfo // nil if it is not mounted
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
	f.source = nil
	f.mounts++
	source, _ := os.Stat(f.Source)
	err := mountOverlay(f.Layer, f.work+"-"+strconv.Itoa(f.mounts))
	switch {
	case err == nil:
		f.source = source
	case !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR):
		return fmt.Errorf("overlay on %s: %w", f.Source, err)
	}
	return nil
}

// refresh lets the overlay show the original as it is now. An overlay holds on to the folders
// that it has looked up, which are empty ones once the user has installed anew.
func (f *sharedFolder) refresh() (isReplaced bool, err error) {
	source, _ := os.Stat(f.Source)
	switch {
	case source == nil && f.source == nil:
		return false, nil
	case os.SameFile(f.source, source):
		_ = unix.Mount("", f.At, "", unix.MS_REMOUNT, "") // which drops what has been looked up
		return false, nil
	case f.source != nil:
		_ = unix.Unmount(f.At, unix.MNT_DETACH)
	}
	return true, f.mount()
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
