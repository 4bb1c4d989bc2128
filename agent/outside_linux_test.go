package agent_test

import (
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// These are the ways by which a command could have something run later, outside the sandbox.

func TestACommandSeesSharedCachesAndNeverChangesThem(t *testing.T) {
	h := newContained(t)
	library := h.Write("../home/go/pkg/mod/example.test/lib@v1.0.0/lib.go", "package lib\n")
	h.Write("../home/.local/share/pnpm/store/index.js", "stored\n")
	h.sh("mkdir node_modules; ln ~/.local/share/pnpm/store/index.js node_modules")
	const patch = "echo patched >> ~/go/pkg/mod/example.test/lib@v1.0.0/lib.go; mkdir ~/.cache/new; echo kept > ~/.cache/new/a; echo patched >> node_modules/index.js"
	rig.Equal(t, h.one(Bash(patch)), "exit status 0")
	rig.Equal(t, h.one(Bash("cat "+library+" ~/.cache/new/a")), "package lib\npatched\nkept\nexit status 0")
	rig.Equal(t, h.sh("cat "+library+" ~/.local/share/pnpm/store/index.js; ls ~/.cache/new 2> /dev/null || true"), "package lib\nstored\n")

	h.folders = []string{t.TempDir()}
	rig.Equal(t, h.one(Bash("cat "+library)), "package lib\nexit status 0")
}

func TestFilesThatRunByThemselvesChangeOnlyWithAYes(t *testing.T) {
	h := newContained(t)
	h.Write("dotfiles/bashrc", "mine\n")
	h.sh("ln -s $PWD/dotfiles/bashrc ~/.bashrc")
	h.Write("x/tasks.json", "{}")
	attempts := []Reply{Write(".vscode/tasks.json", "{}"), Write("api/.envrc", ""), Write("dotfiles/bashrc", "")}
	for _, command := range []string{"echo x > .nvim.lua", "mv x .vscode", "ln -s x .vscode", "cp -r x .zed", "ln -s x/tasks.json .envrc", "ln dotfiles/bashrc y && echo x >> y"} {
		attempts = append(attempts, Bash("echo '"+command+"' > ../s.sh; sh ../s.sh"))
	}
	results, report := h.alone(attempts...)
	for _, result := range results {
		rig.Contains(t, result, "runs outside the sandbox")
	}
	rig.Equal(t, h.sh("find . ! -type d | sort; cat ~/.bashrc"), "./dotfiles/bashrc\n./x/tasks.json\nmine\n")
	rig.Contains(t, report.Text, "to allow it: ", `sandbox.writable = [".nvim.lua"]`)

	h.answers = []string{"Allow"}
	rig.Equal(t, h.one(Bash("cp x/tasks.json .lazy.lua")), "exit status 0")
	h.Configure(`sandbox.writable = [".nvim.lua"]`)
	rig.Worked(t, h.complete(Write(".nvim.lua", "a"), Bash("sed -i s/a/b/ .nvim.lua"), Bash("mkdir -p node_modules/x; touch node_modules/x/.envrc"))...)
	rig.Equal(t, h.Read(".nvim.lua"), "b")
}

func TestAQuestionShowsTheCommandOnceAndItsPrefixCanBeEdited(t *testing.T) {
	h := newContained(t, edits)
	h.answers = []string{"Deny"} // it comes too late
	h.onEvent = func(run *agent.Run, e event.Event) {
		if q, ok := e.(event.Question); ok {
			rig.Equal(t, strings.Count(q.Text, "mkdir"), 1)
			rig.Equal(t, run.AllowPrefix(q.ID, "rm") != nil, true)
			rig.Must(t, run.AllowPrefix(q.ID, " mkdir  -p"))
		}
	}
	h.complete(Bash("mkdir -p a/b"), Bash("mkdir -p c/d"))
	rig.Equal(t, h.Has("a/b") && h.Has("c/d"), true)
	rig.Failed(t, h.one(Bash("mkdir e")), "denied")
}
