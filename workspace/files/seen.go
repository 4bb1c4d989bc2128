package files

import (
	"maps"
	"slices"

	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/internal/disk"
)

// Seen returns an opaque mark for each file that the agent has seen since the last call, by name.
// Merged in order, the results are the seen of the session's next tree, at any root.
func (t *Tree) Seen() map[string]string { return t.seen.takeUnstored() }

// LastSeen returns the digest of what the agent last saw of the file at a real path, or "".
func (t *Tree) LastSeen(resolved string) string { return t.seen.get(resolved).digest }

func (t *Tree) noteSeen(file *buffers.File) {
	stamp := disk.StampOf(file.Info)
	if !file.Exists {
		t.seen.note(file.Target, sighting{digest: buffers.AbsentDigest, stamp: stamp})
		return
	}
	t.seen.note(file.Target, sightingOf(file.Text, stamp))
}

func sightingOf(content string, stamp disk.Stamp) sighting {
	p := pictureOf(content)
	return sighting{digest: p.digest, stamp: stamp, picture: p}
}

// News is a change to a file that the agent has seen, of which it does not know.
type News struct {
	Name     string
	Diff     string // empty if it is too large, or cannot be had
	Text     string // the whole of what the diff leads to
	InEditor bool   // so it is the user's
}

// News returns what has changed since the agent saw it, in order of name, with diffs of so many
// bytes in all. A file without a diff is returned once, until the agent has read it again.
func (t *Tree) News(room int) []News {
	const mostForOne = 3000
	var all []News
	suspects := t.seen.takeSuspects()
	for _, resolved := range slices.Sorted(maps.Keys(suspects)) {
		seen := suspects[resolved]
		file, err := t.revisit(resolved)
		if err != nil || file.Digest() == seen.expected() {
			continue
		}
		news := News{Name: file.Name, InEditor: file.IsFromEditor()}
		now := pictureOf(file.Text)
		mayShow := now.text != nil && file.ReadError() == nil && !t.isSecret(resolved)
		if before, ok := t.textOf(seen.picture); ok && mayShow {
			news.Diff = text.Unified(file.Name, before, file.Text)
		}
		if news.Diff != "" && len(news.Diff) <= min(room, mostForOne) {
			room -= len(news.Diff)
			news.Text = file.Text
			seen.picture = now
			t.seen.set(resolved, seen)
		} else {
			news.Diff = ""
			t.Disown(resolved)
		}
		all = append(all, news)
	}
	return all
}

// Acknowledge counts what is on disk at a real path as seen. It is for a change of the agent's own,
// which is no news. before is the digest of the text that was changed, or "" if that is not known.
// If the agent did not know that text, someone else has changed the file too, and that is still news.
func (t *Tree) Acknowledge(resolved, before string) {
	seen := t.seen.get(resolved)
	if seen.digest == "" {
		return
	}
	file, err := t.revisit(resolved)
	switch {
	case err != nil || file.Unsaved:
	case before == "" || before == seen.digest:
		t.noteSeen(file)
	case before == seen.expected() && file.ReadError() == nil:
		seen.picture = pictureOf(file.Text)
		t.seen.set(resolved, seen)
	}
}

// revisit loads a file that the agent has seen, and keeps watching it.
func (t *Tree) revisit(resolved string) (*buffers.File, error) {
	target, err := t.locateExactly(resolved, Looking)
	if err != nil {
		return nil, err
	}
	t.watcher.Watch(target.Folder, target.Path)
	return t.overlay.Load(target)
}
