package files

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/fsnotify/fsnotify"

	"agentd/test/rig"
	"agentd/workspace/buffers"
)

func newTree(t *testing.T, dir string) *Tree {
	folders := func() []string { return []string{dir} }
	watcher := &Watcher{}
	tree := NewTree(Scope{Root: dir, Folders: folders}, buffers.NewOverlay(nil, folders, watcher.Announce), watcher, nil)
	t.Cleanup(func() {
		tree.Close()
		watcher.Close()
	})
	return tree
}

// These changes keep a file's size and time, so that only an event can reveal them.
func TestTheWatcherKeepsUp(t *testing.T) {
	p := rig.NewProject(t)
	tree := newTree(t, p.Dir)
	round := 0
	const name = "a/b/file"
	p.Write(name, "0")
	first, err := os.Stat(p.Path(name))
	rig.Must(t, err)
	rewrite := func() {
		round++
		rig.Must(t, os.Chtimes(p.Write(name, fmt.Sprint(round)), first.ModTime(), first.ModTime()))
	}
	for _, change := range []func(){
		rewrite,
		func() { // as a switch of branch does
			rig.Must(t, os.RemoveAll(p.Path("a")))
			rewrite()
		},
		rewrite, // in the new folders
		func() {
			rig.Must(t, os.Rename(p.Path("a"), p.Path("elsewhere")))
			rewrite()
		},
		rewrite,
		func() {
			for _, dir := range tree.watcher.events.WatchList() {
				_ = tree.watcher.events.Remove(dir)
			}
			rewrite()
			tree.watcher.events.Errors <- fsnotify.ErrEventOverflow
		},
		rewrite,
	} {
		_, err := tree.Read(name)
		rig.Must(t, err)
		rig.Equal(t, tree.News(0), nil)
		change()
		rig.Await(t, fmt.Sprint("change ", round), func() bool { return slices.Equal(tree.News(0), []News{{Name: name}}) })
	}
}

func TestChangesAreFoundWithoutAnyWatch(t *testing.T) {
	p := rig.NewProject(t)
	tree := newTree(t, p.Dir)
	tree.watcher.Close()
	for i := range 30 {
		_, err := tree.Read(p.Write(fmt.Sprint(i), ""))
		rig.Must(t, err)
	}
	p.Write("27", "changed")
	rig.Equal(t, slices.Concat(tree.News(0), tree.News(0), tree.News(0), tree.News(0)), []News{{Name: "27"}})
}
