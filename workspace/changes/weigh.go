package changes

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
)

// What the two sides are called in conflict markers.
const (
	workspaceLabel = "workspace"
	copyLabel      = "agent"
)

// weigh works out what a merge makes of one file, and changes nothing.
func (m *Merge) weigh(a *arrival) {
	tree := m.Into.Journal.files
	var ourFault, theirFault string
	*a = arrival{name: a.name}
	a.place = cmp.Or(m.moves.ours[a.name], a.name)
	a.file, a.now, ourFault = m.Into.load(a.place)
	_, a.theirs, theirFault = m.From.load(a.name)
	a.Name = a.file.Name
	base := m.Base.snapshotOf(a.name)
	isSettings := strings.EqualFold(filepath.Base(a.file.Path), ".agentd.toml")
	switch {
	case m.isApply() && (isSettings || tree.IsClosed(tree.Folders(), a.file.Path)):
		a.leaveAlone(Skipped, "it is protected")
	case theirFault != "":
		a.leaveAlone(Failed, theirFault)
	case ourFault != "":
		a.leaveAlone(Conflict, ourFault)
	case a.theirs != nil && a.theirs.Size > maxKept, a.now != nil && a.now.Size > maxKept:
		a.leaveAlone(Skipped, uncoveredHuge)
	case a.theirs != nil && a.file.Info != nil && a.file.Info.IsDir() && m.isInTheWay(a.file.Path):
		a.leaveAlone(Conflict, "one side has a folder of that name")
	case a.theirs != nil && a.now == nil && m.isBelowOurFile(a.place):
		a.leaveAlone(Conflict, "a file is where its folder would be")
	case m.isApply() && !m.Markers && m.hasMarkers(a.theirs) && !m.hasMarkers(base):
		a.leaveAlone(Conflict, "the copy still has conflict markers in it")
	default:
		m.combineOverMoves(a, base, m.beforeBegun(a.file.Path, a.now))
	}
}

// combineOverMoves has our changes follow a file that they have moved, and then lets the old one go.
func (m *Merge) combineOverMoves(a *arrival, base, ours *snapshot) {
	if from, isNew := m.moves.theirs[a.name]; isNew && ours == nil {
		base = m.Base.snapshotOf(from)
		ours = m.oursOf(from)
		m.moves.carried[from] = ours
	} else if carried, isOld := m.moves.carried[a.name]; isOld {
		base = carried
	}
	m.combine(a, base, ours)
}

// isApply reports whether the merge is into the workspace, and not into the copy.
func (m *Merge) isApply() bool { return m.Into.Journal.files.Relocation().Copy == "" }

// oursOf returns our version of a file, as the merge has found it.
func (m *Merge) oursOf(name storedPath) *snapshot {
	file, now, _ := m.Into.load(name)
	return m.beforeBegun(file.Path, now)
}

// beforeBegun returns our version of a file, or if that is what this same merge has made of it, the one before.
func (m *Merge) beforeBegun(path string, ours *snapshot) *snapshot {
	for _, d := range slices.Backward(m.Begun) {
		if d.IsFile() && m.Into.Journal.pathOf(d.Path) == path && sameContent(ours, d.After) {
			ours = d.Before
		}
	}
	return ours
}

func (m *Merge) combine(a *arrival, base, ours *snapshot) {
	var err error
	switch {
	case sameContent(ours, base), sameContent(ours, a.theirs):
		a.want = a.theirs.clone()
	case sameContent(a.theirs, base):
		a.want = ours.clone()
	default:
		a.want, err = m.Into.Journal.merge(text.MergerFor(string(a.name)), base, ours, a.theirs)
	}
	if errors.Is(err, errConflict) && m.Markers {
		a.want, err = m.mark(base, ours, a.theirs)
		a.isMarked = true
	}
	switch {
	case errors.Is(err, errConflict):
		a.leaveAlone(Conflict, m.describeConflict(base, ours, a.theirs))
	case err != nil:
		a.leaveAlone(Failed, err.Error())
	case a.want.isRegular():
		a.want.Mode = mergedMode(base, ours, a.theirs)
	}
}

// mergedMode keeps ours unless they have changed theirs.
func mergedMode(base, ours, theirs *snapshot) fs.FileMode {
	isKept := !theirs.isRegular() || base == nil || base.Mode == theirs.Mode
	if isKept && ours.isRegular() {
		return ours.Mode
	}
	return theirs.Mode
}

func (m *Merge) describeConflict(base, ours, theirs *snapshot) string {
	users, agents := ours, theirs
	if !m.isApply() {
		users, agents = theirs, ours
	}
	_, isText := m.Into.Journal.textOf(agents)
	switch {
	case users == nil:
		return "the agent has changed it, and it has been deleted in the workspace"
	case agents == nil:
		return "the agent has deleted it, and it has been changed in the workspace"
	case !isText:
		return "it has been changed on both sides, and is no text that could be merged"
	case base == nil:
		return "it has been made on both sides"
	}
	return "it has been changed on both sides, in the same place"
}

// mark merges three texts with conflict markers. A file that is not there counts as empty.
func (m *Merge) mark(base, ours, theirs *snapshot) (*snapshot, error) {
	j := m.Into.Journal
	var texts [3]string
	var encoding text.Encoding
	for i, s := range []*snapshot{base, theirs, ours} {
		if s == nil {
			continue
		}
		data, err := j.mergeableContent(s)
		var isText bool
		if texts[i], encoding, isText = text.Decode(data); err != nil || !isText {
			return nil, errConflict
		}
	}
	users, agents := texts[2], texts[1]
	if !m.isApply() {
		users, agents = agents, users
	}
	marked := text.MergeWithMarkers(text.LF(texts[0]), text.LF(users), text.LF(agents), workspaceLabel, copyLabel)
	data, err := encoding.Encode(text.KeepEndings(texts[2], marked))
	if err != nil {
		return nil, errConflict
	}
	return fileSnapshot(0o644, data), nil
}

func (m *Merge) hasMarkers(s *snapshot) bool {
	content, _ := m.Into.Journal.textOf(s)
	return text.HasMarkers(content, workspaceLabel, copyLabel)
}
