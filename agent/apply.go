package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/git"
	"agentd/workspace/paths"
)

// ErrNothingToApply means that the workspace has all of a copy's work.
var ErrNothingToApply = errors.New("there is nothing to apply")

// Applying says how a copy's work is to be applied.
type Applying struct {
	Branch  string // make this branch, and leave the files alone
	Markers bool   // write a conflict into its file, between markers
}

// Apply merges an isolated session's work into the workspace as it is now, so that one undo takes it back. A conflict
// is no error, and keeps every file as it is. An id of "" means the isolated session that was last worked on.
func (a *Agent) Apply(ctx context.Context, id string, how Applying) (applied event.Apply, err error) {
	if how.Branch != "" && how.Markers {
		return applied, errors.New("a branch has no conflicts to mark. Give either a branch or markers")
	}
	info, err := a.ownIsolatedSession(id)
	if err != nil {
		return applied, err
	}
	a.settleCrash(info.ID)
	if err := a.collectBackground(); err != nil {
		return applied, err
	}
	err = a.betweenRuns(info, "apply", func(s *idleSession) error {
		applied = event.Apply{Session: s.ID, Prompt: s.title(), Branch: how.Branch, Files: []changes.Brought{}}
		return s.apply(ctx, how, &applied)
	})
	return applied, err
}

func (s *idleSession) apply(ctx context.Context, how Applying, applied *event.Apply) error {
	log, err := s.Log()
	if err != nil {
		return err
	}
	copied, err := s.working()
	if err != nil {
		return err
	}
	own, err := s.own()
	if err != nil {
		return err
	}
	// A branch gets all of the work, also what has been applied.
	parting, err := copied.Parting(log.Shared(how.Branch == ""), log.WorkInPlace())
	if err != nil {
		return err
	}
	defer parting.Close()
	applied.Aside = parting.SetAside()
	if how.Branch != "" {
		applied.Notes = notesOnAside(applied.Aside, copied)
		return s.makeBranch(ctx, parting, own, log, applied)
	}

	merge, err := parting.ToWorkspace(ctx, own)
	if err != nil {
		return err
	}
	notes := slices.Concat(notesOnApply(ctx, parting, merge.Names), notesOnAside(applied.Aside, copied))
	if len(merge.Names) == 0 {
		why := "no file of the copy has changed"
		if slices.ContainsFunc(log.Standing(), func(c session.Change) bool { return c.Apply != 0 }) {
			why += " since it was applied. To apply it anew, undo that first"
		}
		return errNothingToApply(why, notes)
	}
	var number int
	number, merge.Begun = log.NextApply()
	merge.Markers = how.Markers
	merge.Intend = func(d changes.Delta) error { return s.Write(session.Change{Apply: number, Deltas: []changes.Delta{d}}) }
	var shared []changes.Version
	applied.Files, shared = merge.Run(ctx)
	if how.Markers && applied.HasUnmarkedConflict() {
		applied.Notes = []string{"Where markers cannot show a conflict, take the agent's version from the copy in " + copied.Root + "."}
	}
	if applied.IsRefused() {
		return s.Append(*applied)
	}
	applied.Notes = append(applied.Notes, notes...)
	if err := s.Append(session.Change{Apply: number, Shared: shared}, *applied); err != nil {
		return err
	}
	if applied.HasFailed() {
		return errors.New(applied.Account().String() + "\nMend the cause, and apply again. Or undo what has been applied")
	}
	return nil
}

func errNothingToApply(why string, notes []string) error {
	said := strings.Join(append([]string{why + "."}, notes...), " ")
	return fmt.Errorf("%w: %s", ErrNothingToApply, strings.TrimSuffix(said, "."))
}

func notesOnAside(aside []string, copied *workspace.Checkout) []string {
	if len(aside) == 0 {
		return nil
	}
	places := text.Brief(strings.Join(aside, ", "), 300)
	return []string{"The copy has more work in " + places + ". Have the agent check that out, or take it from " + copied.Root + "."}
}

// notesOnApply says what a merge of the pending files takes from the user, and what it leaves in the copy.
func notesOnApply(ctx context.Context, parting *workspace.Parting, pending []string) (notes []string) {
	list := func(names []string) string { return text.Brief(strings.Join(names, ", "), 300) }
	if dropped := parting.DropsUncommitted(ctx, pending); len(dropped) > 0 {
		notes = append(notes, "This takes out work that was never committed, in: "+list(dropped)+". Undo brings it back.")
	}
	ignored, installed := parting.LeftBehind()
	if len(installed) > 0 {
		notes = append(notes, "What commands wrote to "+list(installed)+" stays in the copy. If dependencies have changed, run your install.")
	}
	if len(ignored) > 0 {
		notes = append(notes, "These stay in the copy, since git ignores them: "+list(ignored)+".")
	}
	if commits := parting.Commits(ctx); commits > 0 {
		notes = append(notes, "The copy has "+text.Count(commits, "commit")+" of its own, which only an apply to a branch keeps.")
	}
	return notes
}

func (s *idleSession) makeBranch(ctx context.Context, parting *workspace.Parting, own *workspace.Checkout, log session.Log, applied *event.Apply) error {
	made, left, err := parting.MakeBranch(ctx, own, applied.Branch, text.Brief(s.info.Title, 72), log.CaughtUpTo())
	if errors.Is(err, git.ErrNothingForBranch) {
		return errNothingToApply(err.Error(), applied.Notes)
	}
	if err != nil {
		return err
	}
	applied.Files = append(applied.Files, left...)
	applied.Commits = made.Commits
	if len(made.Mixed) > 0 {
		applied.Notes = append(applied.Notes, "Changes of your own are on it too, in: "+text.Brief(strings.Join(made.Mixed, ", "), 300)+".")
	}
	return s.Append(*applied)
}

// IsolatedSession finds one by its id, in any workspace. For "" it is this workspace's that was last run, applied or discarded.
func (a *Agent) IsolatedSession(id string) (session.Info, error) {
	if id != "" && id != Last {
		info, err := a.Session(id)
		if err == nil && info.Copy == "" {
			err = fmt.Errorf("session %s has no copy of the workspace. Only a run with --isolated gets one", info.ID)
		}
		return info, err
	}
	store, err := a.openStore()
	if err != nil {
		return session.Info{}, err
	}
	all, err := a.Sessions(false)
	if err != nil {
		return session.Info{}, err
	}
	all = slices.DeleteFunc(all, func(info session.Info) bool { return info.Copy == "" })
	if len(all) == 0 {
		return session.Info{}, a.explainNoCopy(store)
	}
	return slices.MaxFunc(all, func(x, y session.Info) int { return store.LastTouched(x).Compare(store.LastTouched(y)) }), nil
}

// explainNoCopy looks for a copy whose workspace is gone, since that may be this one under its old name.
func (a *Agent) explainNoCopy(store *session.Store) error {
	const none = "no session of this workspace has a copy"
	for _, id := range store.RunningOrIsolated() {
		if info, err := a.Session(id); err == nil && event.HoldsWork(info.Copy) && !paths.Exists(info.Workspace) {
			return fmt.Errorf("%s. But %w", none, a.errWorkspaceGone(info))
		}
	}
	return errors.New(none + ". Only a run with --isolated gets one")
}

func (a *Agent) ownIsolatedSession(id string) (session.Info, error) {
	info, err := a.IsolatedSession(id)
	switch {
	case err != nil:
		return info, err
	case !paths.Exists(info.Workspace):
		return info, a.errWorkspaceGone(info)
	}
	return a.OwnSession(info.ID)
}

func (a *Agent) errWorkspaceGone(info session.Info) error {
	copied, err := a.openCopy(info.ID)
	if err != nil {
		return err
	}
	return fmt.Errorf("the workspace of session %s, %s, has been moved or deleted. Put it back there to apply, or take the files from the copy in %s", info.ID, info.Workspace, copied.Root)
}
