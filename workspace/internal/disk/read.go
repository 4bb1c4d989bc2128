package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// MaxFileSize is the size of the largest file that is read or edited.
const MaxFileSize = 32 << 20

// Read returns the bytes of a regular file. Its information is returned
// whenever the file exists, even with an error.
func (t Target) Read() (data []byte, info fs.FileInfo, err error) {
	err = t.InRoot(func(root *os.Root, name string) error {
		// Opening a device can have effects, and opening a FIFO would block.
		if info, err = root.Stat(name); err != nil {
			return err
		}
		if err := t.checkRegular(info); err != nil {
			return err
		}
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		_, err = content.ReadFrom(io.LimitReader(file, MaxFileSize))
		data = content.Bytes()
		return err
	})
	return data, info, err
}

// Stream hands the content of a regular file of any size to use.
func (t Target) Stream(use func(io.Reader) error) error {
	return t.InRoot(func(root *os.Root, name string) error {
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := use(file); err != nil {
			return errors.New(err.Error()) // it may be about another file, so it must not be explained as this one's
		}
		return nil
	})
}

func (t Target) checkRegular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fault.New(fault.InvalidArgs, "%s is a folder. Use list_directory", t.Name)
	case !info.Mode().IsRegular():
		return fault.New(fault.Failed, "%s is a %s, not a regular file, so it is not opened", t.Name, KindOf(info.Mode()))
	case info.Size() > MaxFileSize:
		return fault.New(fault.TooLarge, "%s has %d bytes, and the limit is %d MiB. Look at parts of it with bash: head, tail or grep", t.Name, info.Size(), MaxFileSize>>20)
	}
	return nil
}

// KindOf returns the model's word for a type of file.
func KindOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "folder"
	case mode.IsRegular():
		return "file"
	case mode&fs.ModeSymlink != 0:
		return "symlink"
	case mode&fs.ModeNamedPipe != 0:
		return "FIFO"
	case mode&fs.ModeSocket != 0:
		return "socket"
	}
	return "device"
}

// ReadSettings returns the start of a regular file as text with plain line ends, or "".
func ReadSettings(path string) string {
	const most = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "" // to open a FIFO would block
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, most))
	content, _, _ := text.Decode(data)
	return text.AllLF(content)
}
