package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agentd/internal/scripted"
)

const (
	codexVersion    = "0.177.3"
	opencodeVersion = "1.19.5"
	task            = "Do the task."
	madeUpKey       = "made-up-key-of-the-bench"
)

// A contestant is an agent, and how to drive it. Its settings are its defaults, except
// that it asks nobody, starts no login shell, and wants nothing from a network that is
// not there.
type contestant struct {
	name    string
	program string
	npm     string // the package that brings a peer's program
	prefix  string // where that is installed

	versionArg string
	args       []string
	env        []string          // in which $URL stands for the model's
	home       map[string]string // its settings files, likewise
	sandbox    bool              // it has one, which then must hold

	wire    wire
	read    func(path string) scripted.Reply
	command func(line string) scripted.Reply

	billed billedSetup
}

// A billedSetup is how a contestant does the billed task. There it takes the scripted model for
// the real one, so that it sends the prompt and the tools that its users pay for.
type billedSetup struct {
	args  []string
	env   []string
	tools func(workspace string) toolset
}

// choose returns the contestants of a list with commas.
func choose(names string, o options) ([]contestant, error) {
	all := []contestant{agentd(o.agentd), codex(o.cache), opencode(o.cache)}
	chosen := strings.Split(names, ",")
	for _, name := range chosen {
		if !slices.ContainsFunc(all, func(c contestant) bool { return c.name == name }) {
			return nil, fmt.Errorf("no contestant is called %q: choose from agentd, codex and opencode", name)
		}
	}
	return slices.DeleteFunc(all, func(c contestant) bool { return !slices.Contains(chosen, c.name) }), nil
}

func agentd(program string) contestant {
	return contestant{
		name: "agentd", program: program, versionArg: "version",
		args: []string{"run", task},
		home: map[string]string{".config/agentd/config.toml": `approval = "auto"
[model]
name = "scripted"
base_url = "$URL"
input_price = 0
output_price = 0
`},
		sandbox: true, wire: chatCompletions, read: scripted.Read, command: scripted.Bash,
		billed: billedSetup{
			args:  []string{"run", taskPrompt},
			env:   []string{"AGENTD_PROVIDER=openai", "AGENTD_MODEL=" + billedModel, "OPENAI_API_KEY=" + madeUpKey},
			tools: func(string) toolset { return agentdTools{} },
		},
	}
}

// codex has no tool that reads a file: its models use the shell.
func codex(cache string) contestant {
	command := func(line string) scripted.Reply { return scripted.Call("exec_command", "cmd", line) }
	prefix := filepath.Join(cache, "codex-"+codexVersion)
	node, rust := architecture()
	return contestant{
		name: "codex", npm: "@openai/codex@" + codexVersion, prefix: prefix, versionArg: "--version",
		program: filepath.Join(prefix, "node_modules/@openai/codex-linux-"+node, "vendor", rust+"-unknown-linux-musl/bin/codex"),
		args:    []string{"exec", task},
		home: map[string]string{".codex/config.toml": `model = "scripted"
model_provider = "bench"
approval_policy = "never"
sandbox_mode = "workspace-write"
sandbox_workspace_write.network_access = true # as in agentd's sandbox
allow_login_shell = false
features.shell_snapshot = false # it would start a login shell
check_for_update_on_startup = false
analytics.enabled = false
features.apps = false
features.plugins = false
[model_providers.bench]
name = "bench"
base_url = "$URL"
wire_api = "responses"
`},
		sandbox: true, wire: responses, command: command,
		read: func(path string) scripted.Reply { return command("cat " + path) },
		billed: billedSetup{
			args:  []string{"exec", "--model", billedModel, taskPrompt},
			tools: func(string) toolset { return codexTools{} },
		},
	}
}

// opencode is given a title, or it would ask the model for one.
func opencode(cache string) contestant {
	prefix := filepath.Join(cache, "opencode-"+opencodeVersion)
	node, _ := architecture()
	return contestant{
		name: "opencode", npm: "opencode-ai@" + opencodeVersion, prefix: prefix, versionArg: "--version",
		program: filepath.Join(prefix, "node_modules/opencode-linux-"+node, "bin/opencode"),
		args:    []string{"run", "--pure", "--title", "bench", task},
		env: []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
		},
		home: map[string]string{
			".config/opencode/opencode.json": `{"model": "bench/scripted", "permission": {"external_directory": "allow"},
	"provider": {"bench": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "$URL"}, "models": {"scripted": {}}}}}`,
			// Without these two, it would try at every start to install its kit for plugins.
			".config/opencode/node_modules/.keep": "",
			".config/opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`,
		},
		wire:    chatCompletions,
		read:    func(path string) scripted.Reply { return scripted.Call("read", "filePath", path) },
		command: scripted.Bash,
		billed: billedSetup{
			args: []string{"run", "--pure", "--title", "bench", "--model", "openai/" + billedModel, taskPrompt},
			env: []string{`OPENCODE_CONFIG_CONTENT={"provider": {"openai": {
	"options": {"baseURL": "$URL", "apiKey": "` + madeUpKey + `"}, "models": {"` + billedModel + `": {}}}}}`},
			tools: func(workspace string) toolset { return opencodeTools{workspace} },
		},
	}
}

// architecture returns this machine's, as Node and Rust call it.
func architecture() (node, rust string) {
	if runtime.GOARCH == "arm64" {
		return "arm64", "aarch64"
	}
	return "x64", "x86_64"
}

// install fetches a peer, unless the cache has it. None of its code runs.
func (c contestant) install(ctx context.Context) error {
	_, err := os.Stat(c.program)
	if err == nil || c.npm == "" {
		return err
	}
	fmt.Fprintf(os.Stderr, "installing %s in %s\n", c.npm, c.prefix)
	partial := c.prefix + ".partial" // so that half a program is never taken for a whole one
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", partial, "--ignore-scripts", "--no-save", "--no-audit", "--no-fund", c.npm)
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if _, err := output(npm); err != nil {
		return err
	}
	if err := os.RemoveAll(c.prefix); err != nil {
		return err
	}
	return os.Rename(partial, c.prefix)
}
