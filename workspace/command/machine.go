package command

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentd/internal/secret"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A machine is the real paths outside the workspace that matter to every command of a run.
type machine struct {
	home        string
	closesHome  bool
	temporary   []string
	writable    []string // by the settings, and the shared caches where there can be no private ones
	credentials []string
	caches      []sandbox.Cache
	programs    []string // the folders on PATH

	open     []string          // in the home folder
	links    map[string]string // on the way to those
	stripped map[string]string // files of settings, and copies of them without their tokens

	empty, resolver string // files to show in place of others
}

func (r *Runner) survey(folders []string) *machine {
	level := sandbox.Probe().Level
	m := &machine{links: map[string]string{}, stripped: map[string]string{}}
	if homes := r.files.RealPaths([]string{"~"}); len(homes) > 0 {
		m.home = homes[0]
	}
	m.closesHome = level == sandbox.Enclosed && m.home != "" && m.home != "/" && !paths.InAny(folders, m.home)
	m.temporary = present(r.files.RealPaths(r.env.Temporary()))
	m.credentials = present(r.files.RealPaths(r.env.Credentials()))
	m.programs = r.files.RealPaths(r.env.Path())
	// An entry in the workspace names a file that may change although it would need a yes.
	m.writable = slices.DeleteFunc(m.resolve(r, r.bounds.Writable), func(path string) bool { return paths.InAny(folders, path) })
	makeFolders(m.writable) // a confined command could not

	if level == sandbox.Enclosed {
		m.findCaches(r, folders)
		m.resolver = r.keepFile("nameserver " + sandbox.NameServer + "\n")
	} else {
		needed, others := r.env.Caches()
		makeFolders(needed)
		m.writable = append(m.writable, present(r.files.RealPaths(slices.Concat(needed, others)))...)
	}
	settings := m.resolve(r, r.env.Settings())
	for _, path := range settings {
		content := disk.ReadSettings(path)
		if !secret.Holds(content) || paths.InAny(folders, path) && !paths.InAny(folders, m.home) {
			continue
		}
		if level >= sandbox.Mounts {
			m.stripped[path] = r.keepFile(secret.Strip(content))
		} else if files.IsSecret(path) {
			m.credentials = append(m.credentials, path)
		}
	}
	if level >= sandbox.Mounts {
		m.empty = r.keepFile("")
	}
	if m.closesHome {
		m.findOpen(r, settings, folders)
	}
	return m
}

// findOpen lists what stays readable in the home folder.
func (m *machine) findOpen(r *Runner, settings, folders []string) {
	toolchains := slices.DeleteFunc(m.resolve(r, present(r.env.Toolchains())), func(path string) bool { return path == m.home })
	shown := slices.Concat(folders, m.writable)
	for _, cache := range m.caches {
		if cache.Shared {
			shown = append(shown, cache.Path)
		}
	}
	wanted := present(slices.Concat(toolchains, settings, m.resolve(r, r.bounds.Readable)))
	m.open = paths.Outermost(slices.DeleteFunc(wanted, func(path string) bool {
		return !paths.Within(m.home, path) || paths.InAny(shown, path)
	}))
}

// findCaches gives each cache a private folder, which lasts from run to run.
func (m *machine) findCaches(r *Runner, folders []string) {
	if r.bounds.Scratch == "" {
		return
	}
	add := func(path string, shared bool) {
		private := filepath.Join(r.bounds.Scratch, fmt.Sprintf("%s-%.4x", filepath.Base(path), sha256.Sum256([]byte(path))))
		if os.MkdirAll(private, 0o700) == nil {
			m.caches = append(m.caches, sandbox.Cache{Path: path, Private: private, Shared: shared})
		}
	}
	neededCaches, otherCaches := r.env.Caches()
	neededHomes, otherHomes := r.env.ToolHomes()
	general := m.resolve(r, []string{r.env.CacheHome()})
	own := paths.Outermost(m.resolve(r, slices.Concat(neededCaches, neededHomes, present(otherCaches), present(otherHomes))))
	for _, path := range slices.Concat(general, own) {
		info, err := os.Stat(path)
		switch {
		case paths.InAny(m.writable, path), paths.InAny(folders, path) && !paths.InAny(folders, m.home):
			// The user wants the real one written, or it is a part of the project.
		case slices.Contains(general, path):
			add(path, false)
		case err == nil && info.IsDir():
			add(path, true)
		case err != nil && !paths.InAny(general, path):
			if !paths.Within(m.home, path) {
				makeFolders([]string{path}) // as a place to mount on
			}
			add(path, false)
		}
	}
}

// resolve is like [files.Boundary.RealPaths], and notes the links in the home folder that it follows.
// Dotfiles are often links, and a program comes by way of them.
func (m *machine) resolve(r *Runner, given []string) (resolved []string) {
	readlink := func(path string) (string, error) {
		text, err := os.Readlink(path)
		if err == nil && m.closesHome && paths.Within(m.home, path) {
			m.links[path] = text
		}
		return text, err
	}
	relocation := r.files.Relocation()
	for _, path := range given {
		if path = r.env.Expand(path); path != "" {
			if found, err := paths.ResolveBy(readlink, relocation.InOriginal(r.files.Root()), path, true); err == nil {
				resolved = append(resolved, relocation.InCopy(found))
			}
		}
	}
	return resolved
}

// keepFile returns a file with some content, or the null device if none can be written.
func (r *Runner) keepFile(content string) string {
	if r.bounds.Scratch == "" {
		return os.DevNull
	}
	path := filepath.Join(r.bounds.Scratch, fmt.Sprintf("file-%.8x", sha256.Sum256([]byte(content))))
	if kept, err := os.ReadFile(path); err == nil && string(kept) == content {
		return path
	}
	if os.MkdirAll(r.bounds.Scratch, 0o700) != nil || os.WriteFile(path, []byte(content), 0o644) != nil {
		return os.DevNull
	}
	return path
}

func present(wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(path string) bool { return !paths.Exists(path) })
}

func makeFolders(folders []string) {
	for _, path := range folders {
		_ = os.MkdirAll(path, 0o777)
	}
}
