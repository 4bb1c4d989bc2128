// Package editor is the input box: a text of many lines, a cursor, and the keys of a shell.
//
// It holds its text exactly, where the text area of Bubbles turns tabs into spaces.
package editor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// An Editor is ready for use as it is.
type Editor struct {
	state
	killed  string  // what was last cut, for Ctrl+Y
	earlier []state // for undo
	typing  bool    // the last change was a letter, so the next is undone with it
	pastes  []paste
}

type state struct {
	text   string
	cursor int // in bytes
}

// Text returns what is in the box, with a placeholder for each large paste.
func (e *Editor) Text() string { return e.text }

// IsEmpty reports whether nothing is in the box.
func (e *Editor) IsEmpty() bool { return e.text == "" }

// Set replaces the text, and puts the cursor at its end.
func (e *Editor) Set(text string) { e.replace(0, len(e.text), text) }

// Take empties the box for good, and returns what was in it.
func (e *Editor) Take() string {
	text := e.text
	e.state = state{}
	e.earlier = nil
	e.typing = false
	return text
}

// Insert types text at the cursor.
func (e *Editor) Insert(text string) {
	isLetter := utf8.RuneCountInString(text) == 1 && strings.TrimSpace(text) != ""
	if isLetter && e.typing {
		e.state = e.with(e.cursor, e.cursor, text)
		return
	}
	e.replace(e.cursor, e.cursor, text)
	e.typing = isLetter
}

// BeforeCursor returns the text up to the cursor.
func (e *Editor) BeforeCursor() string { return e.text[:e.cursor] }

// Word returns what stands between the last space and the cursor.
func (e *Editor) Word() string { return e.text[e.back(e.cursor, isNotSpace):e.cursor] }

// ReplaceWord puts text in the place of [Editor.Word].
func (e *Editor) ReplaceWord(text string) { e.replace(e.cursor-len(e.Word()), e.cursor, text) }

// ContinueLine turns a backslash before the cursor into a new line, and reports whether there was one.
func (e *Editor) ContinueLine() bool {
	if !strings.HasSuffix(e.text[:e.cursor], `\`) {
		return false
	}
	e.replace(e.cursor-1, e.cursor, "\n")
	return true
}

// Press carries out a key, by Bubble Tea's name for it. One that edits nothing is ignored.
func (e *Editor) Press(key string) {
	e.typing = false
	switch key {
	case "left", "ctrl+b":
		e.cursor = e.previous()
	case "right", "ctrl+f":
		e.cursor = e.next()
	case "alt+left", "ctrl+left", "alt+b":
		e.cursor = e.wordStart()
	case "alt+right", "ctrl+right", "alt+f":
		e.cursor = e.wordEnd()
	case "home", "ctrl+a":
		e.cursor = e.lineStart()
	case "end", "ctrl+e":
		e.cursor = e.lineEnd()
	case "ctrl+home":
		e.cursor = 0
	case "ctrl+end":
		e.cursor = len(e.text)
	case "shift+enter", "alt+enter", "ctrl+enter", "ctrl+j":
		e.Insert("\n")
	case "backspace", "shift+backspace", "ctrl+h":
		e.replace(e.previous(), e.cursor, "")
	case "delete", "ctrl+d":
		e.replace(e.cursor, e.next(), "")
	case "ctrl+w":
		e.kill(e.back(e.back(e.cursor, unicode.IsSpace), isNotSpace), e.cursor)
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordStart(), e.cursor)
	case "alt+d", "alt+delete", "ctrl+delete":
		e.kill(e.cursor, e.wordEnd())
	case "ctrl+u": // at the edge of a line, these two join it to the next
		e.kill(min(e.lineStart(), e.previous()), e.cursor)
	case "ctrl+k":
		e.kill(e.cursor, max(e.lineEnd(), e.next()))
	case "ctrl+y":
		e.Insert(e.killed)
	case "ctrl+_", "ctrl+/", "ctrl+-", "ctrl+shift+-":
		e.undo()
	}
}

func (s state) with(start, end int, text string) state {
	return state{text: s.text[:start] + text + s.text[end:], cursor: start + len(text)}
}

func (e *Editor) replace(start, end int, text string) {
	const mostUndone = 200
	if start == end && text == "" {
		return
	}
	e.earlier = append(e.earlier[max(len(e.earlier)-mostUndone, 0):], e.state)
	e.state = e.with(start, end, text)
	e.typing = false
}

func (e *Editor) kill(start, end int) {
	if start < end {
		e.killed = e.text[start:end]
		e.replace(start, end, "")
	}
}

func (e *Editor) undo() {
	if last := len(e.earlier) - 1; last >= 0 {
		e.state = e.earlier[last]
		e.earlier = e.earlier[:last]
	}
}

// next returns where the character after the cursor ends. A placeholder counts as one.
func (e *Editor) next() int {
	for _, p := range e.pastes {
		if strings.HasPrefix(e.text[e.cursor:], p.placeholder) {
			return e.cursor + len(p.placeholder)
		}
	}
	return e.cursor + len(firstCharacter(e.text[e.cursor:]))
}

// previous returns where the character before the cursor starts.
func (e *Editor) previous() int {
	for _, p := range e.pastes {
		if strings.HasSuffix(e.text[:e.cursor], p.placeholder) {
			return e.cursor - len(p.placeholder)
		}
	}
	start := e.lineStart()
	if start == e.cursor {
		return max(start-1, 0)
	}
	for {
		end := start + len(firstCharacter(e.text[start:]))
		if end >= e.cursor {
			return start
		}
		start = end
	}
}

// firstCharacter returns the first that a reader sees, which may be several runes.
func firstCharacter(text string) string {
	if text == "" {
		return ""
	}
	character, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	return character
}

func (e *Editor) lineStart() int { return e.back(e.cursor, isInLine) }
func (e *Editor) lineEnd() int   { return e.forward(e.cursor, isInLine) }
func (e *Editor) wordStart() int { return e.back(e.back(e.cursor, isNotInWord), isInWord) }
func (e *Editor) wordEnd() int   { return e.forward(e.forward(e.cursor, isNotInWord), isInWord) }

func (e *Editor) back(from int, over func(rune) bool) int {
	return len(strings.TrimRightFunc(e.text[:from], over))
}

func (e *Editor) forward(from int, over func(rune) bool) int {
	return len(e.text) - len(strings.TrimLeftFunc(e.text[from:], over))
}

func isInLine(r rune) bool    { return r != '\n' }
func isNotSpace(r rune) bool  { return !unicode.IsSpace(r) }
func isInWord(r rune) bool    { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
func isNotInWord(r rune) bool { return !isInWord(r) }
