package files

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// unreadDigest stands for a text that the agent edited beside unsaved changes that it never read.
const unreadDigest = "unseen"

// A sighting is what the agent last saw of a file.
type sighting struct {
	digest  string // of the text that it last had whole; it may discard no other
	stamp   disk.Stamp
	told    bool // it knows that the file has changed since, but not how
	picture picture
}

// mark returns a sighting as it is stored: DIGEST, then ! if told is set, then @DIGEST:ID if there is a picture.
func (s sighting) mark() string {
	mark := s.digest
	if s.told {
		mark += "!"
	}
	if s.picture.digest != "" {
		mark += "@" + s.picture.digest + ":" + s.picture.id
	}
	return mark
}

func parseMark(mark string) sighting {
	var s sighting
	mark, pictured, _ := strings.Cut(mark, "@")
	s.digest, s.told = strings.CutSuffix(mark, "!")
	s.picture.digest, s.picture.id, _ = strings.Cut(pictured, ":")
	return s
}

// expected returns the digest of what the agent takes the file to hold.
func (s sighting) expected() string { return cmp.Or(s.picture.digest, s.digest) }

// sightings are what the agent has seen of each file.
type sightings struct {
	root        string
	watcher     *Watcher
	unsubscribe func()

	filesMu    sync.Mutex           // guards the rest
	files      map[string]*sighting // by real path
	order      []string             // the same paths, for taking turns
	turn       int
	suspects   map[string]bool   // the paths that may have changed
	suspectAll bool              // any may have
	unstored   map[string]string // what [Tree.Seen] has not returned yet, by name
	heldBytes  int               // of the pictures that are in memory
}

func newSightings(watcher *Watcher, root string, stored map[string]string) *sightings {
	s := &sightings{root: root, watcher: watcher, files: map[string]*sighting{}, suspects: map[string]bool{}}
	for name, mark := range stored {
		path := paths.Abs(root, name)
		s.files[path] = new(parseMark(mark))
		s.suspects[path] = true
	}
	s.order = slices.Sorted(maps.Keys(s.files))
	s.unsubscribe = watcher.Subscribe(s.suspect)
	return s
}

func (s *sightings) suspect(path string, anything bool) {
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	if anything {
		s.suspectAll = true
	} else if s.files[path] != nil {
		s.suspects[path] = true
	}
}

// get returns the zero sighting for a file that the agent has not seen.
func (s *sightings) get(resolved string) sighting {
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	if seen := s.files[resolved]; seen != nil {
		return *seen
	}
	return sighting{}
}

// note records that the agent has seen a file, and watches it from now on.
func (s *sightings) note(target disk.Target, seen sighting) {
	s.watcher.Watch(target.Folder, target.Path)
	s.set(target.Path, seen)
}

func (s *sightings) set(resolved string, seen sighting) {
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	if old := s.files[resolved]; old == nil {
		s.order = append(s.order, resolved)
	} else {
		s.heldBytes -= old.picture.size()
	}
	if s.heldBytes+seen.picture.size() > maxPicturesSize {
		seen.picture.text = nil
	}
	s.heldBytes += seen.picture.size()
	s.files[resolved] = &seen
	if s.unstored == nil {
		s.unstored = map[string]string{}
	}
	s.unstored[paths.Name(s.root, resolved)] = seen.mark()
}

// unkept returns the sightings whose pictures are only in memory, by real path.
func (s *sightings) unkept() map[string]sighting {
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	found := map[string]sighting{}
	for path, seen := range s.files {
		if seen.picture.text != nil && seen.picture.id == "" {
			found[path] = *seen
		}
	}
	return found
}

func (s *sightings) takeUnstored() map[string]string {
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	unstored := s.unstored
	s.unstored = nil
	return unstored
}

// takeSuspects returns the files that may have changed and that the agent has not
// been told of. Events are only hints: they come late, and not at all once the
// system's watches run out. So a few files take their turn at a stat each time.
// Of very many, as when a long session is resumed, the rest wait for the next steps; a
// write checks its own file in any case.
func (s *sightings) takeSuspects() map[string]sighting {
	const (
		statsPerCall = 8
		maxPerCall   = 500
	)
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	for range min(statsPerCall, len(s.order)) {
		s.turn = (s.turn + 1) % len(s.order)
		path := s.order[s.turn]
		if disk.StampAt(path) != s.files[path].stamp {
			s.suspects[path] = true
		}
	}
	if s.suspectAll {
		s.suspectAll = false
		for _, path := range s.order {
			s.suspects[path] = true
		}
	}
	found := map[string]sighting{}
	for path := range s.suspects {
		if len(found) == maxPerCall {
			break
		}
		delete(s.suspects, path)
		if seen := s.files[path]; !seen.told {
			seen.stamp = disk.StampAt(path)
			found[path] = *seen
		}
	}
	return found
}
