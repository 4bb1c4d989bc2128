package lsp

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"agentd/agent"
	"agentd/internal/picture"
	"agentd/internal/text"
)

// maxImageBytes is how much is read for one message, before the agent checks and scales it.
const maxImageBytes = 128 << 20

// pastedImage returns an image that came as data. Its name is only a label, and no path.
func pastedImage(p place) (*agent.Focus, error) {
	data, err := base64.StdEncoding.DecodeString(*p.Image)
	if err != nil {
		return nil, fmt.Errorf("an image must be in base64: %w", err)
	}
	f := &agent.Focus{Image: data}
	if p.Name != "" {
		f.Path = text.Brief(filepath.Base(p.Name), 200)
	}
	return f, nil
}

// isImageFile reports whether a place is an image. A whole file is one by its name too, so
// that one which is broken is refused, and not sent as an empty text.
func isImageFile(p place) bool {
	const headBytes = 512
	path := pathOf(p.URI)
	if p.Range == nil && picture.Named(path) {
		return true
	}
	head, err := readStart(path, headBytes)
	return err == nil && picture.Is(head)
}

// imageFile returns the image at a path, which may be outside the workspace as screenshots
// are. The run's rules decide whether the model gets it.
func imageFile(path string) (*agent.Focus, error) {
	data, err := readStart(path, picture.MaxFile+1)
	if err != nil {
		return nil, fmt.Errorf("the image cannot be read: %w", err)
	}
	if len(data) > picture.MaxFile {
		return nil, picture.TooLarge(filepath.Base(path))
	}
	return &agent.Focus{Path: path, Image: data}, nil
}

// readStart returns at most so many bytes of a regular file. To open a pipe could take for ever.
func readStart(path string, most int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}
