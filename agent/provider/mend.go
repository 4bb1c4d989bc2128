package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// mendJSON returns the object that s was meant to be, or s if there is more than one way to read
// it. Small models get the form of a call wrong more often than its meaning.
//
// It takes a code fence, single quotes, raw line breaks, bare keys, Python's constants, and
// commas or closing brackets that are too many or missing at the end. An unclosed string is
// not mended: it may have been cut off.
func mendJSON(s string) string {
	if isObject(s) {
		return s
	}
	var encodedTwice string
	if json.Unmarshal([]byte(s), &encodedTwice) == nil && isObject(encodedTwice) {
		return encodedTwice
	}
	m := mender{in: unfence(s)}
	for m.pos < len(m.in) {
		if !m.step() {
			return s
		}
	}
	if mended := m.finish(); isObject(mended) {
		return mended
	}
	return s
}

// A mender copies loose JSON to strict JSON, a token at a time.
type mender struct {
	in      string
	pos     int
	out     []byte
	closers []byte // of the brackets that are open, the innermost last
}

var pythonConstants = map[string]string{"True": "true", "False": "false", "None": "null"}

// step copies one token, and reports whether the input can still be mended.
func (m *mender) step() bool {
	c := m.in[m.pos]
	switch {
	case len(m.closers) == 0 && len(m.out) > 0:
		// The value is over, and only spare closing brackets may follow.
		m.pos++
		return strings.IndexByte("}] \t\r\n", c) >= 0
	case c == '"' || c == '\'':
		return m.copyString()
	case m.atWord():
		return m.copyWord()
	case c == '{':
		m.closers = append(m.closers, '}')
	case c == '[':
		m.closers = append(m.closers, ']')
	case (c == '}' || c == ']') && len(m.closers) > 0:
		m.out = bytes.TrimRight(m.out, ", \t\r\n")
		m.closers = m.closers[:len(m.closers)-1]
	}
	m.out = append(m.out, c)
	m.pos++
	return true
}

// atWord reports whether a letter comes next, other than the exponent of a number.
func (m *mender) atWord() bool {
	afterDigit := m.pos > 0 && unicode.IsDigit(rune(m.in[m.pos-1]))
	return unicode.IsLetter(rune(m.in[m.pos])) && !afterDigit
}

// copyWord copies a bare key or a constant.
func (m *mender) copyWord() bool {
	rest := strings.TrimLeftFunc(m.in[m.pos:], func(r rune) bool { return r == '_' || unicode.IsLetter(r) })
	word := m.in[m.pos : len(m.in)-len(rest)]
	if word == "" {
		return false
	}
	m.pos += len(word)
	if strings.HasPrefix(strings.TrimSpace(rest), ":") {
		word = `"` + word + `"`
	} else if constant, ok := pythonConstants[word]; ok {
		word = constant
	}
	m.out = append(m.out, word...)
	return true
}

// copyString copies a string in either kind of quotes, and reports whether it was closed.
func (m *mender) copyString() bool {
	quote := m.in[m.pos]
	m.pos++
	m.out = append(m.out, '"')
	for m.pos < len(m.in) {
		c := m.in[m.pos]
		m.pos++
		switch {
		case c == quote:
			m.out = append(m.out, '"')
			return true
		case c == '\\':
			m.copyEscape()
		case c == '"':
			m.out = append(m.out, `\"`...)
		case c < ' ':
			m.out = fmt.Appendf(m.out, `\u%04x`, c)
		default:
			m.out = append(m.out, c)
		}
	}
	return false
}

// copyEscape goes on after a backslash. One that starts no escape stands for itself, as in \d.
func (m *mender) copyEscape() {
	rest := m.in[m.pos:]
	switch {
	case strings.HasPrefix(rest, "'"):
		m.out = append(m.out, '\'')
		m.pos++
	case rest != "" && strings.IndexByte(`"\/bfnrtu`, rest[0]) >= 0:
		m.out = append(m.out, '\\', rest[0])
		m.pos++
	default:
		m.out = append(m.out, `\\`...)
	}
}

// finish closes the brackets that are still open. It returns "" after a comma or a number,
// where more may have been about to come.
func (m *mender) finish() string {
	out := bytes.TrimSpace(m.out)
	if len(m.closers) > 0 && !bytes.ContainsAny(out[len(out)-1:], `"]}`) {
		return ""
	}
	slices.Reverse(m.closers)
	return string(out) + string(m.closers)
}

// unfence returns what is in a code fence, if that is all of s.
func unfence(s string) string {
	s = strings.TrimSpace(s)
	firstLine, rest, _ := strings.Cut(s, "\n")
	code, closed := strings.CutSuffix(rest, "```")
	if strings.HasPrefix(firstLine, "```") && closed {
		return strings.TrimSpace(code)
	}
	return s
}
