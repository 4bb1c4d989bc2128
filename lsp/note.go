package lsp

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"go.lsp.dev/protocol"

	"agentd/agent/event"
	"agentd/internal/text"
	"agentd/workspace/buffers"
)

// A note tells the next editor that opens a folder of what happened while none had
// it open. It is a file, since the daemon may exit first.
type note struct {
	Text    string `json:"text"`
	Warning bool   `json:"warning,omitempty"`

	// A document to go with it, if Page names one. Its path follows the text.
	Page    string `json:"page,omitempty"`
	Content string `json:"content,omitempty"`
}

func (s *server) notesOf(folder string) string {
	return filepath.Join(s.options.Env.StateDir(), "notes", fmt.Sprintf("%x", sha256.Sum256([]byte(folder))))
}

func (s *server) leaveNote(folder string, n note) {
	dir := s.notesOf(folder)
	data, _ := json.Marshal(n)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d-%.6s.json", time.Now().UnixNano(), rand.Text())), data, 0o600)
	}
	if err != nil {
		slog.Warn("cannot leave a note for the next editor", "error", err)
	}
}

// readNotes shows the notes for the editor's folders. Each goes to one editor only.
func (s *server) readNotes() {
	for _, folder := range s.ws.Folders() {
		entries, _ := os.ReadDir(s.notesOf(folder))
		for _, entry := range entries {
			var n note
			path := filepath.Join(s.notesOf(folder), entry.Name())
			if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &n) != nil {
				continue // it is being written, or another editor has taken it
			}
			if n.Page != "" {
				u, err := s.writePage(filepath.Base(n.Page), n.Content)
				if err != nil {
					continue
				}
				n.Text += " " + u.FsPath()
			}
			if os.Remove(path) != nil {
				continue
			}
			level := protocol.MessageTypeInfo
			if n.Warning {
				level = protocol.MessageTypeWarning
			}
			s.show(level, n.Text)
			s.runsChanged()
		}
	}
}

// noteEnding is for a job that has ended with no editor to hear of it.
func (j *job) noteEnding() {
	if j.home.lasting.Err() != nil {
		return
	}
	row := j.ending
	n := note{Text: "A run ended while the editor was closed: " + row.Outcome() + ".", Warning: row.Ending.Stop != event.Completed}
	if j.hasWorkToApply() && j.home.hasChanges(j.Session()) {
		n.Text += " Its work waits in a copy, until you apply or discard it."
	}
	if row.Ending.Answer != "" || row.Ending.Report != "" {
		n.Text += " Read more in"
		n.Page = answerPage(j.Session())
		n.Content = lastWords(row) + "\n"
	}
	j.home.leaveNote(j.Folder(), n)
	j.home.hub.place()
}

// noteOrphan says what became of edits of the agent's that the editor did not save: to
// the user, and if they are not on disk to the run that may count on them.
func (s *server) noteOrphan(o buffers.Orphan) {
	folder := s.ws.FolderOf(o.Path)
	if folder == "" { // the run came from an editor with more folders
		folder = cmp.Or(s.ws.Folders()...)
	}
	n := note{Text: "The editor closed without saving the agent's changes to " + o.Path + ".", Warning: !o.Written}
	switch {
	case o.Written:
		n.Text += " They were written to disk, since its run went on."
	case o.Diff == "" || s.agent.Redact(folder, o.Diff) != o.Diff:
		n.Text += " They are not on disk, and since they may hold a secret no copy was kept."
	default:
		n.Text += " They are not on disk. If you want them, they are in"
		n.Page = fmt.Sprintf("%s-%.6s.diff", text.Head(filepath.Base(o.Path), 100), rand.Text())
		n.Content = o.Diff
	}
	s.leaveNote(folder, n)
	if r := s.find(func(r *run) bool { return r.worksInFiles() && r.home.ws.FolderOf(o.Path) != "" }); r != nil && !o.Written {
		_ = r.Tell("The editor closed without saving " + o.Path + ", so the edits made to it there are gone. Read it again before you rely on them.")
	}
}
