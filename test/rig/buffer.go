package rig

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Buffer is a document in the [Editor]. It counts positions with code of its
// own, so that it is a check on the server's.
type Buffer struct {
	URI string

	editor  *Editor
	path    string
	text    string
	version int
	unsent  []Object // changes that the server has not been told of
}

// A Position is LSP's.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// A Range is LSP's.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Text returns what is on the screen.
func (b *Buffer) Text() string {
	b.editor.mu.Lock()
	defer b.editor.mu.Unlock()
	return b.text
}

// RangeOf returns where a fragment first stands.
func (b *Buffer) RangeOf(fragment string) Range {
	b.editor.mu.Lock()
	defer b.editor.mu.Unlock()
	start := strings.Index(b.text, fragment)
	return Range{b.position(start), b.position(start + len(fragment))}
}

// Type has the user type repl over old, and waits until the server knows.
func (b *Buffer) Type(old, repl string) {
	b.TypeQuietly(old, repl)
	b.editor.mu.Lock()
	b.flush()
	b.editor.mu.Unlock()
	b.editor.Actions(b, Range{})
}

// TypeQuietly is like Type, but the server hears of it only with the next change,
// or after it has next tried to edit the buffer.
func (b *Buffer) TypeQuietly(old, repl string) {
	b.editor.mu.Lock()
	defer b.editor.mu.Unlock()
	start := strings.Index(b.text, old)
	b.replace(start, start+len(old), repl)
}

func (b *Buffer) replace(start, end int, repl string) {
	b.unsent = append(b.unsent, Object{"range": Range{b.position(start), b.position(end)}, "text": repl})
	b.text = b.text[:start] + repl + b.text[end:]
	b.version++
}

func (b *Buffer) flush() {
	if len(b.unsent) > 0 {
		b.editor.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": b.URI, "version": b.version}, "contentChanges": b.unsent})
		b.unsent = nil
	}
}

func (b *Buffer) position(offset int) Position {
	before := b.text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	units := map[string]int{"utf-8": len(line), "utf-16": len(utf16.Encode([]rune(line))), "utf-32": utf8.RuneCountInString(line)}
	return Position{strings.Count(before, "\n"), units[b.editor.options.Encoding]}
}

// offset returns -1 for a position that is not in the text.
func (b *Buffer) offset(p Position) int {
	start := 0
	for range p.Line {
		start += strings.IndexByte(b.text[start:], '\n') + 1
	}
	for at := range b.text[start:] + " " {
		if b.position(start+at) == p {
			return start + at
		}
	}
	return -1
}
