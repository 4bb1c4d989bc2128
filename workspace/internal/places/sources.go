package places

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// Sources returns the folders of standard libraries and of dependencies' sources.
func (e Env) Sources() []string {
	folders := slices.Concat(
		[]string{e.goModules(), "/usr/include", "/usr/local/include", e.Expand("~/.m2/repository"), e.Expand("~/.nuget/packages")},
		[]string{join(e.gradleHome(), "caches/modules-2"), join(e.prefix("node"), "lib/node_modules")},
		within(e.CargoHome(), "registry/src", "git/checkouts"),
		[]string{join(e.dir("RUSTUP_HOME", "~/.rustup"), "toolchains"), join(e.dir("PYENV_ROOT", "~/.pyenv"), "versions")},
	)
	// A go that is only a wrapper script has no library beside it.
	goroot := cmp.Or(e.goVariable("GOROOT"), e.prefix("go"))
	if _, err := os.Stat(join(goroot, "src/runtime")); err == nil {
		folders = append(folders, goroot)
	}
	for _, prefix := range absolute([]string{e.prefix("python3"), e.get("VIRTUAL_ENV"), e.get("CONDA_PREFIX"), e.Expand("~/.local"), "/usr", "/usr/local"}) {
		found, _ := filepath.Glob(filepath.Join(prefix, "lib", "python3*"))
		folders = append(folders, found...)
	}
	return absolute(folders)
}
