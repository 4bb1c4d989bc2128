// Package install tests agentd as users get it: built from a clone, unpacked from what
// `make dist` packs, and as a Neovim plugin from a git URL. Nothing that is installed lies
// in the checkout. Only this machine's platform is built.
package install

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

const platform = runtime.GOOS + "_" + runtime.GOARCH

// A release is a repository with the checkout's present files, and what `make dist` made of it.
type release struct {
	url, clone      string
	version, commit string
	prefix          string // where the archive was unpacked
}

func TestInstalled(t *testing.T) {
	r := makeRelease(t)
	for name, test := range map[string]func(*testing.T, release){
		"checksums": checksums, "archive": archive, "clone": clone, "vsix": vsix, "vim.pack": vimPack, "lazy.nvim": lazy,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

func makeRelease(t *testing.T) release {
	for _, name := range []string{"git", "make", "tar", "npm", "goreleaser"} {
		rig.Need(t, name)
	}
	checkout, err := filepath.Abs("../..")
	rig.Must(t, err)
	modules := filepath.Join(checkout, "editors/vscode/node_modules")
	if _, err := os.Stat(modules); err != nil && os.Getenv("CI") == "" {
		t.Skip("run `npm ci` in editors/vscode first")
	}
	dir := t.TempDir()
	r := release{url: "file://" + dir + "/agentd", clone: dir + "/clone", prefix: dir + "/my programs"}
	git := func(args ...string) string {
		env := []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + dir + "/agentd", "GIT_WORK_TREE=" + checkout}
		return run(t, checkout, env, append([]string{"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	}
	git("init")
	git("add", "--all")
	git("commit", "--message", "Release")
	r.commit = git("rev-parse", "HEAD")[:12]
	for name := range strings.Lines(git("ls-files")) { // so that `go test` forgets its result when one changes
		_, _ = os.Stat(filepath.Join(checkout, strings.TrimSpace(name)))
	}

	run(t, dir, nil, "git", "clone", r.url, r.clone)
	rig.Must(t, os.Symlink(modules, r.clone+"/editors/vscode/node_modules"))
	run(t, r.clone, nil, "make", "dist", "PLATFORMS="+platform, "TRIMPATH=false")
	r.version = strings.TrimSpace(run(t, r.clone, nil, "node", "--print", "require('./editors/vscode/package.json').version"))
	rig.Must(t, os.Mkdir(r.prefix, 0o755))
	run(t, r.prefix, nil, "tar", "--strip-components=1", "-xzf", r.file(".tar.gz"))
	return r
}

func (r release) file(extension string) string {
	return filepath.Join(r.clone, "dist", "agentd_"+r.version+"_"+platform+extension)
}

// run returns what a program prints. With no env it gets the test's, in which Go finds its caches.
func run(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func read(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	data, err := fs.ReadFile(files, name)
	rig.Must(t, err)
	return string(data)
}

// mainJob has ask bring the agent to repair a failing test.
func mainJob(t *testing.T, ask func(*rig.Project)) {
	p := rig.NewProject(t)
	p.Configure(`permissions.allow = ["sh test.sh"]`)
	p.Write(".agentd.toml", "")
	p.Write("add.sh", "add() { echo $(($1 - $2)); }\n")
	p.Write("test.sh", ". ./add.sh\n[ $(add 2 3) = 5 ] && echo PASS\n")
	test := scripted.Bash("sh test.sh")
	p.Model.Play(test, scripted.Edit("add.sh", "$1 - $2", "$1 + $2"), test, scripted.Say("It passes."))
	ask(p)
	rig.Contains(t, strings.Join(p.Results(), "\n"), "exit status 1", "PASS\nexit status 0")
	rig.Equal(t, run(t, p.Dir, p.Env, "sh", "test.sh"), "PASS\n")
}

func inTerminal(t *testing.T, program string) {
	mainJob(t, func(p *rig.Project) {
		rig.Equal(t, run(t, p.Dir, p.Env, program, "run", "--quiet", "make the failing test pass"), "It passes.\n")
	})
}

func checksums(t *testing.T, r release) {
	dist, want := os.DirFS(r.clone+"/dist"), ""
	for _, extension := range []string{".tar.gz", ".vsix"} {
		name := filepath.Base(r.file(extension))
		want += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, dist, name))), name)
	}
	rig.Equal(t, read(t, dist, "checksums.txt"), want)
}

func archive(t *testing.T, r release) {
	program, files := r.prefix+"/agentd", os.DirFS(r.prefix)
	inTerminal(t, program)
	version := run(t, r.prefix, []string{}, program, "version")
	rig.Contains(t, version, fmt.Sprintf("agentd %s+%s %s/%s (go1.", r.version, r.commit, runtime.GOOS, runtime.GOARCH), "commit of 2")
	rig.Lacks(t, version, "uncommitted")
	for name, part := range map[string]string{
		"NOTICES.txt": "The Sqlite Authors", "README.md": "# agentd", "docs/install.md": "make dist",
		"share/man/man1/agentd.1": ".TH AGENTD", "share/agentd/settings.schema.json": "api_key_env",
		"share/zsh/site-functions/_agentd": "#compdef agentd", "share/fish/vendor_completions.d/agentd.fish": "complete -c agentd",
		"share/bash-completion/completions/agentd": "__start_agentd",
	} {
		rig.Contains(t, read(t, files, name), part)
	}
}

func clone(t *testing.T, r release) {
	bin := t.TempDir()
	run(t, r.clone, append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+bin), "go", "install", "./cmd/agentd")
	inTerminal(t, bin+"/agentd")
}

// vsix tries the package without an editor. test/vscode tries such a one in VS Code.
func vsix(t *testing.T, r release) {
	packed, err := zip.OpenReader(r.file(".vsix"))
	rig.Must(t, err)
	defer packed.Close()
	rig.Contains(t, read(t, packed, "extension.vsixmanifest"), `TargetPlatform="`+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	rig.Contains(t, read(t, packed, "extension/bin/NOTICES.txt"), "== modernc.org/sqlite")
	dir := t.TempDir()
	rig.Must(t, os.CopyFS(dir, packed))
	inTerminal(t, dir+"/extension/bin/agentd")
}

func vimPack(t *testing.T, r release) { inNeovim(t, r, "pack.lua") }

func lazy(t *testing.T, r release) { inNeovim(t, r, "lazy.lua") }

// inNeovim has the archive's program on PATH, and the plugin installed by a file in testdata.
func inNeovim(t *testing.T, r release, init string) {
	nvim, scripts := rig.Need(t, "nvim"), r.clone+"/test/install/testdata/"
	mainJob(t, func(p *rig.Project) {
		p.Env = append(p.Env, "PATH="+r.prefix+":"+os.Getenv("PATH"), "URL="+r.url)
		loaded := run(t, p.Dir, p.Env, nvim, "--headless", "-n", "-u", scripts+init, "-S", scripts+"ask.lua", "add.sh")
		rig.Contains(t, loaded, "completed, with the plugin in "+p.Root+"/home/.local/share/nvim/")
	})
}
