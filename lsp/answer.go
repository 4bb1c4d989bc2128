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

	"agentd/agent"
	"agentd/agent/present/transcript"
	"agentd/internal/text"
)

// maxMessage is about what an editor shows of a message without cutting it.
const maxMessage = 160

// showResult tells an editor without a plugin how a run ended. A report, or an
// answer that is too long for a message, becomes a document.
func (s *server) showResult(result agent.Result, report string) {
	answer := lastWords(result, report)
	switch {
	case result.Stop == agent.Cancelled, result.Stop == agent.Saved:
		s.show(protocol.MessageTypeInfo, result.Summary())
	case result.Stop != agent.Completed:
		s.show(protocol.MessageTypeError, transcript.Outcome(result))
	case report != "":
		s.show(protocol.MessageTypeInfo, result.Summary())
	case len(answer) <= maxMessage && !strings.Contains(answer, "\n"):
		s.show(protocol.MessageTypeInfo, answer)
		return
	}
	if result.Stop != agent.Completed && report == "" {
		return
	}
	if u, err := s.writePage(answerPage(result), answer+"\n"); err != nil {
		s.show(protocol.MessageTypeInfo, answer)
	} else if !s.showPage(u, false) {
		s.show(protocol.MessageTypeInfo, fmt.Sprintf("%s The whole answer is in %s", text.Brief(cmp.Or(strings.TrimSpace(result.Text), report), maxMessage), u.FsPath()))
	}
}

// lastWords returns a run's final answer and its report, if it has them, as Markdown.
func lastWords(result agent.Result, report string) string {
	if report != "" {
		report = "\n\n" + transcript.Report(report)
	}
	return strings.TrimSpace(strings.TrimSpace(result.Text) + report)
}

func answerPage(result agent.Result) string { return result.Session + "-answer.md" }

// writePage writes a document for the user to read. Pages are only copies of what
// the store holds, so old ones are cleared away.
func (s *server) writePage(name, content string) (uri.URI, error) {
	const keep = 7 * 24 * time.Hour
	dir := filepath.Join(s.options.Env.StateDir(), "pages")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	path := filepath.Join(dir, name)
	return uri.File(path), os.WriteFile(path, []byte(content), 0o600)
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
