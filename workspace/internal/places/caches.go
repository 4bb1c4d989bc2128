package places

import (
	"cmp"
	"os"
	"runtime"
	"slices"
)

// Temporary returns the folders for temporary files.
func (e Env) Temporary() []string {
	return absolute([]string{"/tmp", "/var/tmp", "/dev/shm", e.get("TMPDIR")})
}

// Caches returns the folders in which builds keep what they download and compile.
// Not all of ~/.cache is among them, since editors and shells run code from there.
//
// A confined tool cannot make its own cache, so for the most common tools that is
// done here, if the tool is installed.
func (e Env) Caches() []string {
	cache, cargo := e.dir("XDG_CACHE_HOME", "~/.cache"), e.dir("CARGO_HOME", "~/.cargo")
	native, clang := cache, "" // native is for the tools that follow the system's custom
	if runtime.GOOS == "darwin" {
		native, clang = e.Expand("~/Library/Caches"), join(e.get("TMPDIR"), "../C/clang")
	}
	folders := slices.Concat(
		within(native, "pip", "pypoetry", "Yarn", "node-gyp", "typescript", "deno", "ccache", "staticcheck", "composer"),
		within(cache, "yarn", "pnpm", "node", "sccache", "zig", "bazel"),
		within(cargo, ".package-cache", ".package-cache-mutate", ".global-cache"),
		within(e.dir("GRADLE_USER_HOME", "~/.gradle"), "caches", "wrapper", "daemon", "native", "workers", "notifications", ".tmp"),
		within(e.Expand("~"), ".local/share/pnpm/store", "Library/pnpm/store", ".yarn/berry/cache", ".bun/install/cache", ".nuget/packages", ".ccache"),
		[]string{e.get("CARGO_TARGET_DIR"), e.goVariable("GOTMPDIR"), e.get("PIP_CACHE_DIR"), e.get("CCACHE_DIR"), clang},
	)
	for tool, needed := range map[string][]string{
		"go":            {cmp.Or(e.goVariable("GOCACHE"), join(native, "go-build")), e.goModules(), join(e.goPath(), "pkg/sumdb")},
		"golangci-lint": {join(native, "golangci-lint")},
		"cargo":         within(cargo, "registry", "git"),
		"npm":           {cmp.Or(e.get("npm_config_cache"), e.dir("NPM_CONFIG_CACHE", "~/.npm"))},
		"uv":            {cmp.Or(e.get("UV_CACHE_DIR"), join(cache, "uv"))},
		"mvn":           {e.Expand("~/.m2/repository")},
	} {
		for _, folder := range absolute(needed) {
			if _, err := os.Stat(folder); err != nil && e.Program(tool) != "" {
				_ = os.MkdirAll(folder, 0o755)
			}
			folders = append(folders, folder)
		}
	}
	return absolute(folders)
}
