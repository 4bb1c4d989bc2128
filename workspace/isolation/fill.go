package isolation

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"agentd/workspace/changes"
	"agentd/workspace/paths"
)

// A filler writes the items of a survey. It is safe for concurrent use.
type filler struct {
	copy   *Copy
	origin *changes.OriginWriter
}

func (c *Copy) fill(ctx context.Context, s *survey) error {
	for _, folder := range s.folders {
		if err := c.makeFolder(folder); err != nil {
			return err
		}
	}
	for link, original := range c.Relocation.Lent {
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(original, link)); err != nil {
			return err
		}
	}
	origin, err := changes.CreateOrigin(c.folder)
	if err != nil {
		return err
	}
	err = filler{copy: c, origin: origin}.putAll(ctx, s.items)
	if err := errors.Join(err, origin.Close()); err != nil {
		return err
	}
	for _, r := range s.repositories {
		if err := r.finish(s.git); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) makeFolder(folder string) error {
	mode := fs.FileMode(0o755)
	if info, err := os.Stat(c.Relocation.InOriginal(folder)); err == nil && info.IsDir() {
		mode = info.Mode().Perm() | 0o700
	}
	return os.MkdirAll(folder, mode)
}

// putAll gives each worker a run of neighbours, since two that make files in one folder wait for each other.
func (f filler) putAll(ctx context.Context, items []item) error {
	const run = 64
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for ctx.Err() == nil {
				start := int(taken.Add(run)) - run
				if start >= len(items) {
					return
				}
				for _, it := range items[start:min(start+run, len(items))] {
					if err := f.put(it); err != nil {
						fail(err)
					}
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// put leaves out what has gone since the survey, and what is special or cannot be read.
func (f filler) put(it item) error {
	if it.link != "" {
		return os.Symlink(it.link, it.to)
	}
	info, err := os.Lstat(it.from)
	switch {
	case it.content != nil && err != nil:
		return f.write(it, 0o644, time.Now())
	case it.content != nil:
		return f.write(it, info.Mode().Perm(), time.Now())
	case err != nil:
		return nil
	case info.Mode()&fs.ModeSymlink != 0:
		return f.putLink(it)
	case !info.Mode().IsRegular():
		return nil
	}
	file, err := os.OpenFile(it.from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	rewrites := !f.copy.Relocation.Mounted && it.role != source && namesPaths(it.to, info)
	if !rewrites && (it.role == apart || info.Size() > changes.MaxOriginContent) {
		return f.stream(it, file, info)
	}
	it.content = make([]byte, info.Size())
	size, err := io.ReadFull(file, it.content)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return err
	}
	it.content = it.content[:size]
	if rewrites {
		it.content = rewritePaths(it.content, f.copy.Relocation)
	}
	return f.write(it, info.Mode().Perm(), info.ModTime())
}

func (f filler) putLink(it item) error {
	link, err := os.Readlink(it.from)
	if err != nil {
		return nil
	}
	if !f.copy.Relocation.Mounted {
		link = redirect(link, filepath.Dir(it.from), f.copy.Relocation)
	}
	if it.role != apart {
		f.origin.AddLink(f.nameOf(it), link, it.role == ignored)
	}
	return os.Symlink(link, it.to)
}

func (f filler) nameOf(it item) string { return paths.Below(f.copy.Relocation.Copy, it.to) }

func (f filler) write(it item, mode fs.FileMode, modified time.Time) error {
	err := create(it.to, mode, modified, func(file *os.File) error {
		_, err := file.Write(it.content)
		return err
	})
	if err != nil || it.role == apart {
		return err
	}
	return f.origin.AddFile(f.nameOf(it), it.to, it.content, it.role == ignored)
}

// stream leaves the copying to the system, which shares the content where the file system can.
func (f filler) stream(it item, from *os.File, info fs.FileInfo) error {
	if !clone(it.from, it.to) {
		err := create(it.to, info.Mode().Perm(), info.ModTime(), func(file *os.File) error {
			_, err := io.Copy(file, from)
			return err
		})
		if err != nil {
			return err
		}
	}
	if it.role == apart {
		return nil
	}
	return f.origin.AddFile(f.nameOf(it), it.to, nil, it.role == ignored)
}

// create keeps a file's time, by which git and builds know that it has not changed.
func create(path string, mode fs.FileMode, modified time.Time, fill func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file), file.Chmod(mode), file.Close()); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, modified)
}
