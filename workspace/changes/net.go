package changes

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"agentd/internal/text"
	"agentd/workspace/command"
)

// A Difference is all that some deltas have done to one file.
type Difference struct {
	Name             string
	Created, Deleted bool
	Ignored          bool // commands alone have written it, and git ignores it

	first, last Delta
}

// IsByHand reports whether the file is known to be last written by other than an install, a build or a test.
// It is for ignored and installed files.
func (d Difference) IsByHand() bool { return !d.last.Built && !d.last.Guessed }

// Net returns, in order of name, the files that some deltas leave other than they found them.
func Net(deltas []Delta) []Difference {
	byName := map[string]Difference{}
	for _, d := range deltas {
		if !d.IsFile() {
			continue
		}
		name := string(d.Path)
		difference, isKnown := byName[name]
		if !isKnown {
			difference = Difference{Name: name, Ignored: true, first: d}
		}
		difference.last = d
		difference.Ignored = difference.Ignored && d.Ignored
		difference.Created = difference.first.Covered() && !difference.first.Before.isFile()
		difference.Deleted = d.Covered() && !d.After.isFile()
		byName[name] = difference
	}
	var all []Difference
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		d := byName[name]
		if !d.first.Covered() || !d.last.Covered() || !same(d.first.Before, d.last.After) {
			all = append(all, d)
		}
	}
	return all
}

// NetAfter is like Net for some earlier deltas and then some later ones. The earlier ones count only
// for the files that nobody has touched in between.
func (j *Journal) NetAfter(earlier, later []Delta) []Difference {
	taken := map[storedPath]*snapshot{} // each file as the later deltas found it
	for _, d := range slices.Backward(later) {
		taken[d.Path] = d.Before
	}
	var unbroken []Delta
	for _, d := range Net(earlier) {
		found, isTaken := taken[d.last.Path]
		if !isTaken {
			found, _ = j.presentSnapshot(d)
		}
		if d.first.Covered() && d.last.Covered() && sameContent(found, d.last.After) {
			unbroken = append(unbroken, d.first, d.last)
		}
	}
	return Net(append(unbroken, later...))
}

func (s *snapshot) isFile() bool { return s != nil && !s.Mode.IsDir() }

// Former returns a file as it was before the deltas.
func (j *Journal) Former(d Difference) (command.Substitute, error) {
	if !d.first.Covered() {
		return command.Substitute{}, errors.New("no copy of it was kept, since " + d.first.Uncovered)
	}
	return j.substituteOf(d.Name, d.first.Before)
}

// Present returns a file as the user sees it now.
func (j *Journal) Present(d Difference) (command.Substitute, error) {
	now, err := j.presentSnapshot(d)
	if err != nil {
		return command.Substitute{}, err
	}
	return j.substituteOf(d.Name, now)
}

// Texts returns a file as it was before the deltas and as the user sees it now, if both are text.
func (j *Journal) Texts(d Difference) (before, after string, areText bool) {
	former, formerErr := j.Former(d)
	present, presentErr := j.Present(d)
	before, _, wasText := text.Decode(former.Content)
	after, _, isText := text.Decode(present.Content)
	return before, after, formerErr == nil && presentErr == nil && wasText && isText
}

func (j *Journal) presentSnapshot(d Difference) (*snapshot, error) {
	file, err := j.files.Overlay().LoadEntry(j.targetOf(d.last))
	if err != nil {
		return nil, err
	}
	now, uncovered := currentSnapshot(file)
	if uncovered != "" {
		return nil, errors.New(uncovered)
	}
	return now, nil
}

func (j *Journal) substituteOf(name string, s *snapshot) (command.Substitute, error) {
	switch {
	case !s.isFile():
		return command.Substitute{Name: name, Absent: true}, nil
	case s.Mode&fs.ModeSymlink != 0:
		return command.Substitute{Name: name, Mode: s.Mode, Content: []byte(s.Link)}, nil
	case s.Size > maxInMemory:
		return command.Substitute{}, errors.New(uncoveredLarge)
	}
	content, err := j.content(s)
	return command.Substitute{Name: name, Mode: s.Mode, Content: content}, err
}
