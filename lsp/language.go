package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentd/agent/tool/language"
	"agentd/internal/text"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// languages reach the other language servers of whichever editor has a server's runs now.
// LSP has no way for one server to ask another, so that takes a plugin.
type languages struct{ home *server }

const (
	answerTime = 20 * time.Second // a server may have to load the project first
	replyTime  = time.Second      // for what the plugin knows already
)

func (l languages) host() (*server, error) {
	s := l.home.host.Load()
	if !s.can.language || s.present.Err() != nil {
		return nil, errors.New("no editor with language servers is attached")
	}
	s.publishHunks() // so that the plugin knows of the files that were written on disk
	return s, nil
}

func request[T any](ctx context.Context, s *server, patience time.Duration, method string, params map[string]any) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(s.present, cancel)()
	var raw protocol.LSPAny
	switch _, err = s.conn.Call(ctx, method, params, &raw); {
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("it did not answer in %s", text.Duration(patience))
	case err == nil && len(raw) > len("null"): // nor Lua's empty table
		err = decodeLeniently(raw, &result)
	}
	return result, err
}

func (s *server) locations(ctx context.Context, patience time.Duration, method string, params map[string]any) ([]language.Location, error) {
	found, err := request[[]struct {
		URI     uri.URI        `json:"uri"`
		Range   protocol.Range `json:"range"`
		Message string         `json:"message"`
	}](ctx, s, patience, method, params)
	var all []language.Location
	for _, f := range found {
		if path := pathOf(normal(f.URI)); path != "" {
			all = append(all, language.Location{Path: path, Line: int(f.Range.Start.Line) + 1, Message: f.Message})
		}
	}
	return all, err
}

func (l languages) Errors(ctx context.Context, path string, wait time.Duration) ([]language.Location, error) {
	s, err := l.host()
	if err != nil {
		return nil, err
	}
	u, _ := editor{s}.documentAt(path)
	return s.locations(ctx, wait+replyTime, "agentd/diagnostics", map[string]any{"uri": u, "wait": wait.Milliseconds()})
}

func (s *server) cursorParams(at language.Cursor, key, value string) map[string]any {
	u, _ := editor{s}.documentAt(at.Path)
	return map[string]any{"uri": u, "position": s.encoding.mapper(at.Text).position(at.Offset), key: value}
}

func (l languages) Locate(ctx context.Context, kind string, at language.Cursor) ([]language.Location, error) {
	s, err := l.host()
	if err != nil {
		return nil, err
	}
	return s.locations(ctx, answerTime, "agentd/locations", s.cursorParams(at, "kind", kind))
}

func (l languages) Rename(ctx context.Context, at language.Cursor, name string, read func(string) (string, error)) ([]language.Rewrite, error) {
	s, err := l.host()
	if err != nil {
		return nil, err
	}
	before := s.texts()
	answer, err := request[struct {
		Changes map[uri.URI][]protocol.TextEdit `json:"changes"`
	}](ctx, s, answerTime, "agentd/rename", s.cursorParams(at, "newName", name))
	after := s.texts()
	var rewrites []language.Rewrite
	for _, u := range slices.Sorted(maps.Keys(answer.Changes)) {
		r := language.Rewrite{Path: pathOf(normal(u))}
		// The edits are of no use unless it is certain which text they are for.
		var open bool
		if r.Before, open = after[normal(u)]; !open {
			r.Before, err = read(r.Path)
		} else if was, wasOpen := before[normal(u)]; wasOpen && was != r.Before {
			err = fmt.Errorf("the user typed in %s meanwhile, so nothing was renamed", r.Path)
		}
		if err == nil {
			r.After, err = applyEdits(s.encoding.mapper(r.Before), answer.Changes[u])
		}
		if err != nil {
			return nil, err
		}
		rewrites = append(rewrites, r)
	}
	return rewrites, err
}

func (s *server) texts() map[uri.URI]string {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	all := map[uri.URI]string{}
	for u, d := range s.documents {
		all[u] = d.text.String()
	}
	return all
}

func applyEdits(m *mapper, edits []protocol.TextEdit) (string, error) {
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int {
		return cmp.Or(cmp.Compare(a.Range.Start.Line, b.Range.Start.Line), cmp.Compare(a.Range.Start.Character, b.Range.Start.Character))
	})
	var b strings.Builder
	done := 0
	for _, edit := range edits {
		start, end := m.span(edit.Range)
		if start < done {
			return "", errors.New("its language server gave edits that overlap")
		}
		b.WriteString(m.text[done:start] + edit.NewText)
		done = end
	}
	return b.String() + m.text[done:], nil
}
