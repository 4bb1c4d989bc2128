// Package places owns the knowledge of where toolchains keep their programs, sources and caches, and where
// people keep their settings and credentials. It goes by the environment, and runs nothing.
package places

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/environ"
)

// An Env is an environment in the form of os.Environ.
type Env []string

func (e Env) get(name string) string { return environ.Get(e, name) }

// Expand returns path with a leading ~ as the home folder, or "" if there is none.
func (e Env) Expand(path string) string {
	rest, inHome := strings.CutPrefix(path, "~")
	if !inHome || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	return join(cmp.Or(e.get("HOME"), e.get("USERPROFILE")), rest)
}

// Home returns the home folder, or "".
func (e Env) Home() string { return e.Expand("~") }

// Path returns the absolute folders on PATH.
func (e Env) Path() []string { return absolute(filepath.SplitList(e.get("PATH"))) }

func (e Env) configHome() string { return e.dir("XDG_CONFIG_HOME", "~/.config") }
func (e Env) dataHome() string   { return e.dir("XDG_DATA_HOME", "~/.local/share") }
func (e Env) gradleHome() string { return e.dir("GRADLE_USER_HOME", "~/.gradle") }

// CargoHome returns the folder of Cargo's settings and downloads.
func (e Env) CargoHome() string { return e.dir("CARGO_HOME", "~/.cargo") }

// dir returns the folder that a variable names, or else its usual place.
func (e Env) dir(variable, usual string) string { return cmp.Or(e.get(variable), e.Expand(usual)) }

// join is "" if its folder is not known.
func join(dir, name string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, name)
}

func within(dir string, names ...string) []string {
	for i, name := range names {
		names[i] = join(dir, name)
	}
	return names
}

func absolute(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// Program returns the real path of a program on PATH, or "".
func (e Env) Program(name string) string {
	for _, dir := range e.Path() {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			resolved, _ := filepath.EvalSymlinks(filepath.Join(dir, name))
			return resolved
		}
	}
	return ""
}

// prefix returns the folder in whose bin a program is installed, or "".
func (e Env) prefix(program string) string { return join(e.Program(program), "../..") }

// goVariable also looks where `go env -w` writes.
func (e Env) goVariable(name string) string {
	saved, _ := os.ReadFile(cmp.Or(e.get("GOENV"), join(e.configHome(), "go/env")))
	return cmp.Or(e.get(name), Env(strings.Split(string(saved), "\n")).get(name))
}

func (e Env) goPath() string {
	first, _, _ := strings.Cut(e.goVariable("GOPATH"), string(filepath.ListSeparator))
	return cmp.Or(first, e.Expand("~/go"))
}

func (e Env) goModules() string {
	return cmp.Or(e.goVariable("GOMODCACHE"), join(e.goPath(), "pkg/mod"))
}
