package changes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"agentd/workspace/git"
)

// A Delta is one change to one path, for [Journal.Undo]. It is made to be stored as JSON. Path
// and InGit are names: slash-separated, and relative to the checkout's root unless they are outside it.
type Delta struct {
	Path      storedPath `json:"path"`
	Before    *snapshot  `json:"before,omitempty"` // nil if nothing was there
	After     *snapshot  `json:"after,omitempty"`
	Uncovered string     `json:"uncovered,omitempty"` // why it cannot be undone
	InBuffer  bool       `json:"in_buffer,omitempty"` // it was made in the editor, and may never have been saved
	Guessed   bool       `json:"guessed,omitempty"`   // it happened during a command, but may be someone else's
	Ignored   bool       `json:"ignored,omitempty"`   // a command made it, to a file that git ignores
	Built     bool       `json:"built,omitempty"`     // an install, a build or a test wrote that ignored or installed file last
	Reviewed  bool       `json:"reviewed,omitempty"`  // an editor's review has had it

	MadeFolder bool    `json:"made_folder,omitempty"` // the rebuilt folder at Path was not there before
	During     *period `json:"during,omitempty"`      // when that folder was written

	Patches     []patch `json:"patches,omitempty"`     // in that folder
	Reinstalled bool    `json:"reinstalled,omitempty"` // an install wrote there after the last removal by hand

	Git   *git.Change `json:"git,omitempty"`    // of the repository at Path, in place of Before and After
	InGit storedPath  `json:"in_git,omitempty"` // the git folder that Path is one of the other files of
}

// Why a change is not covered. These are stored, and compared when they are read back.
const (
	uncoveredRebuilt    = "a build or an install makes it again"
	uncoveredShared     = "the copy shares it with the workspace, and keeps no earlier state of it"
	uncoveredGit        = "it is git's own"
	uncoveredLarge      = "it is over 16 MiB"
	uncoveredHuge       = "it is over 1 GiB"
	uncoveredUnreadable = "it could not be read"
	uncoveredSpecial    = "it is no regular file"
	uncoveredMany       = "the command changed too much to keep"
	uncoveredMoved      = "it may be all that is left of a file that undo does not cover"
	uncoveredRepository = "it was moved with a repository in it"
	uncoveredUserSaved  = "someone else saved it too while the command ran"
	uncoveredCrash      = "a command was writing it when agentd died, and it has changed since"
	uncoveredGitCrash   = "a command was changing its branches when agentd died. Look at `git reflog`"
	uncoveredWorkedIn   = "it is a worktree in which work has gone on"
	uncoveredCheckedOut = "it came with a switch of branch that stays"
	uncoveredUnseen     = "some of a command's writes could not be watched"
)

// Covered reports whether the change can be undone.
func (d Delta) Covered() bool { return d.Uncovered == "" }

// IsRebuilt reports whether the change is to a folder that a build or an install makes again, or that a copy shares.
func (d Delta) IsRebuilt() bool {
	return d.Uncovered == uncoveredRebuilt || d.Uncovered == uncoveredShared
}

// IsFile reports whether the change is to a file or a link, and not to a folder, to .git or to a
// part of the workspace that undo leaves out as a whole.
func (d Delta) IsFile() bool {
	if d.InGit != "" {
		return false
	}
	switch d.Uncovered {
	case "":
		return d.Before != nil && !d.Before.Mode.IsDir() || d.After != nil && !d.After.Mode.IsDir()
	case uncoveredRebuilt, uncoveredShared, uncoveredGit, uncoveredGitCrash, uncoveredMany, uncoveredRepository, uncoveredUnseen:
		return false
	}
	return true
}

// Versions returns the name of the path that was changed, and opaque names for what was there
// before and after, which are equal for equal contents.
func (d Delta) Versions() (name, before, after string) {
	version := func(s *snapshot) string {
		if s == nil {
			return ""
		}
		return fmt.Sprint(s.Mode.Type(), s.Mode&0o111, s.Blob, s.Link)
	}
	return string(d.Path), version(d.Before), version(d.After)
}

// losesContent reports whether there was a file of which no copy is kept.
func (d Delta) losesContent() bool {
	switch d.Uncovered {
	case "", uncoveredSpecial, uncoveredRebuilt, uncoveredShared, uncoveredUserSaved:
		return false
	}
	return true
}

// uncover gives the reason why the change cannot be undone, unless it has one.
func (d *Delta) uncover(reason string) {
	if d.Covered() {
		d.Uncovered = reason
	}
}

// Pushes returns, of some later changes, only that they pushed from a repository which some
// earlier ones have changed.
func Pushes(later, earlier []Delta) (pushes []Delta) {
	for _, d := range later {
		if d.Git != nil && d.Git.Pushed && slices.ContainsFunc(earlier, func(e Delta) bool { return e.Path == d.Path }) {
			pushes = append(pushes, Delta{Path: d.Path, Git: &git.Change{Pushed: true}})
		}
	}
	return pushes
}

// A storedPath goes into JSON as a Go string literal if it would not survive as it is.
type storedPath string

func (p storedPath) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) && !strings.HasPrefix(string(p), `"`) {
		return []byte(p), nil
	}
	return strconv.AppendQuote(nil, string(p)), nil
}

func (p *storedPath) UnmarshalText(data []byte) (err error) {
	path := string(data)
	if strings.HasPrefix(path, `"`) {
		path, err = strconv.Unquote(path)
	}
	*p = storedPath(path)
	return err
}
