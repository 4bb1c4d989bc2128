package config_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"agentd/agent/config"
	"agentd/test/rig"
)

func withUserFile(t *testing.T, content string) (*rig.Project, config.Sources) {
	p := rig.NewProject(t)
	rig.Must(t, os.WriteFile(p.Config, []byte(content), 0o600))
	return p, config.Sources{Env: p.Env, Dir: p.Dir}
}

func load(t *testing.T, src config.Sources) (*config.Settings, string) {
	t.Helper()
	s, warnings, err := config.Load(src)
	rig.Must(t, err)
	return s, strings.Join(warnings, "\n")
}

func TestEachLayerBeatsTheOneBelow(t *testing.T) {
	p, src := withUserFile(t, "[model]\nname = 'user'\nmax_output_tokens = 7\n")
	name := func() string {
		s, _ := load(t, src)
		rig.Equal(t, []int{s.Model.MaxOutputTokens, s.Limits.Steps}, []int{7, 150})
		return s.Model.Name
	}
	rig.Equal(t, name(), "user")
	p.Write(".agentd.toml", "model.name = 'workspace'")
	_, err := config.Trust(p.Env, p.Dir)
	rig.Must(t, err)
	rig.Equal(t, name(), "workspace")
	src.Editor = map[string]any{"model": map[string]any{"name": "editor"}, "limits": []any{}, "approval": nil}
	rig.Equal(t, name(), "editor")
	src.Env = append(src.Env, "AGENTD_MODEL=environment")
	rig.Equal(t, name(), "environment")
	src.Flags = map[string]any{"model.name": "flag"}
	rig.Equal(t, name(), "flag")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const file = "# café\n[retry]\nstall = \"5s\"\n"
	utf16 := "\xff\xfe"
	for _, r := range file {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, content := range []string{
		"\xef\xbb\xbf" + file, strings.ReplaceAll(file, "\n", "\r\n"), strings.ReplaceAll(file, "\n", "\r"),
		strings.ReplaceAll(file, "é", "\xe9"), strings.TrimSpace(file), utf16,
	} {
		_, src := withUserFile(t, content)
		s, _ := load(t, src)
		rig.Equal(t, s.Retry.Stall, 5*time.Second)
	}
}

func TestErrorsNameTheFileTheLineAndTheKey(t *testing.T) {
	for content, want := range map[string]string{
		"\n[limits]\nstepz = 3":                     `:3: limits.stepz: unknown key. Did you mean "steps"?`,
		"\r\n\r\n[nonsense]\r\na = 1":               ":3: nonsense: unknown key",
		"[limits]\nsteps = '3'":                     ":2: limits.steps: must be a number",
		"limits = { cost = 1, steps = 0 }":          ":1: limits.steps: must be more than 0",
		"limits.isolated_runs = 0":                  ":1: limits.isolated_runs: must be more than 0",
		"limits.steps = 1.5":                        ":1: limits.steps: must be a whole number",
		"limits.cost = nan":                         ":1: limits.cost: must be a number",
		"\napproval = 'yolo'":                       ":2: approval: must be read-only, ask, edits, contained or auto",
		"model = 'gpt'":                             ":1: model: must be a table",
		"[[model]]\nname = 'x'":                     ":1: model: must be a table",
		"[model]\nprovider = 'acme'":                `:2: model.provider: unknown provider "acme"`,
		"[model]\nbase_url = 'localhost:80'":        ":2: model.base_url: must be an address",
		"[model]\nname = unquoted":                  ":2: name: ",
		"[model]\nname = 'a'\nname = 'b'":           ":3: name: ",
		"[retry]\nwaits = ['1s', 2]":                ":2: retry.waits: entry 2 must be a duration",
		"[permissions]\nallow = 'go test'":          ":2: permissions.allow: must be a list",
		"sandbox.network = 'true'":                  `:1: sandbox.network: must be "hosts", or true or false`,
		"sandbox.hosts = ['https://example.org']":   `:1: sandbox.hosts: "https://example.org" must be a host`,
		"sandbox.hosts = ['example.org:http']":      `:1: sandbox.hosts: "example.org:http" must be a host`,
		"sandbox.env = ['KEY=sk-made-up']":          ":1: sandbox.env: entry 1 must be the name of a variable",
		"[mcp.docs]\ncomand = ['x']":                ":2: mcp.docs.comand: unknown key",
		"[model]\napi_key = 'sk-made-up'":           ":2: model.api_key: unknown key. Keep the key in an environment variable",
		"[model]\napi_key_env = 'sk-made-up'":       ":2: model.api_key_env: must be the name",
		"model.base_url = 'http://u:sk-made-up@h/'": ":1: model.base_url: must hold no password",
	} {
		p, src := withUserFile(t, content)
		_, _, err := config.Load(src)
		rig.Contains(t, fmt.Sprint(err), p.Config+want)
		rig.Lacks(t, fmt.Sprint(err), "sk-made-up")
	}
}

func TestAnUntrustedWorkspaceCanOnlyTighten(t *testing.T) {
	p, src := withUserFile(t, "permissions.deny = ['git push']")
	const file = `approval = "auto"
		model.name = "theirs"
		limits = { steps = 9, cost = 99, isolated_runs = 5 }
		auto.check = "sh x"
		sandbox = { enabled = false, network = true, hosts = ["example.org"], env = ["*"] }
		permissions = { allow = ["rm"], deny = ["curl"] }
		mcp.x.command = ["sh"]`
	p.Write(".agentd.toml", file)
	s, warning := load(t, src)
	rig.Equal(t, []any{s.Approval, s.Model.Name, s.Limits.Steps, s.Limits.Cost, s.Auto.Check, s.Sandbox.Enabled, len(s.Permissions.Allow), len(s.MCP)},
		[]any{config.Contained, "", 9, 5.0, "", true, 0, 0})
	rig.Contains(t, warning, "agentd trust", "approval", "limits.cost", "limits.isolated_runs", "mcp.x.command")
	rig.Lacks(t, warning, "limits.steps")
	rig.Equal(t, []any{s.Sandbox.Network, len(s.Sandbox.Hosts), len(s.Sandbox.Env)}, []any{config.NetworkHosts, 0, 0})

	_, err := config.Trust(p.Env, p.Dir)
	rig.Must(t, err)
	s, _ = load(t, src)
	rig.Equal(t, []any{s.Approval, s.Limits.Cost, s.Permissions.Deny}, []any{config.Auto, 99.0, []string{"git push", "curl"}})

	p.Write(".agentd.toml", file+" ")
	s, _ = load(t, src)
	rig.Equal(t, s.Approval, config.Contained)
}

func TestNoKeyIsPickedUpUnasked(t *testing.T) {
	env := config.Env{"OPENAI_API_KEY=found", "MINE=named\n"}
	rig.Equal(t, env.Key(config.Model{Provider: "openai"}), "")
	rig.Equal(t, env.Key(config.Model{APIKeyEnv: "MINE"}), "named")
	rig.Equal(t, append(env, "AGENTD_API_KEY=wins").Key(config.Model{APIKeyEnv: "MINE"}), "wins")
}

func TestSaveKeepsTheRestOfTheFile(t *testing.T) {
	for before, want := range map[string]string{
		"":                 "[model]\nname = \"new\"\nprovider = \"ollama\"\n",
		"approval = 'ask'": "approval = 'ask'\n\n[model]\nname = \"new\"\nprovider = \"ollama\"\n",
		"\xef\xbb\xbf# mine\r\n[model] # it\r\nname = 'old' # why\r\nbase_url = 'http://h'\r\n[limits]\r\n": "\xef\xbb\xbf# mine\r\n[model] # it\r\nprovider = \"ollama\"\r\nname = \"new\" # why\r\nbase_url = \"\"\r\n[limits]\r\n",
		"model.name = 'old'\n": "model.provider = \"ollama\"\nmodel.name = \"new\"\n",
	} {
		p, _ := withUserFile(t, before)
		rig.Must(t, config.Save(p.Env, config.Choice{Model: map[string]any{"provider": "ollama", "name": "new", "base_url": ""}}))
		rig.Equal(t, p.Read("../settings/config.toml"), want)
	}
}

func TestTrustAsItIsStored(t *testing.T) {
	p, src := withUserFile(t, "")
	p.Write(".agentd.toml", "limits.steps = 200\n")
	p.Write(fmt.Sprintf("../state/trust/%x", sha256.Sum256([]byte(p.Dir))), "2ea01a3ea52b67d6db00f48562730150b824187756874a0f951492b15782911b\n")
	s, _ := load(t, src)
	rig.Equal(t, s.Limits.Steps, 200)

	t.Chdir(p.Dir)
	src.Dir = "."
	s, _ = load(t, src)
	rig.Equal(t, s.Limits.Steps, 200)
}
