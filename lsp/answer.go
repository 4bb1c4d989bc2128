package lsp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/markdown"
	"agentd/internal/text"
)

// maxMessage is about what an editor shows of a message without cutting it.
const maxMessage = 160

// showEnding tells an editor without a plugin how a run ended. A report, or an answer that
// is too long for a message, becomes a document. name is the run's, or "" if it needs none.
func (s *server) showEnding(session, name string, row present.Row) {
	tell := func(level protocol.MessageType, message string) { s.show(level, text.Join(": ", name, message)) }
	ending := row.Ending
	words := lastWords(row)
	completed := ending.Stop == event.Completed
	switch {
	case row.Tone == present.Error:
		tell(protocol.MessageTypeError, row.Outcome())
	case !completed || ending.Report != "":
		tell(protocol.MessageTypeInfo, text.Join("; ", text.Uncapitalize(row.Text), row.Remark))
	case ending.Plan == "" && len(ending.Answer) <= maxMessage && !strings.Contains(ending.Answer, "\n"):
		tell(protocol.MessageTypeInfo, text.Join(" ", ending.Answer, "["+cmp.Or(row.Remark, row.Text)+"]"))
		return
	}
	if !completed && ending.Report == "" {
		return
	}
	page, err := s.writePage(answerPage(session), words+"\n")
	if err != nil {
		tell(protocol.MessageTypeInfo, words)
	} else if !s.showPage(page, false) {
		start := text.Brief(cmp.Or(ending.Answer, ending.Report), maxMessage)
		tell(protocol.MessageTypeInfo, fmt.Sprintf("%s The whole answer is in %s", start, page.FsPath()))
	}
}

// lastWords returns a run's final answer, its report if it has one, and what agentd has seen, as Markdown.
func lastWords(row present.Row) string {
	return text.Join("\n\n", row.Ending.Answer, row.Ending.Report, planInMarkdown(row.Ending.Plan), "---", text.Capitalize(cmp.Or(row.Remark, row.Text))+".")
}

func planInMarkdown(plan string) string {
	if plan == "" {
		return ""
	}
	return markdown.Fence("text", plan)
}

func answerPage(session string) string { return session + "-answer.md" }

// writePage writes a document for the user to read. Pages are only copies of what
// the store holds, so old ones are cleared away.
func (s *server) writePage(name, content string) (uri.URI, error) {
	const keep = 7 * 24 * time.Hour
	dir := filepath.Join(s.options.Env.StateDir(), "pages")
	if err := prepareFolder(dir, keep); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return uri.File(path), os.WriteFile(path, []byte(content), 0o600)
}

// prepareFolder makes a folder of the state's, and removes the files in it that are older than keep.
func prepareFolder(dir string, keep time.Duration) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return os.MkdirAll(dir, 0o700)
}

// showPage reports whether the editor opened the document. Helix can, without saying so.
func (s *server) showPage(u uri.URI, focus bool) bool {
	params := &protocol.ShowDocumentParams{URI: u}
	if focus {
		params.TakeFocus = &focus // Eglot would read a false as true
	} else if s.can.alwaysFocuses {
		return false // what the user types next would go there
	}
	return s.showDocument(params)
}

func (s *server) showDocument(params *protocol.ShowDocumentParams) bool {
	ctx, cancel := context.WithTimeout(s.ctx, 5*time.Second)
	defer cancel()
	shown, err := s.client.ShowDocument(ctx, params)
	return err == nil && shown != nil && shown.Success
}
