package policy

import (
	"os"
	"slices"

	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/script"
	"agentd/workspace/files"
)

// checkReads holds a command to the rules of read_file, as far as its arguments
// show. It returns what the command reads beyond them and is not refused, or "".
func (d *lineDecision) checkReads(c script.Command) (beyond string) {
	reads := c.Reads()
	showsHistory := c.Program() == "git" && c.ReadOnly() && !reads.NamesOnly
	for _, path := range append(reads.Paths, c.Dir) {
		if showsHistory && files.NamedSecret(path) {
			d.PrintsSecrets = true
		}
		if d.checkPath(path, reads.NamesOnly) {
			beyond = d.policy.files.Name(path) + ", outside the workspace"
		}
	}
	for _, dir := range reads.Sweeps {
		if info, err := os.Stat(d.policy.files.OnDisk(dir)); err != nil || !info.IsDir() {
			continue
		}
		var sweep files.Sweep
		if reads.Tracked == script.Untracked {
			sweep = d.policy.files.Sweep(dir)
		} else {
			sweep.Closed = d.policy.files.ClosedInGit(dir, reads.Tracked == script.Changed)
		}
		if sweep.Incomplete && beyond == "" {
			beyond = "more files than can be checked"
		}
		for _, link := range sweep.Links {
			if reads.FollowsLinks && !slices.Contains(sweep.Closed, d.policy.files.Path(link)) && d.checkPath(link, false) {
				beyond = d.policy.files.Name(link) + ", outside the workspace"
			}
		}
		for _, path := range sweep.Closed {
			if reads.Takes(path) {
				d.checkSwept(path, reads.Tracked != script.Untracked)
			}
		}
	}
	return beyond
}

// checkPath reports whether an argument is a file outside the workspace.
func (d *lineDecision) checkPath(path string, namesOnly bool) (outside bool) {
	err := d.policy.files.CheckRead(path)
	if err == nil || path == os.DevNull {
		return false
	}
	// Most arguments are no paths at all.
	if _, missing := os.Lstat(d.policy.files.OnDisk(path)); missing != nil {
		return false
	}
	kind := fault.KindOf(err)
	switch {
	case kind == fault.Denied && namesOnly:
		// The name of a secret file is no secret.
	case kind == fault.Denied, kind == fault.Protected:
		d.policy.applyPathCheck(&d.Decision, path, err)
	default:
		d.checkHidden(path)
		return true
	}
	return false
}

func (d *lineDecision) checkHidden(path string) {
	if need, needed := d.policy.files.ReadNeed(path); needed {
		d.need(need)
	}
}

// checkSwept deals with a secret file that a search would come across. Where nothing else on
// the line could mind, the search sees it as empty. git would show that as a change.
func (d *lineDecision) checkSwept(path string, byGit bool) {
	view := d.policy.files
	couldMind := func(c script.Command) bool { return !c.ReadOnly() || c.Program() == "git" }
	onlyReads := len(d.line.Opaque) == 0 && !slices.ContainsFunc(d.line.Commands, couldMind)
	if !byGit && onlyReads && view.CanMask() {
		d.Command.Masked = append(d.Command.Masked, path)
		return
	}
	// Where commands run unasked, any script could read it too. Its values are hidden from the model.
	if d.policy.mode.RunsCommands() && view.CanHideSecrets(path) {
		return
	}
	name := view.Name(path)
	d.need(permission.Need{
		Reason: "it would sweep up " + name + ", unlike grep_files or a command that names its files",
		Grant:  permission.Grant{Kind: permission.Secret, Value: name},
	})
}
