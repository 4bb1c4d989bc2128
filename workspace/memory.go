package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
)

// Digests that stand for no text.
const (
	absent = "absent" // the file does not exist
	unseen = "unseen" // the agent edited it beside unsaved text that it never read
)

// digest identifies a text, leaving aside what [text.Same] leaves aside.
func digest(content string, exists bool) string {
	if !exists {
		return absent
	}
	sum := sha256.Sum256([]byte(strings.TrimSuffix(text.LF(content), "\n")))
	return hex.EncodeToString(sum[:12])
}

func (s *state) digest() string { return digest(s.text, s.exists) }

// A memory is what the agent has seen of each file.
type memory struct {
	watcher *watcher
	stop    func()

	mu       sync.Mutex
	files    map[string]*sighting // by real path
	order    []string             // the same paths, for taking turns
	turn     int
	fresh    map[string]string // what Seen has not returned yet
	suspects map[string]bool   // paths that may have changed; "" stands for all
}

type sighting struct {
	digest string
	stamp  stamp
	told   bool // the agent knows that the file has changed since
}

func newMemory(w *watcher, seen map[string]string) *memory {
	m := &memory{watcher: w, files: map[string]*sighting{}, suspects: map[string]bool{}, order: slices.Sorted(maps.Keys(seen))}
	for path, digest := range seen {
		digest, told := strings.CutSuffix(digest, toldMark)
		m.files[path], m.suspects[path] = &sighting{digest: digest, told: told}, true
	}
	m.stop = w.subscribe(m.suspect)
	return m
}

// toldMark follows a digest in the result of Seen if the sighting's told is set.
const toldMark = "!"

func (m *memory) close() { m.stop() }

func (m *memory) suspect(path string, folder bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if folder {
		m.suspects[""] = true
	} else if m.files[path] != nil {
		m.suspects[path] = true
	}
}

// digest returns what the agent last saw of a file, or "".
func (m *memory) digest(resolved string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if seen := m.files[resolved]; seen != nil {
		return seen.digest
	}
	return ""
}

func (m *memory) note(t target, digest string, at stamp) {
	m.watcher.watch(t.folder, t.resolved)
	m.set(t.resolved, sighting{digest: digest, stamp: at, told: digest == unseen})
}

func (m *memory) set(resolved string, s sighting) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files[resolved] == nil {
		m.order = append(m.order, resolved)
	}
	m.files[resolved] = &s
	if m.fresh == nil {
		m.fresh = map[string]string{}
	}
	if m.fresh[resolved] = s.digest; s.told {
		m.fresh[resolved] += toldMark
	}
}

// candidates returns the files that may have changed and that the agent has not
// been told of. Events are only hints: they come late, and not at all once the
// system's watches run out. So a few files take their turn at a stat each time.
// Of very many, as when a long session is resumed, the rest wait for the next steps; a
// write checks its own file in any case.
func (m *memory) candidates() map[string]sighting {
	const statsPerCall, most = 8, 500
	m.mu.Lock()
	defer m.mu.Unlock()
	for range min(statsPerCall, len(m.order)) {
		m.turn = (m.turn + 1) % len(m.order)
		if path := m.order[m.turn]; stampAt(path) != m.files[path].stamp {
			m.suspects[path] = true
		}
	}
	if m.suspects[""] {
		delete(m.suspects, "")
		for _, path := range m.order {
			m.suspects[path] = true
		}
	}
	found := map[string]sighting{}
	for path := range m.suspects {
		if len(found) == most {
			break
		}
		delete(m.suspects, path)
		if seen := m.files[path]; !seen.told {
			seen.stamp = stampAt(path)
			found[path] = *seen
		}
	}
	return found
}

// Seen returns what the agent has seen since the last call, in an opaque form.
// Merged in order, the results are the seen of the session's next view.
func (v *View) Seen() map[string]string {
	v.memory.mu.Lock()
	defer v.memory.mu.Unlock()
	fresh := v.memory.fresh
	v.memory.fresh = nil
	return fresh
}

// Changed returns the files that someone else has changed since the agent saw
// them. A file is returned once, until the agent has read it again.
func (v *View) Changed() []string {
	var names []string
	for resolved, seen := range v.memory.candidates() {
		s, err := v.look(resolved)
		if err == nil && s.digest() != seen.digest {
			seen.told = true
			v.memory.set(resolved, seen)
			names = append(names, s.name)
		}
	}
	slices.Sort(names)
	return names
}

// look returns the state of a file that the agent has seen, and keeps watching it.
func (v *View) look(resolved string) (*state, error) {
	t, err := v.locate(resolved, looking)
	if err != nil {
		return nil, err
	}
	v.ws.watcher.watch(t.folder, t.resolved)
	return v.ws.load(t)
}

// adopt counts a command's change to a file as the agent's own, and not as someone
// else's, if the agent's picture of the file was current until then.
func (v *View) adopt(d Delta) {
	seen := v.memory.digest(string(d.Path))
	if seen == "" || d.Uncovered == uncoveredShared {
		return
	}
	if d.Covered() && d.Before != nil && d.Before.Mode.IsRegular() {
		data, _ := v.content(d.Before)
		if before, _, _ := text.Decode(data); digest(before, true) != seen {
			return
		}
	}
	if s, err := v.look(string(d.Path)); err == nil && !s.unsaved {
		v.memory.note(s.target, s.digest(), stampOf(s.info))
	}
}
