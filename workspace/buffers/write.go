package buffers

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"agentd/workspace/internal/disk"
)

// Write gives a file a new text, in the editor if it is open there. It returns the text that came of
// that, which the editor may have reformatted to save it. Like Restore and Remove, it is called
// within [Overlay.Transact], and returns [disk.ErrRaced] if file is out of date.
func (o *Overlay) Write(ctx context.Context, file *File, content string) (outcome string, err error) {
	return o.write(ctx, file, content, false)
}

// Restore is like Write, for an earlier text of the user's, which is to come back just as it was.
func (o *Overlay) Restore(ctx context.Context, file *File, content string) error {
	_, err := o.write(ctx, file, content, true)
	return err
}

func (o *Overlay) write(ctx context.Context, file *File, content string, takesBack bool) (outcome string, err error) {
	if file.Exists && content == file.Text {
		return content, nil
	}
	if file.Buffer != nil && file.Buffer.Text() != content {
		return o.edit(ctx, file, content, takesBack)
	}
	// There is no buffer, or it has the new text already and only the disk differs.
	return content, file.writeToDisk(content)
}

func (f *File) writeToDisk(content string) error {
	data, err := f.Encoding.Encode(content)
	if err != nil {
		return err
	}
	return f.Write(data, f.Info, disk.KeepMode)
}

// Remove deletes a file, through the editor if it is open there.
func (o *Overlay) Remove(ctx context.Context, file *File) error {
	if file.Info == nil { // it has never been anywhere but in its buffer
		_, err := o.edit(ctx, file, "", true)
		return err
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
