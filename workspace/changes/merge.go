package changes

import (
	"errors"
	"io/fs"
	"slices"

	"agentd/internal/text"
)

// rewind returns what a path becomes if its changes are taken out of now. Someone else may have changed it
// between two of them. If that keeps the earlier one in, the later one still goes, or their work would be lost with it.
func (j *Journal) rewind(now *snapshot, history []Delta) (want *snapshot, isPartial bool, err error) {
	if len(history) > 1 && same(now, history[0].Before) && !sameContent(now, history[len(history)-1].After) {
		return now, false, nil // all of it has been taken back already
	}
	var theirs *snapshot // the path as someone else left it
	var isBroken bool
	for i, d := range slices.Backward(history) {
		if i+1 < len(history) && !sameContent(d.After, history[i+1].Before) {
			theirs = now
			isBroken = true
		}
		now, err = j.rewindOne(now, d)
		if errors.Is(err, errConflict) && isBroken {
			return theirs, true, nil
		}
		if err != nil {
			return nil, false, err
		}
	}
	return now, false, nil
}

func (j *Journal) rewindOne(now *snapshot, d Delta) (*snapshot, error) {
	want := d.Before
	switch {
	case sameContent(now, d.After):
	case now == nil && d.After.Mode.IsDir(): // to have removed a folder is to have done a part of the undo
	case sameContent(now, d.Before): // it has been taken back already, but maybe not its mode
		if now == nil || d.After == nil {
			return now, nil
		}
		want = now.clone()
		want.Mode = d.Before.Mode
	default:
		var err error
		if want, err = j.merge(text.MergeOverLayout, d.After, now, d.Before); err != nil {
			return nil, err
		}
	}
	if now == nil || want == nil || now.Mode.Type() != want.Mode.Type() {
		return want, nil
	}
	// A mode that the change left alone, or that was set since, is not ours to set.
	if d.Before.Mode == d.After.Mode || now.Mode != d.After.Mode {
		want = want.clone()
		want.Mode = now.Mode
	}
	return want, nil
}

// merge makes the change from base to theirs in ours.
func (j *Journal) merge(merger text.Merger, base, ours, theirs *snapshot) (*snapshot, error) {
	theirData, err := j.mergeableContent(theirs)
	if err != nil {
		return nil, err
	}
	baseData, err := j.mergeableContent(base)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errConflict // only text is kept as a change leaves it
	}
	if err != nil {
		return nil, err
	}
	ourData, err := j.mergeableContent(ours)
	if err != nil {
		return nil, err
	}
	merged, ok := text.MergeFiles(merger, baseData, ourData, theirData)
	if !ok {
		return nil, errConflict
	}
	return fileSnapshot(theirs.Mode, merged), nil
}

// mergeableContent fails with errConflict for all but a file that can be held whole.
func (j *Journal) mergeableContent(s *snapshot) ([]byte, error) {
	if !s.isRegular() || s.Size > maxInMemory {
		return nil, errConflict
	}
	return j.content(s)
}

// textOf reports false for all but a text file that can be held whole.
func (j *Journal) textOf(s *snapshot) (content string, ok bool) {
	data, err := j.mergeableContent(s)
	if err != nil {
		return "", false
	}
	content, _, ok = text.Decode(data)
	return content, ok
}
