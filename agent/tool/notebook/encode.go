package notebook

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"agentd/internal/text"
)

// encode returns the file with other cells. One that was there keeps its id, metadata and outputs.
func (n *Notebook) encode(drafts []draft) string {
	layout := n.layout()
	originals := n.originalsOf(drafts)
	var cells []string
	for i, d := range drafts {
		source := n.withData(d.source())
		switch original := originals[i]; {
		case original == nil:
			cells = append(cells, layout.marshal(n.newCell(d.kind, source, i), 2))
		case original.shownSource() == d.source():
			cells = append(cells, original.raw)
		default:
			cells = append(cells, original.withSource(source, layout))
		}
	}
	list := "[]"
	if len(cells) > 0 {
		list = "[" + layout.lineAt(2) + strings.Join(cells, ","+layout.lineAt(2)) + layout.lineAt(1) + "]"
	}
	return n.content[:n.list.start] + list + n.content[n.list.end:]
}

// originalsOf returns the cell that each draft stands for, or nil. The text counts for more than
// the number, since a model that adds a cell may number them all anew.
func (n *Notebook) originalsOf(drafts []draft) []*cell {
	sources := make([]string, len(n.cells))
	for i, c := range n.cells {
		sources[i] = c.shownSource()
	}
	tests := []func(d draft, source string, i int) bool{
		func(d draft, source string, i int) bool { return d.number == i+1 && source == sources[i] },
		func(_ draft, source string, i int) bool { return source == sources[i] },
		func(d draft, _ string, i int) bool { return d.number == i+1 },
	}
	originals := make([]*cell, len(drafts))
	taken := make([]bool, len(n.cells))
	for _, fits := range tests {
		for at, d := range drafts {
			source := d.source()
			for i := range n.cells {
				if originals[at] == nil && !taken[i] && n.cells[i].Kind == d.kind && fits(d, source, i) {
					originals[at] = &n.cells[i]
					taken[i] = true
				}
			}
		}
	}
	return originals
}

// withData puts the bytes of pictures back in place of their marks.
func (n *Notebook) withData(source string) string {
	if !strings.Contains(source, "base64,[") {
		return source
	}
	for _, c := range n.cells {
		for _, data := range inlineData().FindAllString(string(c.Source), -1) {
			source = strings.ReplaceAll(source, markFor(data), data)
		}
	}
	return source
}

func (c cell) withSource(source string, l layout) string {
	source = text.KeepEndings(string(c.Source), source)
	at, _ := valueOf(c.raw, "source")
	var value any = source
	if c.raw[at.start] == '[' {
		value = linesOf(source)
	}
	return c.raw[:at.start] + l.marshal(value, 3) + c.raw[at.end:]
}

func (n *Notebook) newCell(kind, source string, place int) map[string]any {
	fields := map[string]any{"cell_type": kind, "metadata": map[string]any{}, "source": linesOf(source)}
	if kind == "code" {
		fields["execution_count"] = nil
		fields["outputs"] = []any{}
	}
	if n.hasIDs {
		// Not random, so that what is written is what the user was shown.
		fields["id"] = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, place, source, n.content)))
	}
	return fields
}

func linesOf(source string) []string { return append([]string{}, text.Lines(source)...) }

// A layout is how a file breaks and indents its JSON. Both are empty for a file on one line.
type layout struct{ newline, step string }

func (n *Notebook) layout() layout {
	inside := strings.TrimPrefix(strings.TrimSpace(n.content), "{")
	space := inside[:strings.IndexByte(inside, '"')]
	at := strings.LastIndexByte(space, '\n')
	switch {
	case at < 0:
		return layout{}
	case strings.Contains(space, "\r"):
		return layout{"\r\n", space[at+1:]}
	}
	return layout{"\n", space[at+1:]}
}

func (l layout) lineAt(depth int) string { return l.newline + strings.Repeat(l.step, depth) }

// marshal returns a value as it is to stand at some depth.
func (l layout) marshal(value any, depth int) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", l.step)
	_ = encoder.Encode(value) // it is made of strings
	return strings.ReplaceAll(strings.TrimSpace(b.String()), "\n", l.lineAt(depth))
}
