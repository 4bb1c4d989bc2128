package changes

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentd/test/rig"
	"agentd/workspace/buffers"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// BenchmarkUndoByComparing times what a command costs in Go's source where its writes cannot be watched.
func BenchmarkUndoByComparing(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	rig.Must(b, err)
	dir := paths.Real(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	folders := func() []string { return []string{dir} }
	watcher := &files.Watcher{}
	tree := files.NewTree(files.Scope{Root: dir, Folders: folders}, buffers.NewOverlay(nil, folders, watcher.Announce), watcher, nil)
	journal := NewJournal(tree, nil, Options{})
	defer journal.Close()

	journal.newScan(b.Context())
	for b.Loop() {
		rig.Equal(b, len(journal.newScan(b.Context()).finish()), 0)
	}
}
