package script

import (
	"slices"
	"strings"
)

// splitGit parts git's arguments into its own options, the subcommand and the rest.
func splitGit(args []string) (options []string, sub string, rest []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case oneOf(args[i], "-C -c --git-dir --work-tree --namespace --config-env"):
			i++
		case !strings.HasPrefix(args[i], "-"):
			return args[:i], args[i], args[i+1:]
		}
	}
	return args, "", nil
}

func gitOnlyReads(args []string) bool {
	options, sub, rest := splitGit(args)
	for i, option := range options {
		isFolder := i > 0 && options[i-1] == "-C"
		if !isFolder && !oneOf(option, "-C --no-pager -P --no-optional-locks --version") {
			return false
		}
	}
	// "--text" is a flag of its own, and not short for "--textconv".
	rest = slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return arg == "--text" })
	if hasFlag(rest, "O", "output ext-diff textconv filters open-files-in-pager no-index contents help show-signature") {
		return false
	}
	switch sub {
	case "", "status", "diff", "log", "show", "blame", "grep", "shortlog", "describe", "ls-files", "ls-tree",
		"rev-parse", "rev-list", "merge-base", "cat-file", "show-ref", "check-ignore", "version":
		return true
	case "branch":
		if allOf(rest, "-a -r -v -vv -av -l --all --remotes --list --show-current --merged --no-merged --no-color") {
			return true
		}
		// With --list, a name is a pattern and not a branch to make.
		changes := hasFlag(rest, "dDmMcCfu", "delete move copy force set-upstream-to unset-upstream edit-description")
		return slices.Contains(rest, "--list") && !changes
	case "tag":
		return !slices.ContainsFunc(rest, func(arg string) bool { return !oneOf(arg, "-l --list -n") && !strings.HasPrefix(arg, "--sort=") })
	case "remote":
		return allOf(rest, "-v") || wordAt(rest, 0) == "get-url"
	case "reflog":
		return !anyOf(rest, "expire delete drop write")
	case "config":
		return readsConfig(rest) && !hasFlag(rest, "f", "file blob global system")
	case "stash", "worktree":
		return oneOf(wordAt(rest, 0), "list show")
	}
	return false
}

func readsConfig(args []string) bool {
	if hasFlag(args, "e", "add edit unset unset-all replace-all remove-section rename-section") {
		return false
	}
	names := operands(args)
	if oneOf(wordAt(names, 0), "get list") || slices.Contains(args, "--get") {
		return true
	}
	// A second word would be a value to set.
	return len(names) <= 1 && wordAt(names, 0) != "edit"
}

// ConfiguresGit reports whether a git command is for changing git's configuration or
// hooks, and whether it may do so on the side, as when a branch gets an upstream.
func (c Command) ConfiguresGit() (surely, possibly bool) {
	_, sub, rest := splitGit(c.Args())
	names := operands(rest)
	switch sub {
	case "config":
		harmless := len(names) == 2 && len(rest) == 2 && HarmlessGitSetting(names[0])
		surely = !readsConfig(rest) && !harmless
	case "remote":
		surely = oneOf(wordAt(names, 0), "add rename remove rm set-url set-branches")
	case "lfs", "maintenance":
		surely = oneOf(wordAt(names, 0), "install uninstall update start register")
	}
	possibly = oneOf(sub, "config branch checkout switch push pull fetch init clone submodule worktree sparse-checkout")
	return surely, possibly
}

// PlainGit reports whether the command is one of git's everyday ones, with nothing
// that has git run a program or install hooks.
func (c Command) PlainGit() bool {
	const everyday = "add branch checkout cherry-pick commit config fetch merge mv pull push rebase reset restore revert rm sparse-checkout stash submodule switch tag worktree"
	if c.Words[0].Text != "git" || !c.Static() || len(c.Env) > 0 {
		return false
	}
	return oneOf(GitSubcommand(c.Args()), everyday) && !gitRunsPrograms(c.Args())
}

// gitRunsPrograms reports whether git's arguments can name a program for it to run.
func gitRunsPrograms(args []string) bool {
	options, sub, rest := splitGit(args)
	switch {
	case hasFlag(options, "c", "config-env exec-path git-dir work-tree"),
		hasFlag(rest, "", "exec upload-pack receive-pack strategy"),
		slices.Contains(rest, "foreach"):
		return true
	case sub == "rebase":
		return hasFlag(rest, "xs", "")
	case sub == "clone":
		return hasFlag(rest, "cu", "config template")
	}
	return false
}

// gitDir returns the folder that git works in, after its -C options.
func (c Command) gitDir() string {
	options, _, _ := splitGit(c.Args())
	dir := c.Dir
	for i := 1; i < len(options); i++ {
		if options[i-1] == "-C" {
			dir = Path(dir, options[i])
		}
	}
	return dir
}

func (c Command) destructiveGit() string {
	_, sub, rest := splitGit(c.Args())
	switch {
	case discardsChanges(sub, rest, c.gitDir()):
		return "discards uncommitted changes"
	case sub == "clean" && !hasFlag(rest, "n", "dry-run"):
		return "deletes untracked files"
	case sub == "push" && rewritesRemote(rest):
		return "overwrites or deletes history on the remote"
	case discardsCommits(sub, rest):
		return "discards commits"
	}
	return ""
}

func forced(args []string) bool { return hasFlag(args, "f", "force force-with-lease") }

func discardsChanges(sub string, args []string, dir string) bool {
	switch sub {
	case "reset":
		return hasFlag(args, "", "hard")
	case "restore":
		return !hasFlag(args, "S", "staged") || hasFlag(args, "W", "worktree")
	case "checkout", "switch":
		if forced(args) || slices.Contains(args, "--") || hasFlag(args, "BC", "discard-changes") {
			return true
		}
		isFile := func(name string) bool { return exists(Path(dir, name)) }
		return sub == "checkout" && slices.ContainsFunc(operands(args), isFile)
	case "rm", "worktree":
		return forced(args)
	}
	return false
}

func rewritesRemote(pushArgs []string) bool {
	forcesOrDeletes := func(refspec string) bool { return strings.HasPrefix(refspec, "+") || strings.HasPrefix(refspec, ":") }
	return forced(pushArgs) || hasFlag(pushArgs, "d", "delete mirror prune") || slices.ContainsFunc(pushArgs, forcesOrDeletes)
}

func discardsCommits(sub string, args []string) bool {
	switch sub {
	case "branch":
		return forced(args) || hasFlag(args, "DM", "")
	case "filter-branch":
		return true
	case "stash", "reflog":
		return oneOf(wordAt(args, 0), "drop clear expire delete")
	}
	return false
}

// GitSubcommand returns the subcommand among git's arguments, or "".
func GitSubcommand(args []string) string {
	_, sub, _ := splitGit(args)
	return sub
}

// HarmlessGitSetting reports whether no value of a key of git's configuration makes git run a
// program, or sends it elsewhere.
func HarmlessGitSetting(key string) bool {
	parts := strings.Split(strings.ToLower(key), ".")
	section := parts[0]
	name := parts[len(parts)-1] // what is between the two is a branch's or a remote's own name
	return oneOf(section, "advice color index rerere status") || oneOf(section+"."+name, "user.name user.email init.defaultbranch "+
		"branch.remote branch.merge branch.rebase branch.description branch.vscode-merge-base branch.gh-merge-base "+
		"remote.fetch remote.tagopt remote.promisor remote.partialclonefilter remote.gh-resolved submodule.url submodule.active "+
		"core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.precomposeunicode core.symlinks "+
		"core.autocrlf core.eol core.safecrlf core.quotepath core.sparsecheckout core.sparsecheckoutcone "+
		"extensions.objectformat extensions.refstorage extensions.worktreeconfig lfs.repositoryformatversion gc.auto maintenance.auto "+
		"pull.rebase pull.ff push.default push.autosetupremote fetch.prune merge.ff merge.conflictstyle rebase.autostash rebase.autosquash commit.gpgsign tag.gpgsign")
}
