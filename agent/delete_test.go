package agent_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func (h *harness) delete(id string) (err error) {
	h.with(func(a *agent.Agent) {
		var session session.Info
		if session, err = a.Session(id); err == nil {
			_, err = a.Delete(session)
		}
	})
	return err
}

// stored returns every byte in the state folder.
func (h *harness) stored() (all string) {
	rig.Must(h.t, filepath.WalkDir(h.State, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		all += string(data)
		return err
	}))
	return all
}

func TestADeletedSessionLeavesNothing(t *testing.T) {
	h := newHarness(t)
	h.Write("shared", "both need this\n")
	h.Write("large", "private file\n"+strings.Repeat("and a megabyte more\n", 50_000))
	doomed := h.run(agent.Request{Prompt: "private task"}, Edit("large", "private", "some"), Edit("shared", "both", "two"), Say("private answer")).Session
	h.Write("shared", "both need this\n")
	kept := h.run(agent.Request{}, Edit("shared", "both", "all")).Session
	h.Write("../state/pages/"+doomed+"-answer.md", "private answer")
	h.Write("../state/notes/folder/1.json", `{"page":"`+doomed+`-answer.md","content":"private answer"}`)
	h.Write("../state/pages/"+kept+".md", "another page")

	h.with(func(editor *agent.Agent) { // it keeps the store open, so that the write-ahead log stays
		_, err := editor.Sessions(false)
		rig.Must(t, err)
		before := len(h.stored())
		rig.Must(t, h.delete(doomed))
		rig.Lacks(t, h.stored(), "private", "megabyte", doomed)
		rig.Contains(t, h.stored(), "another page")
		rig.Equal(t, len(h.stored()) < before/10, true)
	})
	h.undo()
	rig.Equal(t, h.Read("shared"), "both need this\n")
}

func TestDeletingSparesWhatOlderFormatsStored(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/formats/2.sql")
	rig.Must(t, h.delete(h.run(agent.Request{}).Session))
	h.Write("a.txt", "two\n")
	h.undo()
	rig.Equal(t, h.Read("a.txt"), "one\n")
	rig.Must(t, h.delete("last"))
	rig.Equal(t, []int{h.Rows("blobs"), h.Rows("records"), h.Rows("grants")}, []int{0, 0, 1})
}

func TestDeletingSparesASessionInUse(t *testing.T) {
	h := newHarness(t)
	var err error
	id := h.run(agent.Request{}, Say("done").After(func() { err = h.delete("last") })).Session
	rig.Equal(t, errors.Is(err, session.ErrInUse), true)
	h.with(func(a *agent.Agent) {
		listed, err := a.Session(id)
		rig.Must(t, err)
		h.run(agent.Request{Session: id, Prompt: "more"}, Bash("sleep 0.002")) // so that the clock has moved
		deleted, err := a.Delete(listed)
		rig.Equal(t, []any{len(deleted), errors.Is(err, session.ErrInUse), h.Rows("sessions")}, []any{0, true, 1})
	})
}
