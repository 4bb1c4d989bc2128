package network

import (
	"archive/zip"
	"context"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"agentd/internal/environ"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/places"
	"agentd/workspace/paths"
)

// Registries are the hosts that the user's package managers are set up to use. Each manager
// is asked when a connection first needs it, outside any project: a project's own settings
// are the model's to edit.
type Registries struct {
	env      places.Env
	managers []manager
}

type manager struct {
	programs  []string // that download through it
	endpoints func() []endpoint
}

// NewRegistries returns those of an environment. No program in one of the writable folders is run.
func NewRegistries(env []string, writable []string) *Registries {
	trusted := slices.DeleteFunc(places.Env(env).Path(), func(dir string) bool {
		resolved, _ := paths.Resolve("", dir, true)
		return paths.InAny(writable, resolved)
	})
	r := &Registries{env: append(slices.Clip(env), "PATH="+strings.Join(trusted, string(filepath.ListSeparator)),
		"PYTHONPATH=", "NODE_OPTIONS=", "GOTOOLCHAIN=local", "COREPACK_ENABLE_NETWORK=0", "RUSTUP_AUTO_INSTALL=0", "npm_config_update_notifier=false")}
	add := func(programs string, ask func() string) {
		r.managers = append(r.managers, manager{strings.Fields(programs), sync.OnceValue(func() []endpoint { return endpointsIn(ask()) })})
	}
	add("go", r.askGo)
	add("npm npx node pnpm bun", r.askNpm)
	add("python pip uv poetry pdm", r.askPip)
	add("cargo", r.askCargo)
	add("yarn node", r.askYarn)
	add("java", r.askMaven)
	add("ruby gem bundle", func() string { return r.run("gem", "sources", "--list") })
	return r
}

// include asks first the managers that a command line suggests, since each takes a moment.
func (r *Registries) include(ctx context.Context, spellings []endpoint, commandLine []string) bool {
	var likely, others []manager
	for _, m := range r.managers {
		if text.Mentions(filepath.Base(commandLine[0]), m.programs...) {
			likely = append(likely, m)
		} else {
			others = append(others, m)
		}
	}
	// No default is an address, so a question about a local database need not wait for all of them.
	if _, err := netip.ParseAddr(spellings[0].host); err == nil && !r.settingsMention(spellings) {
		others = nil
	}
	return anyUses(ctx, likely, spellings) || anyUses(ctx, others, spellings)
}

func (r *Registries) settingsMention(spellings []endpoint) bool {
	settings := slices.Clone(r.env)
	for _, file := range r.env.Settings() {
		settings = append(settings, disk.ReadSettings(file))
	}
	return slices.ContainsFunc(endpointsIn(strings.Join(settings, "\n")), func(e endpoint) bool { return slices.ContainsFunc(spellings, e.covers) })
}

func anyUses(ctx context.Context, managers []manager, spellings []endpoint) bool {
	answers := make(chan bool, len(managers))
	for _, m := range managers {
		go func() {
			answers <- slices.ContainsFunc(m.endpoints(), func(e endpoint) bool { return slices.ContainsFunc(spellings, e.covers) })
		}()
	}
	found := false
	for range managers {
		select {
		case uses := <-answers:
			found = found || uses
		case <-ctx.Done():
			return false
		}
	}
	return found
}

func endpointsIn(answer string) (found []endpoint) {
	for _, address := range regexp.MustCompile(`https?://[^\s"'<>,|()/]+`).FindAllString(answer, -1) {
		if parsed, err := url.Parse(address); err == nil {
			if e, ok := endpointOf(parsed); ok {
				found = append(found, e)
			}
		}
	}
	return found
}

// run returns what a program prints, or "" if it is not installed.
func (r *Registries) run(name string, args ...string) string {
	for _, dir := range r.env.Path() {
		// Version managers go by the name that they are called by, so links are not resolved.
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
			defer cancel()
			cmd := exec.CommandContext(ctx, program, args...)
			cmd.Dir, cmd.Env, cmd.WaitDelay = "/", r.env, time.Second
			printed, _ := cmd.Output()
			return string(printed)
		}
	}
	return ""
}

// linesWith returns the lines that have one of some words, and are no comments.
func linesWith(content string, words ...string) string {
	var kept strings.Builder
	for line := range strings.Lines(content) {
		if text.Mentions(strings.ToLower(line), words...) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

func (r *Registries) askGo() string {
	proxies, checksums, _ := strings.Cut(r.run("go", "env", "GOPROXY", "GOSUMDB"), "\n")
	name, _, _ := strings.Cut(strings.TrimSpace(checksums), "+")
	if name == "off" {
		return proxies
	}
	return proxies + " " + checksums + " https://" + name
}

func (r *Registries) askNpm() string {
	return linesWith(r.run("npm", "config", "list", "--json", "--logs-dir="+os.DevNull), `registry"`)
}

func (r *Registries) askYarn() string {
	return r.run("yarn", "config", "get", "registry") + r.run("yarn", "config", "get", "npmRegistryServer")
}

// pipQuestion has pip say where it looks for packages, and where the public index keeps its files.
const pipQuestion = `
import sys
try:
    import pip
except ImportError:
    import ensurepip, glob
    sys.path += glob.glob(ensurepip.__path__[0] + "/_bundled/pip-*.whl") + glob.glob("/usr/share/python-wheels/pip-*.whl")
from pip._internal.configuration import Configuration
from pip._internal.models.index import PyPI
settings = Configuration(isolated=False)
settings.load()
found = {}
for key, value in settings.items():
    found.update(value if isinstance(value, dict) else {key: value})
print(*(value for key, value in found.items() if key.endswith(("index-url", "find-links"))))
indexes = [value for key, value in found.items() if key.endswith(".index-url")]
if not indexes or any(PyPI.netloc in index for index in indexes):
    print(PyPI.simple_url, "https://" + PyPI.file_storage_domain)
`

func (r *Registries) askPip() string {
	answers := []string{r.run("python3", "-c", pipQuestion), linesWith(r.run("uv", "pip", "install", "--help"), "by default: <http")}
	for _, variable := range []string{"UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"} {
		answers = append(answers, environ.Get(r.env, variable))
	}
	for _, file := range r.env.Settings() {
		if filepath.Base(file) == "uv.toml" {
			answers = append(answers, linesWith(disk.ReadSettings(file), "url"))
		}
	}
	return strings.Join(answers, " ")
}

// askCargo reads what Cargo has written, since it has no command that says.
func (r *Registries) askCargo() string {
	home := r.env.CargoHome()
	answers := []string{linesWith(strings.Join(r.env, "\n"), "cargo_registries_")}
	for _, name := range []string{"config.toml", "config"} {
		answers = append(answers, linesWith(disk.ReadSettings(filepath.Join(home, name)), "registry", "index"))
	}
	downloads, _ := filepath.Glob(filepath.Join(home, "registry", "index", "*", "config.json"))
	for _, file := range downloads {
		answers = append(answers, regexp.MustCompile(`"dl"\s*:\s*"[^"]*`).FindString(disk.ReadSettings(file)))
	}
	program := strings.TrimSpace(r.run("rustup", "which", "cargo"))
	if program == "" {
		program = r.env.Program("cargo")
	}
	// Its default index stands in the program itself.
	binary, _ := os.ReadFile(program)
	for _, index := range regexp.MustCompile(`sparse\+https://[a-z.]+/`).FindAll(binary, -1) {
		answers = append(answers, string(index))
	}
	return strings.Join(answers, " ")
}

// askMaven reads the user's mirrors, and the repository that Maven's library names for every project.
func (r *Registries) askMaven() string {
	answer := linesWith(disk.ReadSettings(r.env.Expand("~/.m2/settings.xml")), "<url>")
	program := r.env.Program("mvn")
	if program == "" {
		return answer
	}
	libraries, _ := filepath.Glob(filepath.Join(program, "../../lib/maven-model-builder*.jar"))
	for _, library := range libraries {
		if archive, err := zip.OpenReader(library); err == nil {
			defaults, _ := fs.ReadFile(archive, "org/apache/maven/model/pom-4.0.0.xml")
			answer += linesWith(string(defaults), "<url>")
			_ = archive.Close()
		}
	}
	return answer
}
