package workspace

import (
	"context"
	"fmt"
	"slices"

	"agentd/workspace/buffers"
	"agentd/workspace/changes"
	"agentd/workspace/files"
	"agentd/workspace/isolation"
	"agentd/workspace/paths"
)

// Isolate makes a copy of a checkout as the user sees it, in a folder of its own. It returns what the user should know of it.
func (c *Checkout) Isolate(ctx context.Context, home, folder string) (*isolation.Copy, []string, error) {
	return isolation.Make(ctx, isolation.Source{Root: c.Root, Home: home, Buffers: c.Files.Overlay(), Git: c.Commands.Git()}, folder)
}

// OpenCopy is like [Workspace.Open] for a copy of the project. No editor has a say in its files, and
// none of them comes under review. The workspace's folders beyond the copy can only be read.
func (w *Workspace) OpenCopy(project Project, copied *isolation.Copy, rules Rules, seen map[string]string) *Checkout {
	relocation := copied.Relocation
	folders := []string{copied.Root}
	for _, folder := range w.Folders() {
		if !paths.Within(relocation.Original, folder) {
			relocation.Related = append(relocation.Related, folder)
		} else if folder != project.Path {
			folders = append(folders, relocation.InCopy(folder))
		}
	}
	rules.Review = nil
	rules.Commands.Scratch = copied.CacheFolder()
	place := place{root: copied.Root, folders: func() []string { return folders }, relocation: relocation}
	place.overlay = buffers.NewOverlay(nil, place.folders, w.watcher.Announce)
	checkout := w.open(project, place, rules, seen)
	checkout.Copy = copied
	return checkout
}

// A Parting is a copy's files beside what it last had in common with the workspace.
type Parting struct {
	copy   *Checkout
	origin *changes.Origin
	base   *changes.Base
	work   []changes.Delta
}

// Parting returns that of a checkout in a copy. shared are the versions that merges have brought
// since it was made, and work is what the journal has of it. The caller must close the result.
func (c *Checkout) Parting(shared []changes.Version, work []changes.Delta) (*Parting, error) {
	origin, err := c.Copy.Origin()
	if err != nil {
		return nil, err
	}
	var apart []string
	for _, folder := range c.Copy.Apart {
		apart = append(apart, paths.Below(c.Copy.Relocation.Copy, folder))
	}
	return &Parting{copy: c, origin: origin, base: changes.NewBase(origin, shared, apart), work: work}, nil
}

// Close releases the parting.
func (p *Parting) Close() { _ = p.origin.Close() }

func (p *Parting) side() changes.Side {
	return changes.Side{Journal: p.copy.Changes, Top: p.copy.Copy.Relocation.Copy}
}

// Pending returns the files that the copy has changed, by their names from its top. Of those that git
// ignores, it has the ones that a tool has written: what commands leave there is a build's output.
func (p *Parting) Pending(ctx context.Context) ([]string, error) {
	var written []string
	for _, d := range changes.Net(p.work) {
		if !d.Ignored {
			written = append(written, p.copy.Files.Abs(d.Name))
		}
	}
	return p.base.Changed(ctx, p.side(), written)
}

// PairOf returns one of those before and after.
func (p *Parting) PairOf(name string) changes.Pair { return p.base.PairOf(p.side(), name) }

// LeftBehind returns the names of the ignored files and folders that commands have changed in the copy.
func (p *Parting) LeftBehind() (ignored, installed []string) {
	for _, d := range changes.Net(p.work) {
		if d.Ignored || paths.InAny(p.copy.Copy.Apart, p.copy.Files.Abs(d.Name)) {
			ignored = append(ignored, d.Name)
		}
	}
	for _, d := range p.work {
		if name, _, _ := d.Versions(); p.isMoreThanABuild(d, name) && !slices.Contains(installed, name) {
			installed = append(installed, name)
		}
	}
	return ignored, installed
}

// isMoreThanABuild reports whether a command has changed dependencies, or the data in a shared folder.
// Every run of the tests leaves caches, which nobody misses.
func (p *Parting) isMoreThanABuild(d changes.Delta, name string) bool {
	folder := p.copy.Files.Abs(name)
	if files.IsRebuiltFolder(folder) {
		isCutShort := d.IsRebuilt() && d.During == nil // so nobody knows what it wrote
		return d.Reinstalled || len(d.Patches) > 0 || isCutShort && files.HoldsDependencies(folder)
	}
	return d.IsRebuilt() && paths.InAny(p.copy.Copy.Apart, folder)
}

// Commits counts those that have been made in the copy.
func (p *Parting) Commits(ctx context.Context) int {
	if !p.hasRepository() {
		return 0
	}
	return p.copy.Commands.Git().CommitsSince(ctx, p.side().Top, p.copy.Copy.Commit)
}

// SetAside names the branches, and the stash, in which the copy has work that it has not checked out. No apply brings that.
func (p *Parting) SetAside() []string {
	if !p.hasRepository() {
		return nil
	}
	return p.copy.Commands.Git().SetAside(p.side().Top, p.copy.Copy.Tips)
}

// HasOwnHistory reports whether a command has changed a branch, the stash or the like in the copy.
func (p *Parting) HasOwnHistory(ctx context.Context) bool {
	if p.Commits(ctx) > 0 || len(p.SetAside()) > 0 { // not every system lets the journal see that
		return true
	}
	return slices.ContainsFunc(p.work, func(d changes.Delta) bool { return d.Git != nil && len(d.Git.Names()) > 0 || d.InGit != "" })
}

// ToWorkspace returns the merge of the copy's changes into the project's own checkout.
func (p *Parting) ToWorkspace(ctx context.Context, own *Checkout) (*changes.Merge, error) {
	into, err := p.sideOf(own)
	if err != nil {
		return nil, err
	}
	names, err := p.Pending(ctx)
	return &changes.Merge{Base: p.base, From: p.side(), Into: into, Names: names}, err
}

// FromWorkspace returns the merge of that checkout's changes into the copy.
func (p *Parting) FromWorkspace(ctx context.Context, own *Checkout) (*changes.Merge, error) {
	from, err := p.sideOf(own)
	if err != nil {
		return nil, err
	}
	pending, err := p.Pending(ctx)
	if err != nil {
		return nil, err
	}
	for i, name := range pending {
		pending[i] = paths.Abs(from.Top, name)
	}
	names, err := p.base.Changed(ctx, from, pending)
	return &changes.Merge{Base: p.base, From: from, Into: p.side(), Names: names, Markers: true}, err
}

func (p *Parting) sideOf(own *Checkout) (changes.Side, error) {
	if !paths.Exists(own.Root) {
		return changes.Side{}, fmt.Errorf("the workspace %s has been moved or deleted. Put it back, or take the files from the copy in %s", own.Root, p.copy.Root)
	}
	return changes.Side{Journal: own.Changes, Top: p.copy.Copy.Relocation.Original}, nil
}
