package buffers

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
)

// A File is what is at a path at one moment, in its buffer and on disk.
type File struct {
	disk.Target
	Exists  bool
	Text    string  // from the buffer or the disk
	Unsaved bool    // Text is the buffer's, and the disk has another
	Buffer  *Buffer // nil if the file is not open

	// On disk:
	Info     fs.FileInfo // nil if nothing is there
	Data     []byte
	Encoding text.Encoding
	Missing  error // why nothing is there, if nothing is
	NoText   error // why what is there has no text, if it has none
}

// Load looks at a file. A file that is missing or has no text is not an error.
func (o *Overlay) Load(target disk.Target) (*File, error) {
	return o.load(target, true)
}

// Skim is like Load, for one of many files: a polled editor is asked only about those that it
// is known to have changed.
func (o *Overlay) Skim(target disk.Target) (*File, error) {
	return o.load(target, false)
}

// LoadEntry is like Load, but takes a link, a folder or a special file for what it is.
func (o *Overlay) LoadEntry(target disk.Target) (*File, error) {
	if info, err := target.Lstat(); err == nil && !info.Mode().IsRegular() {
		return &File{Target: target, Exists: true, Info: info, NoText: fs.ErrInvalid}, nil
	}
	return o.Load(target)
}

func (o *Overlay) load(target disk.Target, alwaysPoll bool) (*File, error) {
	d := o.documents.Load()
	buffer := d.find(target.Path)
	file, err := loadFromDisk(target)
	if err != nil {
		return nil, err
	}
	if d.poller != nil && (alwaysPoll || buffer != nil) {
		if buffer, err = o.poll(d, file); err != nil {
			return nil, err
		}
	}
	if buffer != nil {
		file.cover(buffer)
	}
	return file, nil
}

func loadFromDisk(target disk.Target) (*File, error) {
	data, info, err := target.Read()
	file := &File{Target: target, Exists: info != nil, Info: info, Data: data}
	switch {
	case err == nil:
		var isText bool
		file.Text, file.Encoding, isText = text.Decode(data)
		if !isText {
			file.NoText = fault.New(fault.Binary, "%s is a binary file of %d bytes. If it matters, inspect it with bash: file or od", target.Name, len(data))
		}
	case info != nil:
		file.NoText = err
	case fault.KindOf(err) == fault.NotFound:
		file.Missing = err
	default:
		return nil, err
	}
	return file, nil
}

// cover lays a buffer over what is on disk.
func (f *File) cover(b *Buffer) {
	f.Buffer = b
	saved := f.Exists && f.NoText == nil && text.Same(b.Text(), f.Text)
	if !saved && b.untouched() {
		return // the editor has yet to reload it
	}
	f.Exists = true
	f.Text = b.Text()
	f.Unsaved = !saved
	f.NoText = nil
}

// ReadError returns why the file has no text to read, if it has none.
func (f *File) ReadError() error {
	if !f.Exists {
		return f.Missing
	}
	return f.NoText
}

// Encode returns the bytes that the file would have with some text. If a buffer's text does not
// fit the encoding on disk, that is for the editor to settle, and UTF-8 will do.
func (f *File) Encode(content string) []byte {
	data, err := f.Encoding.Encode(content)
	if err != nil {
		return []byte(content)
	}
	return data
}

// AbsentDigest is the digest of a file that does not exist.
const AbsentDigest = "absent"

// Digest identifies the file's text.
func (f *File) Digest() string {
	if !f.Exists {
		return AbsentDigest
	}
	return Digest(f.Text)
}

// Digest identifies a text, leaving aside what [text.Same] leaves aside.
func Digest(content string) string {
	sum := sha256.Sum256([]byte(strings.TrimSuffix(text.LF(content), "\n")))
	return hex.EncodeToString(sum[:12])
}
