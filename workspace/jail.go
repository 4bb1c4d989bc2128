package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/internal/places"
	"agentd/workspace/internal/sandbox"
)

// commandPlaces are the real paths that matter to every command of a run.
type commandPlaces struct{ writable, credentials []string }

func (v *View) findPlaces() commandPlaces {
	env := places.Env(v.rules.Env)
	present := func(paths []string) []string {
		return slices.DeleteFunc(v.realPaths(paths), func(path string) bool { return stampAt(path) == stamp{} })
	}
	for _, path := range v.realPaths(v.rules.Writable) {
		_ = os.MkdirAll(path, 0o777) // a confined command could not make it
	}
	return commandPlaces{present(slices.Concat(env.Temporary(), env.Caches(), v.rules.Writable)), present(env.Credentials())}
}

// A jail is the confinement of one command.
type jail struct {
	view    *View
	spec    sandbox.Spec
	git     GitUse
	blocked []string // what the command tried to write in vain
}

func (v *View) confine(c Command, level sandbox.Level) *jail {
	j := &jail{view: v, git: c.Git, spec: sandbox.Spec{
		Dir: v.dir, Env: append(slices.Clip(v.rules.Env), "PWD="+v.dir), Level: level,
		Confined: level > sandbox.None && !v.rules.Unconfined && !c.Unconfined, Offline: v.rules.Offline,
	}}
	if c.ReadOnly {
		j.spec.Env = append(j.spec.Env, readingGit...)
	}
	if !j.spec.Confined {
		return j
	}
	known, folders := v.shared.places(), v.ws.Folders()
	writable, hidden := slices.Concat(known.writable, folders), slices.Clone(v.rules.Private)
	if !c.Approved {
		hidden = append(hidden, known.credentials...)
	}
	// git would take a hidden file for a deleted one, and commit that.
	if protected := v.protectedPaths(folders); c.Git < GitWrites && (c.Git == NoGit || !c.ReadOnly) {
		hidden = append(hidden, protected...)
	} else {
		j.spec.ReadOnly = protected
	}
	var gitDirs []string
	for _, folder := range folders {
		repository := places.Git(folder)
		gitDirs = append(gitDirs, v.realPaths(repository)...)
		if c.WorkTree && len(repository) > 0 && !slices.Contains(v.realPaths([]string{"~"}), filepath.Dir(repository[0])) {
			writable = append(writable, filepath.Dir(repository[0]))
		}
		if c.Git < GitWrites { // a checkout may have to change hooks that are tracked
			j.spec.ReadOnly = append(j.spec.ReadOnly, v.hooks(folder)...)
		}
		j.spec.ReadOnly = append(j.spec.ReadOnly, v.realPaths([]string{filepath.Join(folder, ".agentd.toml")})...)
	}
	var pinned []string // a mount of their own keeps them from being moved
	for _, dir := range gitDirs {
		if c.Git < GitWrites || c.Git == GitWrites && stampAt(dir).mode.IsRegular() {
			j.spec.ReadOnly = append(j.spec.ReadOnly, dir)
		} else if pinned = append(pinned, dir); c.Git == GitWrites {
			j.spec.ReadOnly = append(j.spec.ReadOnly, v.realPaths([]string{filepath.Join(dir, "hooks"), filepath.Join(dir, "config")})...)
		}
	}
	if c.ReadOnly {
		writable, j.spec.ReadOnly = v.realPaths(places.Env(v.rules.Env).Temporary()), slices.Clone(folders)
	}
	j.spec.Writable = append(outermost(writable), pinned...)
	j.spec.Hidden = outermost(slices.DeleteFunc(hidden, func(path string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
	}))
	return j
}

// outermost returns the paths that are not below another of them.
func outermost(paths []string) []string {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return innermost(paths, filepath.Dir(path)) != "" && path != filepath.Dir(path)
	})
}

// protectedPaths finds what the user's globs protect. That takes a walk, so only
// those who have such globs pay for it.
func (v *View) protectedPaths(folders []string) []string {
	if len(v.rules.Protected) == 0 {
		return nil
	}
	var found []string
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			protected := err == nil && path != folder && entry.Type()&fs.ModeSymlink == 0 && v.protected(folders, path)
			if protected {
				found = append(found, path)
			}
			if err == nil && entry.IsDir() && (protected || entry.Name() == ".git") {
				return fs.SkipDir
			}
			return nil
		})
	}
	return found
}

// forbids reports whether the command must not write resolved. That is the mounts'
// rule, and also covers what they cannot: paths that do not exist yet, and the
// repositories below a folder. fresh says whether the command made a path itself.
func (j *jail) forbids(resolved string, fresh func(string) bool) bool {
	if !j.spec.Confined {
		return false
	}
	folders := j.view.ws.Folders()
	switch {
	case innermost(j.spec.Writable, resolved) == "", innermost(j.spec.ReadOnly, resolved) != "", innermost(j.spec.Hidden, resolved) != "":
		return true
	case innermost(folders, resolved) != "" && j.view.protected(folders, resolved):
		return true
	case filepath.Base(resolved) == ".agentd.toml" && slices.Contains(folders, filepath.Dir(resolved)):
		return true
	}
	dotGit := gitPart(folders, resolved)
	switch {
	case dotGit == "" || j.git == GitConfigures:
		return false
	case fresh(dotGit):
		// A repository that a test makes for itself is no concern of the user's.
		return j.git < GitWrites && slices.Contains(folders, filepath.Dir(dotGit))
	}
	steps := strings.Split(below(dotGit, resolved), "/")
	steering := resolved == dotGit || slices.Contains(steps, "hooks") || slices.Contains([]string{"config", "config.worktree", "commondir"}, filepath.Base(resolved))
	return j.git < GitWrites || steering && !slices.Contains(steps, "refs")
}

// gitPart returns the .git in the workspace that resolved is in, or "".
func gitPart(folders []string, resolved string) string {
	for folder := innermost(folders, resolved); folder != "" && resolved != folder; resolved = filepath.Dir(resolved) {
		if filepath.Base(resolved) == ".git" {
			return resolved
		}
	}
	return ""
}

// block notes a write that the sandbox stops, unless tools shrug such a failure off.
func (j *jail) block(resolved string) {
	const most = 5
	name := j.view.name(resolved)
	if len(j.blocked) < most && !slices.Contains(j.blocked, name) && !text.Mentions(name, "__pycache__", "/go/telemetry", "/.rustup/") {
		j.blocked = append(j.blocked, name)
	}
}

// explain adds to a command's output whether the sandbox got in its way.
func (j *jail) explain(out *Output) {
	if !j.spec.Confined {
		return
	}
	printed, failed := strings.ToLower(out.Text), out.Status != 0
	refused := strings.Contains(printed, "read-only file system") || j.spec.Level == sandbox.Landlock && strings.Contains(printed, "permission denied") ||
		j.spec.Level == sandbox.Seatbelt && strings.Contains(printed, "operation not permitted")
	hidden := slices.IndexFunc(j.spec.Hidden, func(path string) bool { return strings.Contains(out.Text, path) })
	stopped, sure := "", true
	switch {
	case len(j.blocked) > 0 && (failed || refused):
		stopped = "writing " + strings.Join(j.blocked, ", ")
		sure = refused || slices.ContainsFunc(j.blocked, func(name string) bool { return strings.Contains(out.Text, filepath.Base(name)) })
	case hidden >= 0 && text.Mentions(printed, "no such file", "permission denied", "operation not permitted"):
		stopped = "reading " + j.spec.Hidden[hidden]
	case refused && j.spec.Observer == nil:
		stopped = "writing where it may not"
	case j.spec.Offline && failed && text.Mentions(printed, "unreachable", "resolv", "name resolution", "connection refused", "connect", "enotfound", "eai_again", "dial "):
		stopped = "using the network"
	default:
		return
	}
	out.Notes = append(out.Notes, fmt.Sprintf("The sandbox stopped the command from %s. Work within the workspace and $TMPDIR, or tell the user what the task needs.", stopped))
	if sure {
		out.Stopped = stopped
	}
}
