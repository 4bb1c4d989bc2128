package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentd/internal/text"
)

// A Branch is one to make in a repository, from the work in a copy of it.
type Branch struct {
	Name      string
	Top, Copy string // the two work trees
	Start     string // the commit that was checked out when the copy was made, or ""
	Message   string // for the commit of what the copy has not committed
	Files     []BranchFile

	CaughtUpTo string // a later commit of the repository's whose changes the copy's files have, or ""
}

// A BranchFile is one that the work has changed.
type BranchFile struct {
	Name   string      // from the top
	Mode   fs.FileMode // 0 if it has been deleted
	Before []byte      // as the work found it; nil if that is not known
	After  []byte      // of a link, its text; nil if it is too large to hold, and so is read from the copy
}

// A Made is what came of [Client.MakeBranch].
type Made struct {
	Commits int      // since the start
	Mixed   []string // the files that also have changes of the user's
	Unmoved []string // the submodules that stay as they were, since their new commit is in the copy alone
}

// ErrNothingForBranch means that a branch would be where the copy began.
var ErrNothingForBranch = errors.New("the copy has nothing that git would keep")

// MakeBranch makes a branch of the copy's commits, and one more commit for the rest of its work. The work tree,
// the index and HEAD stay as they are. Files go through the user's own filters, as they would in `git add`.
func (g Client) MakeBranch(ctx context.Context, b Branch) (made Made, err error) {
	ref := "refs/heads/" + b.Name
	if _, err := g.runUntil(ctx, b.Top, "", "check-ref-format", ref); err != nil || strings.HasPrefix(b.Name, "-") || b.Name == head {
		return made, fmt.Errorf("git does not take %q as the name of a branch", text.Brief(b.Name, 80))
	}
	if g.Commit(ctx, b.Top, ref) != "" {
		return made, fmt.Errorf("there is a branch %s already. Choose another name", b.Name)
	}
	scratch, err := os.MkdirTemp("", "agentd-")
	if err != nil {
		return made, err
	}
	defer os.RemoveAll(scratch)
	g.index = filepath.Join(scratch, "index")
	tip := g.Commit(ctx, b.Copy, head)
	if tip == b.Start && b.CaughtUpTo != "" && g.Commit(ctx, b.Top, b.CaughtUpTo) != "" {
		b.Start = b.CaughtUpTo // or a merge of the branch would meet the settled conflicts again
		tip = b.CaughtUpTo
	}
	maker := &branchMaker{Branch: b, git: g, ctx: ctx, tip: tip}
	maker.fetch()
	commit := maker.commit(maker.stage())
	if maker.err == nil && commit == b.Start {
		return made, ErrNothingForBranch
	}
	span := append([]string{"rev-list", "--count", commit, "--not"}, objects(b.Start)...)
	made.Commits, _ = strconv.Atoi(maker.run("", span...))
	made.Mixed = maker.mixed
	made.Unmoved = maker.unmoved
	maker.run("", "update-ref", "-m", "agentd apply", ref, commit, "")
	return made, maker.err
}

// A branchMaker does nothing more after its first error.
type branchMaker struct {
	Branch
	git     Client
	ctx     context.Context
	tip     string // the commit that the copy has checked out, or ""
	mixed   []string
	unmoved []string
	err     error
}

func (m *branchMaker) output(input string, args ...string) (printed string) {
	if m.err == nil {
		printed, m.err = m.git.runUntil(m.ctx, m.Top, input, args...)
	}
	return printed
}

func (m *branchMaker) run(input string, args ...string) string {
	return strings.TrimSpace(m.output(input, args...))
}

func (m *branchMaker) fetch() {
	if m.tip != "" && (m.tip != m.Start || m.git.Commit(m.ctx, m.Top, m.tip) == "") {
		m.run("", "-c", "protocol.file.allow=always", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--update-shallow", m.Copy, head)
	}
}

// entriesOf returns the mode, the type and the object of each file in a commit.
func (m *branchMaker) entriesOf(commit string) map[string][]string {
	entries := map[string][]string{}
	if commit == "" {
		return entries
	}
	for _, entry := range fields(m.output("", "ls-tree", "-r", "-z", commit)) {
		details, name, _ := strings.Cut(entry, "\t")
		entries[name] = strings.Fields(details)
	}
	return entries
}

// stage returns the tree of the copy's last commit with the files put in.
func (m *branchMaker) stage() (tree string) {
	if m.tip != "" {
		m.run("", "read-tree", m.tip)
	}
	atStart := m.entriesOf(m.Start)
	atTip := m.entriesOf(m.tip)
	var removed, entries strings.Builder
	for _, file := range m.Files {
		committed := atTip[file.Name]
		if file.Mode == 0 {
			removed.WriteString(file.Name + "\x00")
			continue
		}
		switch {
		case !file.Mode.IsRegular() || file.Before == nil || file.After == nil:
		case slices.Equal(committed, atStart[file.Name]):
			file.After = m.withoutUsersChanges(file, committed)
		case m.contentOf(file.Name, atStart[file.Name]) != string(file.Before): // the agent has committed them
			m.mixed = append(m.mixed, file.Name)
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", modeOf(file.Mode), m.store(file), file.Name)
	}
	for _, name := range m.submodulesInCopyAlone(atStart, atTip) {
		m.unmoved = append(m.unmoved, name)
		if entry := atStart[name]; entry != nil {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", entry[0], entry[2], name)
		} else {
			removed.WriteString(name + "\x00")
		}
	}
	m.run(removed.String(), "update-index", "--force-remove", "-z", "--stdin")
	m.run(entries.String(), "update-index", "--replace", "-z", "--index-info")
	return m.run("", "write-tree")
}

// submodulesInCopyAlone names those that the copy has set to a commit which no clone of the branch could fetch.
func (m *branchMaker) submodulesInCopyAlone(atStart, atTip map[string][]string) (names []string) {
	for name, entry := range atTip {
		if entry[0] != ModeSubmodule || slices.Equal(entry, atStart[name]) {
			continue
		}
		commit := entry[2]
		unpublished, _ := m.git.runUntil(m.ctx, filepath.Join(m.Copy, name), "", "rev-list", "-1", commit, "--not", "--remotes", "--tags")
		if unpublished != "" && m.git.Commit(m.ctx, filepath.Join(m.Top, name), commit) == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// withoutUsersChanges returns the committed file with only the work's own change in it, if that can be had.
func (m *branchMaker) withoutUsersChanges(file BranchFile, committed []string) []byte {
	if committed != nil {
		content := m.contentOf(file.Name, committed)
		if content == string(file.Before) {
			return file.After
		}
		if merged, ok := text.MergeFiles(text.MergeOverLayout, file.Before, []byte(content), file.After); ok {
			return merged
		}
	}
	m.mixed = append(m.mixed, file.Name)
	return file.After
}

// contentOf returns an entry as it would be checked out, or "" if there is none.
func (m *branchMaker) contentOf(name string, entry []string) string {
	if entry == nil {
		return ""
	}
	return m.output("", "cat-file", "--filters", "--path="+name, entry[2])
}

func (m *branchMaker) store(file BranchFile) (object string) {
	switch {
	case !file.Mode.IsRegular():
		return m.run(string(file.After), "hash-object", "-w", "--stdin")
	case file.After == nil:
		return m.run("", "hash-object", "-w", "--path="+file.Name, "--", filepath.Join(m.Copy, file.Name))
	}
	return m.run(string(file.After), "hash-object", "-w", "--path="+file.Name, "--stdin")
}

func modeOf(mode fs.FileMode) string {
	switch {
	case !mode.IsRegular():
		return ModeLink
	case mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// commit returns the copy's last commit if that has the tree, and else a new one on top.
func (m *branchMaker) commit(tree string) string {
	args := []string{"commit-tree", tree}
	if m.tip != "" {
		if m.run("", "rev-parse", m.tip+"^{tree}") == tree {
			return m.tip
		}
		args = append(args, "-p", m.tip)
	}
	if _, err := m.git.runUntil(m.ctx, m.Top, "", "var", "GIT_COMMITTER_IDENT"); err != nil {
		args = append([]string{"-c", "user.name=agentd", "-c", "user.email=agentd@localhost"}, args...)
	}
	return m.run(m.Message, args...)
}

// CommitsSince counts the commits that a work tree has checked out beyond another.
func (g Client) CommitsSince(ctx context.Context, top, start string) int {
	listed, _ := g.runUntil(ctx, top, "", append([]string{"rev-list", "--count", head, "--not"}, objects(start)...)...)
	count, _ := strconv.Atoi(strings.TrimSpace(listed))
	return count
}

// ChangedSince returns the names of the files that differ between a commit and the one that a work tree has checked out.
func (g Client) ChangedSince(ctx context.Context, top, start string) []string {
	listing, _ := g.runUntil(ctx, top, "", "diff-tree", "-r", "-z", "--name-only", "--ignore-submodules", start, head)
	return fields(listing)
}
