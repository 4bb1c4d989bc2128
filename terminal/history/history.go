// Package history keeps what the user has typed in a workspace, from one conversation to the next.
package history

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	mostEntries = 1000
	mostBytes   = 16 << 10 // of one entry
)

// A File has one entry on each line, as a JSON string. Several processes can add to it at once.
type File string

// Of returns the file of a workspace.
func Of(stateDir, workspace string) File {
	return File(filepath.Join(stateDir, "history", fmt.Sprintf("%x", sha256.Sum256([]byte(workspace)))))
}

// Load returns the newest entries, the oldest first. It drops the others from the file once they are many.
func (f File) Load() ([]string, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines := strings.SplitAfter(string(data), "\n")
	newest := lines[max(len(lines)-1-mostEntries, 0):]
	var entries []string
	for _, line := range newest {
		var entry string
		if json.Unmarshal([]byte(line), &entry) == nil { // a crash may have cut one short
			entries = append(entries, entry)
		}
	}
	if len(lines) > 2*mostEntries {
		err = f.replace(strings.Join(newest, ""))
	}
	return entries, err
}

func (f File) replace(content string) error {
	next := fmt.Sprintf("%s.%d", f, os.Getpid())
	if err := os.WriteFile(next, []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(next, string(f))
}

// Add keeps an entry as redact leaves it, unless it is very long.
func (f File) Add(entry string, redact func(string) string) error {
	if len(entry) > mostBytes {
		return nil
	}
	line, err := json.Marshal(redact(entry))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}
