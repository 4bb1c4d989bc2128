//go:build unix

package terminal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestHowTerminalsWriteADroppedFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Chdir(dir)
	const odd, plain = "Jo's shot (1).png", "a.png"
	for _, name := range []string{odd, plain, "notes.txt"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		typed string
		files []string
		sent  bool
	}{
		{`DIR/Jo\'s\ shot\ \(1\).png `, []string{odd}, false},
		{`'DIR/Jo'\''s shot (1).png' 'DIR/a.png'`, []string{odd, plain}, false},
		{`"DIR/Jo's shot (1).png"`, []string{odd}, false},
		{`DIR/Jo's shot (1).png`, []string{odd}, false},
		{`file://DIR/Jo's%20shot%20(1).png`, []string{odd}, false},
		{`it's in ~/a.png, isn't it`, []string{plain}, true},
		{`/attach notes.txt "Jo's shot (1).png"`, []string{"notes.txt", odd}, false},
		{"/attach a.png\nwhy?", []string{plain}, true},
		{"delete a.png and DIR/notes.txt and `DIR/a.png` and DIR/none.png", nil, true},
		{"/attachments are odd", nil, true},
	} {
		paths, message, err := attachmentsIn(strings.ReplaceAll(c.typed, "DIR", dir))
		for i, path := range paths {
			paths[i] = filepath.Base(path)
		}
		if err != nil || !slices.Equal(paths, c.files) || (message != "") != c.sent {
			t.Errorf("%s: attached %q and sent %q, %v", c.typed, paths, message, err)
		}
	}
}
