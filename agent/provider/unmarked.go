package provider

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
)

// callHead is the start of a call in JSON.
var callHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{\s*"name":\s*"([\w.-]+)",\s*"arguments":\s*\{`)
})

// pythonCall is how Llama writes calls: [name(key=value)].
var pythonCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\[?\s*([\w.-]+)\(\s*(?:\w+\s*=.*|\).*)?\)\s*\]?$`)
})

// findUnmarked returns what looks like a call without any markup in a text, or nil. It
// is too uncertain to be run, so only its name can be relied on. The text begins at a place.
func findUnmarked(words string, place quoting) *marked {
	words = strings.TrimSpace(words)
	if call := pythonCall().FindStringSubmatch(words); call != nil && !place.quoted() {
		return &marked{calls: []writtenCall{{name: call[1]}}}
	}
	read := 0
	for at := 0; at < len(words); at++ {
		if words[at] != '{' && words[at] != '[' {
			continue
		}
		place.read(words[read:at])
		read = at
		if place.quoted() || place.midSentence() {
			continue
		}
		// At the start of a line this much is enough, also if the rest is broken or more words follow.
		if head := callHead().FindStringSubmatch(words[at:]); head != nil && (at == 0 || words[at-1] == '\n') {
			return &marked{prose: strings.TrimSpace(words[:at]), calls: []writtenCall{{name: head[1]}}, rest: words[at+lengthOfJSON(words[at:]):]}
		}
		end := at + lengthOfJSON(words[at:])
		if end < len(words) {
			at = max(at, end-1)
			continue
		}
		if calls := callsInJSON(words[at:]); len(calls) > 0 {
			return &marked{prose: strings.TrimSpace(words[:at]), calls: calls}
		}
		break
	}
	return nil
}

// lengthOfJSON returns how much of the start of s is a value, or the beginning of one.
func lengthOfJSON(s string) int {
	decoder := json.NewDecoder(strings.NewReader(s))
	err := decoder.Decode(new(json.RawMessage))
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		return int(fault.Offset) - 1
	}
	if err != nil {
		return len(s)
	}
	return int(decoder.InputOffset())
}
