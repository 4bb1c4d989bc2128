package buffers

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"agentd/workspace/internal/disk"
)

// Write gives a file a new text, in the editor if it is open there. Like Remove and Edit, it is
// called within [Overlay.Transact], and returns [disk.ErrRaced] if file is out of date.
func (o *Overlay) Write(ctx context.Context, file *File, content string) error {
	if file.Exists && content == file.Text {
		return nil
	}
	if file.Buffer != nil && file.Buffer.Text() != content {
		return o.Edit(ctx, file, content)
	}
	// There is no buffer, or it has the new text already and only the disk differs.
	data, err := file.Encoding.Encode(content)
	if err != nil {
		return err
	}
	return file.Write(data, file.Info, disk.KeepMode)
}

// Remove deletes a file, through the editor if it is open there.
func (o *Overlay) Remove(ctx context.Context, file *File) error {
	if file.Info == nil {
		return o.Edit(ctx, file, "") // it has never been anywhere but in its buffer
	}
	if file.Buffer != nil && o.removeInEditor(ctx, file) {
		return nil
	}
	return file.Remove()
}

// removeInEditor reports whether the editor has really deleted the file.
func (o *Overlay) removeInEditor(ctx context.Context, file *File) bool {
	if err := o.documents.Load().editor.Delete(ctx, file.Buffer.EditorPath); err != nil {
		return false
	}
	_, err := os.Lstat(file.Path)
	return errors.Is(err, fs.ErrNotExist)
}
