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

// mountShared mounts the overlays of a copy, and takes them out of the plan. If the original's
// folder is gone, the copy has only its own changes there.
func mountShared(plan *Plan) error {
	for i, layer := range plan.Layers {
		if layer.Kind != Shared {
			continue
		}
		if err := mountOverlay(layer, path.Join(plan.SharedWork, strconv.Itoa(i))); err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) {
			return fmt.Errorf("overlay on %s: %w", layer.Source, err)
		}
	}
	plan.Layers = slices.DeleteFunc(plan.Layers, func(layer Layer) bool { return layer.Kind == Shared })
	return nil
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
