package agent

import (
	"context"
	"fmt"
	"strings"

	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/files"
)

// A changedFile is one file before and after a session's work.
type changedFile struct {
	name             string
	before, after    string
	isText           bool
	created, deleted bool
	ignored          bool
}

// Diff returns how the files that a session has changed differ now from what they were before it, without their
// secrets. Of an isolated session, it is what an apply would bring. It names the files of which there is no diff.
func (a *Agent) Diff(id string) (diff string, others []string, err error) {
	const most = 4 << 20
	info, err := a.OwnSession(id)
	if err != nil {
		return "", nil, err
	}
	store, err := a.openStore()
	if err != nil {
		return "", nil, err
	}
	log, err := store.Log(info.ID)
	if err != nil {
		return "", nil, err
	}
	checkout, err := a.openWorking(info, log.State().Isolated, store, nil, nil)
	if err != nil {
		return "", nil, err
	}
	defer checkout.Close()
	var diffs strings.Builder
	err = eachChanged(checkout, log, func(file changedFile) {
		one, why := "", "the diff is long enough"
		if diffs.Len() < most {
			one, why = diffOf(checkout, file)
		}
		diffs.WriteString(one)
		if why != "" {
			others = append(others, fmt.Sprintf("%s (%s)", file.name, why))
		}
	})
	return a.redactIn(checkout, diffs.String()), others, err
}

// eachChanged visits the files of a session's diff.
func eachChanged(checkout *workspace.Checkout, log session.Log, visit func(changedFile)) error {
	if checkout.Copy == nil {
		for _, d := range changes.Net(log.WorkInPlace()) {
			file := changedFile{name: d.Name, created: d.Created, deleted: d.Deleted, ignored: d.Ignored}
			if !d.Ignored {
				file.before, file.after, file.isText = checkout.Changes.Texts(d)
			}
			visit(file)
		}
		return nil
	}
	parting, err := partingOf(checkout, log)
	if err != nil {
		return err
	}
	defer parting.Close()
	pending, err := parting.Pending(context.Background())
	for _, name := range pending {
		pair := parting.PairOf(name)
		file := changedFile{name: pair.Shown, created: pair.Before.Absent, deleted: pair.After.Absent}
		file.before, file.after, file.isText = pair.Texts()
		visit(file)
	}
	return err
}

// partingOf returns a copy's files beside what it last had in common with the workspace. The caller must close it.
func partingOf(copied *workspace.Checkout, log session.Log) (*workspace.Parting, error) {
	return copied.Parting(log.Shared(true), log.WorkInPlace())
}

// diffOf returns the diff of one file, or why there is none.
func diffOf(checkout *workspace.Checkout, file changedFile) (diff, why string) {
	if file.ignored {
		return "", "ignored by git"
	}
	if _, wasSecret := files.SecretsInVersion(checkout.Files.Abs(file.name), file.before); wasSecret || checkout.Files.CheckRead(file.name) != nil {
		return "", "it may hold secrets"
	}
	if !file.isText {
		return "", "binary or large"
	}
	diff = text.Unified(file.name, file.before, file.after)
	switch {
	case diff != "":
	case file.created:
		return "", "new and empty"
	case file.deleted:
		return "", "deleted, and was empty"
	case checkout.Copy != nil:
		return "", "its mode or its encoding"
	}
	return diff, ""
}

// diffSize returns how much the run's copy differs from the workspace that it was made of. A file that is no text counts as a line.
func (l *launch) diffSize() (files, lines int, err error) {
	log, err := l.session.Log()
	if err != nil {
		return 0, 0, err
	}
	err = eachChanged(l.checkout, log, func(file changedFile) {
		files++
		changed := 0
		for _, block := range text.Blocks(file.before, file.after) {
			changed += len(block.Lines) + block.End - block.Start
		}
		lines += max(changed, 1)
	})
	return files, lines, err
}
