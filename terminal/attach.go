package terminal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"agentd/agent"
	"agentd/internal/picture"
	"agentd/internal/text"
)

// maxText is the most of a text that is attached or piped in.
const maxText = 1 << 20

// ReadFiles returns files that the user has named for a task, each a text or an image.
func ReadFiles(paths []string) ([]agent.Focus, error) {
	var files []agent.Focus
	for _, path := range paths {
		file, err := readFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func readFile(path string) (agent.Focus, error) {
	data, err := readRegular(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return agent.Focus{}, fmt.Errorf("cannot attach %s: %w", path, err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return agent.Focus{}, err
	}
	// One that has only the name of an image, such as a download that failed, is refused as one.
	if picture.Is(data) || picture.Named(path) {
		file := agent.Focus{Path: absolute, Image: data}
		err := file.TakeIn()
		return file, err
	}
	content, _, isText := text.Decode(data)
	switch {
	case !isText:
		return agent.Focus{}, fmt.Errorf("cannot attach %s: it is neither text nor an image", path)
	case len(data) > maxText:
		return agent.Focus{}, fmt.Errorf("cannot attach %s: it has more than 1 MiB of text. Name it in the task, and the agent reads what it needs", path)
	}
	return agent.Focus{Path: absolute, Text: content, Whole: true, First: 1, Last: len(text.Lines(content))}, nil
}

func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular(): // to open it could block for good
		return nil, errors.New("it is not a regular file. Pipe it to standard input instead")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAttachment(bufio.NewReader(file))
}

// readAttachment reads up to one byte more than a text may have, or an image if it is one.
func readAttachment(input *bufio.Reader) ([]byte, error) {
	most := int64(maxText)
	if start, _ := input.Peek(input.Size()); picture.Is(start) { // the read below meets any error too
		most = picture.MaxFile
	}
	return io.ReadAll(io.LimitReader(input, most+1))
}
