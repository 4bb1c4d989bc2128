package places

import (
	"cmp"
	"runtime"
	"slices"
)

// Temporary returns the folders for temporary files.
func (e Env) Temporary() []string {
	return absolute([]string{"/tmp", "/var/tmp", "/dev/shm", e.get("TMPDIR"), e.goVariable("GOTMPDIR")})
}

// CacheHome returns the folder that any program may keep a cache in.
func (e Env) CacheHome() string { return e.dir("XDG_CACHE_HOME", "~/.cache") }

// Caches returns the folders in which builds keep what they download and compile. Not all
// of [Env.CacheHome] is among them, since browsers, editors and shells use that too.
//
// The needed ones are those of installed tools, which fail if they cannot make them.
func (e Env) Caches() (needed, others []string) {
	cache, cargo := e.CacheHome(), e.CargoHome()
	native, clang := cache, "" // native is for the tools that follow the system's custom
	if runtime.GOOS == "darwin" {
		native, clang = e.Expand("~/Library/Caches"), join(e.get("TMPDIR"), "../C/clang")
	}
	needed, others = e.byTool(map[string][]string{
		"go":            {cmp.Or(e.goVariable("GOCACHE"), join(native, "go-build")), e.goModules(), join(e.goPath(), "pkg/sumdb")},
		"golangci-lint": {join(native, "golangci-lint")},
		"cargo":         within(cargo, "registry", "git"),
		"npm":           {cmp.Or(e.get("npm_config_cache"), e.dir("NPM_CONFIG_CACHE", "~/.npm"))},
		"uv":            {cmp.Or(e.get("UV_CACHE_DIR"), join(cache, "uv"))},
		"mvn":           {e.Expand("~/.m2/repository")},
	})
	return needed, absolute(slices.Concat(
		others,
		within(native, "pip", "pypoetry", "Yarn", "node-gyp", "typescript", "deno", "ccache", "staticcheck", "composer"),
		within(cache, "yarn", "pnpm", "node", "sccache", "zig", "bazel"),
		within(cargo, ".package-cache", ".package-cache-mutate", ".global-cache"),
		within(e.gradleHome(), "caches", "wrapper", "daemon", "native", "workers", "notifications", ".tmp"),
		within(e.Home(), ".local/share/pnpm/store", "Library/pnpm/store", ".yarn/berry/cache", ".bun/install/cache", ".nuget/packages", ".ccache"),
		[]string{e.get("CARGO_TARGET_DIR"), e.get("PIP_CACHE_DIR"), e.get("CCACHE_DIR"), clang},
	))
}

// ToolHomes is like [Env.Caches] for the folders that tools write to as they work, but that
// also hold programs and settings. A command may only ever change a private copy of one.
func (e Env) ToolHomes() (needed, others []string) {
	data, state := e.dataHome(), e.dir("XDG_STATE_HOME", "~/.local/state")
	needed, others = e.byTool(map[string][]string{
		"cargo":  {e.CargoHome(), e.dir("RUSTUP_HOME", "~/.rustup")},
		"node":   {e.dir("PNPM_HOME", join(data, "pnpm")), join(state, "pnpm"), e.Expand("~/.yarn")},
		"bun":    {e.Expand("~/.bun")},
		"uv":     {join(data, "uv")},
		"pipenv": {join(data, "virtualenvs")},
		"hatch":  {join(data, "hatch")},
		"pdm":    {join(state, "pdm")},
		"mise":   {join(data, "mise"), join(state, "mise")},
		"java":   {e.Expand("~/.m2"), e.gradleHome()},
		"dotnet": {e.Expand("~/.nuget"), e.Expand("~/.dotnet"), join(data, "NuGet")},
		"ruby":   {e.Expand("~/.bundle"), e.Expand("~/.gem"), join(data, "gem")},
		"mix":    {e.Expand("~/.hex"), e.Expand("~/.mix")},
		"dart":   {e.Expand("~/.pub-cache")},
		"sbt":    {e.Expand("~/.sbt"), e.Expand("~/.ivy2")},
		"cabal":  {e.Expand("~/.cabal"), e.Expand("~/.stack")},
	})
	downloads := within(e.CacheHome(), "ms-playwright", "Cypress", "puppeteer", "pre-commit", "coursier", "prisma", "huggingface/hub")
	return needed, absolute(append(others, downloads...))
}

// byTool parts the folders of the tools that are installed from the others.
func (e Env) byTool(folders map[string][]string) (installed, others []string) {
	for tool, own := range folders {
		if e.Program(tool) != "" {
			installed = append(installed, absolute(own)...)
		} else {
			others = append(others, absolute(own)...)
		}
	}
	return installed, others
}
