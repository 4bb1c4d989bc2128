package files

import (
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/paths"
)

// Rebuilt returns the outermost folder between root and path, or path itself, that a build
// or an install makes again. It returns "" if there is none.
//
// Folders such as build and dist are not among them, since people keep other things there too.
func Rebuilt(root, path string) string {
	dir := root
	for name := range strings.SplitSeq(paths.Below(root, path), "/") {
		dir = filepath.Join(dir, name)
		if IsRebuiltFolder(dir) {
			return dir
		}
	}
	return ""
}

// HoldsDependencies reports whether a rebuilt folder is one that an install makes, and not a build.
func HoldsDependencies(dir string) bool {
	return slices.Contains([]string{"node_modules", ".venv", "venv", "env", ".env", ".tox", ".nox", ".pnpm-store", ".dart_tool"}, filepath.Base(dir))
}

// IsRebuiltFolder reports whether a build or an install makes this very folder again.
func IsRebuiltFolder(dir string) bool {
	beside := func(name string) bool { return paths.Exists(filepath.Join(filepath.Dir(dir), name)) }
	switch name := filepath.Base(dir); name {
	case "node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".gradle", ".pnpm-store",
		".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".dart_tool", ".zig-cache", ".stack-work", "dist-newstyle":
		return true
	case "target":
		return beside("Cargo.toml") || beside("pom.xml") || beside("build.sbt")
	case "venv", "env", ".env":
		return paths.Exists(filepath.Join(dir, "pyvenv.cfg"))
	case "_build":
		return beside("mix.exs") || beside("dune-project")
	}
	return false
}
