package agent

import (
	"context"
	"fmt"
	"strings"
	"time"

	"agentd/agent/config"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/files"
)

// FindFiles returns the names of at most so many files that are like what the user has typed of one.
// It leaves out those that git ignores, and those that are closed to the model.
func (a *Agent) FindFiles(ctx context.Context, typed string, most int) []string {
	const patience = 2 * time.Second // the workspace may be a home folder
	settings, dir, err := a.Settings(nil)
	if err != nil {
		return nil
	}
	checkout := a.openForReading(dir, settings)
	defer checkout.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return checkout.Files.Match(ctx, typed, most)
}

// Settings returns those of a run in the first folder that has some more: see [Request.Settings].
func (a *Agent) Settings(more map[string]any) (settings *config.Settings, folder string, err error) {
	if folder, err = a.folder(""); err != nil {
		return nil, "", err
	}
	settings, _, err = a.load(folder, more)
	return settings, folder, err
}

// Diff returns how the files that a session has changed differ now from what they were before it, without
// their secrets. It names the files of which there is no diff.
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
	checkout, err := a.openCheckout(info, store, nil, nil)
	if err != nil {
		return "", nil, err
	}
	defer checkout.Close()
	var deltas []changes.Delta
	for _, change := range log.Standing() {
		deltas = append(deltas, change.Deltas...)
	}
	var diffs strings.Builder
	for _, d := range changes.Net(deltas) {
		one, why := "", "the diff is long enough"
		if diffs.Len() < most {
			one, why = diffOf(checkout, d)
		}
		diffs.WriteString(one)
		if why != "" {
			others = append(others, fmt.Sprintf("%s (%s)", d.Name, why))
		}
	}
	return a.Redact(info.Workspace, diffs.String()), others, nil
}

// diffOf returns the diff of one file, or why there is none.
func diffOf(checkout *workspace.Checkout, d changes.Difference) (diff, why string) {
	if d.Ignored {
		return "", "ignored by git"
	}
	before, after, isText := checkout.Changes.Texts(d)
	if _, wasSecret := files.SecretsInVersion(checkout.Files.Abs(d.Name), before); wasSecret || checkout.Files.CheckRead(d.Name) != nil {
		return "", "it may hold secrets"
	}
	if !isText {
		return "", "binary or large"
	}
	diff = text.Unified(d.Name, before, after)
	switch {
	case diff == "" && d.Created:
		return "", "new and empty"
	case diff == "" && d.Deleted:
		return "", "deleted, and was empty"
	}
	return diff, ""
}
