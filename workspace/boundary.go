package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentd/workspace/files"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/internal/fault"
	"agentd/workspace/command/places"
)

// An access is what a caller means to do with a path.
type access int

const (
	looking  access = iota // at names and sizes only
	reading                // content
	writing                // through a link
	removing               // a link itself
	undoing                // like removing, of what a command was let write
)

// A target is a path that has passed the boundary.
type target struct {
	name     string // for the model
	resolved string
	folder   string
}

// locate checks a path against the boundary and the rules.
//
// The check goes by the real path. That could change before the file is opened,
// so everything is opened through an [os.Root] of the folder, which the system
// holds to the same boundary. os.Root cannot do the whole job: it refuses an
// absolute link that stays inside, and follows one that leads into .git.
func (v *View) locate(given string, how access) (target, error) {
	if strings.ContainsRune(given, 0) {
		return target{}, fault.New(fault.InvalidArgs, "the path has a NUL byte in it")
	}
	resolved, err := files.Resolve(v.dir, cmp.Or(places.Env(v.rules.Commands.Env).Expand(given), given), how < removing)
	if err != nil {
		return target{}, explain(given, err)
	}
	folders := v.ws.Folders()
	t := target{name: v.name(resolved), resolved: resolved, folder: files.Innermost(folders, resolved)}
	if v.private(resolved) {
		return target{}, fault.New(fault.Protected, "%s belongs to agentd itself and is closed to every tool. Do the task without it", given)
	}
	if t.folder == "" && how == undoing {
		t.folder = v.repositoryRoot(resolved)
	}
	if t.folder == "" {
		if t.folder = files.Innermost(v.shared.readable(), resolved); t.folder != "" && how >= writing {
			return target{}, fault.New(fault.OutsideWorkspace, "%s is outside the workspace, and can only be read. Make the change in the project's own code", given)
		}
	}
	if t.folder == resolved && stampAt(resolved).mode.IsRegular() {
		t.folder = filepath.Dir(resolved) // the settings name this one file
	}
	if t.folder == "" {
		return target{}, fault.New(fault.OutsideWorkspace, "%s leads outside the workspace. Use a relative path, or one in %s", given, strings.Join(folders, " or "))
	}

	// A rule holds for the name that was given too, so that it covers a link.
	named := filepath.Clean(given)
	if !filepath.IsAbs(named) {
		named = filepath.Join(v.dir, named)
	}
	for _, name := range slices.Compact([]string{resolved, named}) {
		switch {
		case v.protected(folders, name):
			return target{}, fault.New(fault.Protected, "%s is protected by the user's settings. Do the task without it", given)
		case (how == writing || how == removing) && sealed(folders, name):
			return target{}, fault.New(fault.Protected, "%s cannot be written by a tool. Use a git command for what is in .git, and ask the user to change .agentd.toml", given)
		case (how == reading || how == writing) && !v.secret && v.guardsSecrets(name, resolved, how):
			return target{}, errSecret(given)
		}
	}
	return t, nil
}

func errSecret(name string) error {
	return fault.New(fault.Denied, "%s may hold secrets, and is opened only with the user's yes. Do the task without it; .env.example can be read", name)
}

func (v *View) private(resolved string) bool {
	return slices.ContainsFunc(v.rules.Private, func(p string) bool { return files.Within(p, resolved) })
}

// protected matches as .gitignore does: a glob without a slash applies at any
// depth, and one that matches a folder covers what is in it.
func (v *View) protected(folders []string, abs string) bool {
	for _, glob := range v.rules.Protected {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		if matchesUpward(glob, filepath.ToSlash(abs)) {
			return true
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		for _, folder := range folders {
			if files.Within(folder, abs) && matchesUpward(strings.TrimPrefix(glob, "/"), files.Below(folder, abs)) {
				return true
			}
		}
	}
	return false
}

func matchesUpward(glob, name string) bool {
	for ; name != "." && name != "/" && name != path.Dir(name); name = path.Dir(name) {
		if doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return false
}

// sealed reports whether no tool may write abs. Case is ignored, as many file
// systems ignore it.
func sealed(folders []string, abs string) bool {
	for _, folder := range folders {
		if !files.Within(folder, abs) {
			continue
		}
		for step := range strings.SplitSeq(files.Below(folder, abs), "/") {
			if strings.EqualFold(step, ".git") || strings.EqualFold(step, ".agentd.toml") {
				return true
			}
		}
	}
	return false
}

// guardsSecrets reports whether a path is opened only with the user's yes. A new .env holds
// nothing of theirs, but a new file in .ssh can let someone in.
func (v *View) guardsSecrets(name, resolved string, how access) bool {
	if !v.isSecret(name) {
		return false
	}
	return v.exists(resolved) || how == writing && (files.InSecretFolder(name) || files.Innermost(v.shared.credentials(), name) != "")
}

// exists reports whether a file, not a folder, is at real, on disk or in a buffer.
func (v *View) exists(resolved string) bool {
	info, err := os.Stat(resolved)
	return err == nil && !info.IsDir() || v.ws.bufferAt(resolved) != nil
}

// inRoot calls do with the root of the target's folder and its name in there.
func (t target) inRoot(do func(root *os.Root, name string) error) error {
	root, err := os.OpenRoot(t.folder)
	if err != nil {
		return explain(t.name, err)
	}
	defer root.Close()
	return explain(t.name, do(root, files.Below(t.folder, t.resolved)))
}

// explain turns an error of the system into one for the model.
func explain(name string, err error) error {
	cause := err
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		cause = linkErr.Err
	} else if _, ok := errors.AsType[syscall.Errno](err); !ok {
		return err
	}
	switch {
	case errors.Is(cause, fs.ErrNotExist):
		return fault.New(fault.NotFound, "%s does not exist. Find the right path with list_directory or grep_files", name)
	case errors.Is(cause, syscall.ENOTDIR):
		return fault.New(fault.NotFound, "%s goes through a file as if it were a folder. Check the path with list_directory", name)
	case errors.Is(cause, syscall.ELOOP):
		return fault.New(fault.Failed, "%s is a cycle of symlinks, and leads to no file", name)
	case errors.Is(cause, fs.ErrPermission):
		return fault.New(fault.Denied, "the system denies access to %s. Tell the user if the task needs it", name)
	case strings.Contains(cause.Error(), "escapes"): // os.Root does not export this error
		return fault.New(fault.OutsideWorkspace, "%s leads outside the workspace. Use a path inside it", name)
	}
	return fault.Breakdown(fault.Failed, "%s: %v. Nothing was changed", name, cause)
}
