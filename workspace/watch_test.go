package workspace

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/fsnotify/fsnotify"

	"agentd/test/rig"
)

func newView(t testing.TB, dir string, rules Rules) *View {
	ws := New(nil)
	rig.Must(t, ws.AddFolder(dir))
	v := ws.View(dir, rules, nil)
	t.Cleanup(func() {
		v.Close()
		ws.Close()
	})
	return v
}

// These changes keep a file's size and time, so that only an event can reveal them.
func TestTheWatcherKeepsUp(t *testing.T) {
	p := rig.NewProject(t)
	v, round := newView(t, p.Dir, Rules{}), 0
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
			for _, dir := range v.ws.watcher.events.WatchList() {
				_ = v.ws.watcher.events.Remove(dir)
			}
			rewrite()
			v.ws.watcher.events.Errors <- fsnotify.ErrEventOverflow
		},
		rewrite,
	} {
		_, err := v.Read(name)
		rig.Must(t, err)
		rig.Equal(t, v.Changed(), nil)
		change()
		rig.Await(t, fmt.Sprint("change ", round), func() bool { return slices.Equal(v.Changed(), []string{name}) })
	}
}

func TestChangesAreFoundWithoutAnyWatch(t *testing.T) {
	p := rig.NewProject(t)
	v := newView(t, p.Dir, Rules{})
	v.ws.watcher.close()
	for i := range 30 {
		_, err := v.Read(p.Write(fmt.Sprint(i), ""))
		rig.Must(t, err)
	}
	p.Write("27", "changed")
	rig.Equal(t, slices.Concat(v.Changed(), v.Changed(), v.Changed(), v.Changed()), []string{"27"})
}
