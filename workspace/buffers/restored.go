package buffers

import (
	"context"
	"errors"
	"path/filepath"

	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

var errBothChanged = errors.New("both have changed the same lines")

// CatchUp makes what has changed on disk since it held base in the unsaved buffer of the file at a
// real path too. It reports whether there was anything to make.
func (o *Overlay) CatchUp(ctx context.Context, resolved, base string) (merged bool, err error) {
	folder := paths.Innermost(o.folders(), resolved)
	if folder == "" {
		return false, nil
	}
	target := disk.Target{Name: filepath.Base(resolved), Path: resolved, Folder: folder}
	err = o.Transact(ctx, target.Name, func() error {
		file, err := o.Load(target)
		if err != nil || !file.Unsaved || file.Data == nil {
			return err
		}
		onDisk, _, isText := text.Decode(file.Data)
		if !isText || text.Same(onDisk, base) {
			return nil
		}
		both, ok := text.Merge(text.LF(base), text.LF(file.Text), text.LF(onDisk))
		if !ok {
			return errBothChanged
		}
		_, err = o.Write(ctx, file, text.KeepEndings(file.Text, both))
		merged = err == nil
		return err
	})
	return merged, err
}
