package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// KeyMark stands for the model's key. Any other secret has a mark such as [secret:DB_PASSWORD].
const KeyMark = "[key]"

var (
	anyMark = pattern(`\[secret:[\w.#-]+\]|[\w\])]?\[key\]`)
	notName = pattern(`[^\w.-]+`)
)

// A Set is the secrets that are known. It only grows, and is safe for concurrent use. The
// zero Set is ready for use.
type Set struct {
	marksMu  sync.Mutex        // guards all of it; no other mutex is taken under it
	marks    map[string]string // by value
	values   map[string]string // by mark
	replacer *strings.Replacer // nil when it is out of date
	keyShown bool              // the model has met KeyMark in place of the key
}

// IsKey reports whether a model's key is more than the placeholder that a local server's client insists on.
func IsKey(key string) bool { return len(key) >= 8 && Hidable(key) }

// AddKey adds the model's key.
func (s *Set) AddKey(key string) {
	if IsKey(key) {
		s.marksMu.Lock()
		defer s.marksMu.Unlock()
		s.put(key, KeyMark)
	}
}

// Add adds secrets, also in the forms that they take in JSON, in an address, in Base64 and in UTF-16.
func (s *Set) Add(values ...Value) {
	s.marksMu.Lock()
	defer s.marksMu.Unlock()
	for _, v := range values {
		name := notName().ReplaceAllString(v.Name, "_")
		quoted, _ := json.Marshal(v.Text)
		whole := v.Text[:len(v.Text)/3*3] // Base64 of the rest depends on what follows
		s.giveMark(v.Text, name)
		s.giveMark(string(quoted[1:len(quoted)-1]), name+".json")
		s.giveMark(url.QueryEscape(v.Text), name+".url")
		s.giveMark(base64.StdEncoding.EncodeToString([]byte(whole)), name+".base64")
		s.giveMark(strings.Join(strings.Split(v.Text, ""), "?"), name+".utf16") // a command's output has ? for a zero byte
	}
}

// giveMark gives a value a mark of its own, so that the mark can be turned back into it.
func (s *Set) giveMark(value, name string) {
	if s.marks[value] != "" {
		return
	}
	mark := "[secret:" + name + "]"
	if s.values[mark] != "" {
		mark = fmt.Sprintf("[secret:%s#%d]", name, len(s.marks))
	}
	s.put(value, mark)
}

func (s *Set) put(value, mark string) {
	if s.marks == nil {
		s.marks = map[string]string{}
		s.values = map[string]string{}
	}
	s.marks[value] = mark
	s.values[mark] = value
	s.replacer = nil
}

// Redact returns text with a mark in place of each secret.
func (s *Set) Redact(text string) string {
	s.marksMu.Lock()
	defer s.marksMu.Unlock()
	if len(s.marks) == 0 {
		return text
	}
	if s.replacer == nil {
		// The longest goes first, since one secret can hold another.
		var pairs []string
		longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
		for _, value := range slices.SortedFunc(maps.Keys(s.marks), longestFirst) {
			pairs = append(pairs, value, s.marks[value])
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	if key := s.values[KeyMark]; key != "" && strings.Contains(text, key) {
		s.keyShown = true
	}
	return s.replacer.Replace(text)
}

// Conceal is like Redact, and first learns the secrets that can be told by their shape. It is for
// a text that is about to be cut or taken apart, after which nobody could find them.
func (s *Set) Conceal(text string) string {
	s.Add(ByShape("token", text)...)
	return s.Redact(text)
}

// Restore returns what the model wrote for a file, with each secret of that file in place of
// its mark. It does not carry a secret into another file: stray is then the mark.
func (s *Set) Restore(written, file string) (restored, stray string) {
	if !strings.Contains(written, "[secret:") && !strings.Contains(written, KeyMark) {
		return written, ""
	}
	s.marksMu.Lock()
	defer s.marksMu.Unlock()
	restored = anyMark().ReplaceAllStringFunc(written, func(mark string) string {
		value := s.values[mark] // none for an index, as in object[key]
		switch {
		case value == "":
		case strings.Contains(file, value):
			return value
		case !strings.Contains(file, mark) && (mark != KeyMark || s.keyShown):
			stray = mark
		}
		return mark
	})
	return restored, stray
}
