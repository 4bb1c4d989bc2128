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

func readingGit(args []string) bool {
	options, sub, rest := splitGit(args)
	for i, option := range options {
		if !oneOf(option, "-C --no-pager -P --no-optional-locks --version") && (i == 0 || options[i-1] != "-C") {
			return false
		}
	}
	// "--text" is a flag of its own, and not short for "--textconv".
	rest = slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return arg == "--text" })
	if hasFlag(rest, "O", "output ext-diff textconv filters open-files-in-pager no-index contents help show-signature") {
		return false
	}
	only := func(allowed string) bool {
		return !slices.ContainsFunc(rest, func(arg string) bool { return !oneOf(arg, allowed) })
	}
	switch sub {
	case "", "status", "diff", "log", "show", "blame", "grep", "shortlog", "describe", "ls-files", "ls-tree",
		"rev-parse", "rev-list", "merge-base", "cat-file", "show-ref", "check-ignore", "version":
		return true
	case "branch":
		return slices.Contains(rest, "--list") && !hasFlag(rest, "dDmMcCfu", "delete move copy force set-upstream-to unset-upstream edit-description") || only("-a -r -v -vv -av -l --all --remotes --list --show-current --merged --no-merged --no-color")
	case "tag":
		return !slices.ContainsFunc(rest, func(arg string) bool { return !oneOf(arg, "-l --list -n") && !strings.HasPrefix(arg, "--sort=") })
	case "remote":
		return only("-v") || len(rest) > 0 && rest[0] == "get-url"
	case "reflog":
		return !slices.ContainsFunc(rest, func(arg string) bool { return oneOf(arg, "expire delete drop write") })
	case "config":
		return readsConfig(rest) && !hasFlag(rest, "f", "file blob global system")
	case "stash", "worktree":
		return len(rest) > 0 && oneOf(rest[0], "list show")
	}
	return false
}

func readsConfig(args []string) bool {
	names := operands(args)
	return !hasFlag(args, "e", "add edit unset unset-all replace-all remove-section rename-section") &&
		(len(names) == 0 || len(names) == 1 && names[0] != "edit" || oneOf(names[0], "get list") || slices.Contains(args, "--get"))
}

// ConfiguresGit reports whether a git command is for changing git's configuration or
// hooks, and whether it may do so on the side, as when a branch gets an upstream.
func (c Command) ConfiguresGit() (surely, possibly bool) {
	_, sub, rest := splitGit(c.Args())
	first := append(operands(rest), "")[0]
	names := operands(rest)
	harmless := len(names) == 2 && len(rest) == 2 && HarmlessGitSetting(names[0])
	surely = sub == "config" && !readsConfig(rest) && !harmless ||
		sub == "remote" && oneOf(first, "add rename remove rm set-url set-branches") ||
		oneOf(sub, "lfs maintenance") && oneOf(first, "install uninstall update start register")
	return surely, oneOf(sub, "config branch checkout switch push pull fetch init clone submodule worktree sparse-checkout")
}

// PlainGit reports whether the command is one of git's everyday ones, with nothing
// that has git run a program or install hooks.
func (c Command) PlainGit() bool {
	const everyday = "add branch checkout cherry-pick commit config fetch merge mv pull push rebase reset restore revert rm sparse-checkout stash submodule switch tag worktree"
	return c.Words[0].Text == "git" && c.Static() && len(c.Env) == 0 && oneOf(GitSubcommand(c.Args()), everyday) && !gitRunsPrograms(c.Args())
}

// gitRunsPrograms reports whether git's arguments can name a program for it to run.
func gitRunsPrograms(args []string) bool {
	options, sub, rest := splitGit(args)
	return hasFlag(options, "c", "config-env exec-path git-dir work-tree") || hasFlag(rest, "", "exec upload-pack receive-pack strategy") ||
		slices.Contains(rest, "foreach") || sub == "rebase" && hasFlag(rest, "xs", "") || sub == "clone" && hasFlag(rest, "cu", "config template")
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
	namesFile := slices.ContainsFunc(operands(rest), func(name string) bool { return exists(Path(c.gitDir(), name)) })
	forced := hasFlag(rest, "f", "force force-with-lease")
	switch {
	case sub == "reset" && hasFlag(rest, "", "hard"),
		sub == "restore" && (!hasFlag(rest, "S", "staged") || hasFlag(rest, "W", "worktree")),
		oneOf(sub, "checkout switch") && (forced || slices.Contains(rest, "--") || sub == "checkout" && namesFile || hasFlag(rest, "BC", "discard-changes")),
		oneOf(sub, "rm worktree") && forced:
		return "discards uncommitted changes"
	case sub == "clean" && !hasFlag(rest, "n", "dry-run"):
		return "deletes untracked files"
	case sub == "push" && (forced || hasFlag(rest, "d", "delete mirror prune") ||
		slices.ContainsFunc(rest, func(arg string) bool { return strings.HasPrefix(arg, "+") || strings.HasPrefix(arg, ":") })):
		return "overwrites or deletes history on the remote"
	case sub == "branch" && (forced || hasFlag(rest, "DM", "")), sub == "filter-branch",
		oneOf(sub, "stash reflog") && len(rest) > 0 && oneOf(rest[0], "drop clear expire delete"):
		return "discards commits"
	}
	return ""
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
	section, name := parts[0], parts[len(parts)-1]
	return oneOf(section, "advice color index rerere status") || oneOf(section+"."+name, "user.name user.email init.defaultbranch "+
		"branch.remote branch.merge branch.rebase branch.description branch.vscode-merge-base branch.gh-merge-base "+
		"remote.fetch remote.tagopt remote.promisor remote.partialclonefilter remote.gh-resolved submodule.url submodule.active "+
		"core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.precomposeunicode core.symlinks "+
		"core.autocrlf core.eol core.safecrlf core.quotepath core.sparsecheckout core.sparsecheckoutcone "+
		"extensions.objectformat extensions.refstorage extensions.worktreeconfig lfs.repositoryformatversion gc.auto maintenance.auto "+
		"pull.rebase pull.ff push.default push.autosetupremote fetch.prune merge.ff merge.conflictstyle rebase.autostash rebase.autosquash commit.gpgsign tag.gpgsign")
}
