package files

import (
	"agentd/internal/text"
	"agentd/workspace/buffers"
)

// Of a larger file, or of more, the agent is told only that it has changed.
const (
	maxPictureSize  = 256 << 10
	maxPicturesSize = 16 << 20
)

// Texts keeps texts for as long as a session is kept.
type Texts interface {
	KeepText(content string) (id string) // "" if it cannot
	Text(id string) (content string, ok bool)
}

// A picture is what the agent takes a file's text to be: what it has read, with the changes that it
// has made or been told of since. A diff against that is all that is news to it.
type picture struct {
	digest string
	text   *string // nil unless it is in memory
	id     string  // among the [Texts], if it is there
}

func (p picture) size() int {
	if p.text == nil {
		return 0
	}
	return len(*p.text)
}

func pictureOf(content string) picture {
	p := picture{digest: buffers.Digest(content)}
	if len(content) <= maxPictureSize {
		p.text = &content
	}
	return p
}

func (t *Tree) textOf(p picture) (content string, ok bool) {
	switch {
	case p.text != nil:
		return *p.text, true
	case p.id != "":
		return t.recorder.Text(p.id)
	}
	return "", false
}

// KeepPictures stores the texts that the agent has seen, and returns [Tree.Seen]. It is called once, at the
// end of a run, so that a read costs nothing. The next run can then show what has changed meanwhile.
func (t *Tree) KeepPictures() map[string]string {
	for resolved, seen := range t.seen.unkept() {
		if t.isSecret(resolved) {
			continue
		}
		seen.picture.id = t.recorder.KeepText(*seen.picture.text)
		t.seen.set(resolved, seen)
	}
	return t.Seen()
}

// Amend counts a change to the file at a real path as known to the agent, which has made it or been
// told of it. What others have done to the file is still news.
func (t *Tree) Amend(resolved, before, after string) {
	seen := t.seen.get(resolved)
	if seen.digest == "" || seen.told {
		return
	}
	if seen.expected() != buffers.Digest(before) {
		pictured, ok := t.textOf(seen.picture)
		if !ok {
			return
		}
		if after, ok = text.Merge(before, pictured, after); !ok {
			return
		}
	}
	seen.picture = pictureOf(after)
	t.seen.set(resolved, seen)
}

// Disown notes that the agent has been told that the file at a real path is not as it saw it.
func (t *Tree) Disown(resolved string) {
	if seen := t.seen.get(resolved); seen.digest != "" {
		t.seen.set(resolved, sighting{digest: seen.digest, told: true})
	}
}

// An Amendment is a change that the agent is told of by someone who has no tree. It is made to be stored as JSON.
type Amendment struct {
	Path   string `json:"path"`             // real
	Before string `json:"before,omitempty"` // the ids of the texts, if both could be kept
	After  string `json:"after,omitempty"`
}

// AmendmentOf returns the amendment for a change to the file at a real path.
func AmendmentOf(resolved string, change Change, texts Texts) Amendment {
	a := Amendment{Path: resolved}
	if !change.Deleted && !change.Created && max(len(change.Before), len(change.After)) <= maxPictureSize {
		a.Before = texts.KeepText(change.Before)
		a.After = texts.KeepText(change.After)
	}
	return a
}

// Adopt is like [Tree.Amend], for a stored amendment.
func (t *Tree) Adopt(a Amendment) {
	if t.LastSeen(a.Path) == "" {
		return
	}
	before, hasBefore := t.recorder.Text(a.Before)
	after, hasAfter := t.recorder.Text(a.After)
	if hasBefore && hasAfter {
		t.Amend(a.Path, before, after)
	} else {
		t.Disown(a.Path)
	}
}
