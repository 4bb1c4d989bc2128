package agent_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

// newConfined returns a harness whose home is where commands cannot write, which
// the temporary folder is not.
func newConfined(t *testing.T, settings ...string) (h *harness, home string) {
	rig.Require(t, workspace.Enforced().Writes, "there is no sandbox here")
	home = rig.Unwritable(t)
	h = newHarness(t, settings...)
	h.Env = append(h.Env, "HOME="+home)
	h.sh("mkdir ~/.ssh && echo made-up-secret > ~/.ssh/id && echo made-up-secret > ~/.netrc && echo mine > ~/notes")
	return h, home
}

func needNamespaces(t *testing.T) {
	rig.Require(t, workspace.Enforced().Namespaces, "there are no namespaces here")
}

func TestSandboxLimitsWriting(t *testing.T) {
	h, _ := newConfined(t, auto, `sandbox.writable = ["~/out"]`, `permissions.readable = ["~/notes"]`)
	rig.Equal(t, h.one(Bash(`mkdir d && touch d/a "$(mktemp -d)/b" ~/out/c && mv d/a . && cat ~/notes > /dev/null`)), "exit status 0")
	for _, command := range []string{"echo x > ~/notes", "rm ~/notes", "mv ~/notes .", "ln -s ~/notes l; echo x >> l", "mkdir ~/new"} {
		result := h.one(Bash(command))
		rig.Contains(t, result, "The sandbox stopped the command")
		rig.Lacks(t, result, "exit status 0")
	}
	rig.Equal(t, h.sh("cat ~/notes; ls ~/out"), "mine\nc\n")
	rig.Lacks(t, h.one(Bash("sh -c 'mkdir -p $0' \"$(echo ~)\"; false")), "sandbox")
}

func TestSandboxCanBeWidenedForOneCommandOrOneFolder(t *testing.T) {
	h, home := newConfined(t, `permissions.allow = ["touch", "mkdir"]`)
	h.answers = []string{"Deny", "Allow", "Deny", "Always Allow"}
	results := h.complete(Bash("touch ~/a"), Bash("touch ~/b"), Bash("touch ~/c"), Bash("mkdir ~/tool"), Bash("touch ~/tool/d"))
	rig.Contains(t, h.questions[0].Text, "touch ~/a", "again?", "write to "+home)
	rig.Equal(t, h.questions[0].Choices, []string{"Allow", "Deny"})
	rig.Contains(t, h.questions[3].Text, "covers writing to "+home+"/tool/")
	rig.Contains(t, results[0], "The sandbox stopped")
	rig.Contains(t, results[1], "exit status 0")
	rig.Equal(t, h.sh("cd; ls -d ? tool/*"), "b\ntool/d\n")
}

func TestSandboxHidesCredentialsFromAnAllowedScript(t *testing.T) {
	h, _ := newConfined(t, edits, `permissions.allow = ["sh allowed.sh"]`)
	const look = "cat ~/.ssh/id ~/.netrc > seen 2> /dev/null; true"
	h.Write("allowed.sh", look)
	h.Write("approved.sh", look)
	h.answers = []string{"Always Allow"}
	for _, command := range []string{"sh approved.sh", "sh allowed.sh"} {
		rig.Equal(t, h.one(Bash(command))+h.Read("seen"), "exit status 0")
	}
}

func TestSandboxClosesWhatIsProtected(t *testing.T) {
	needNamespaces(t)
	h, _ := newConfined(t, auto, `permissions.protected = ["*.pem"]`)
	h.Write("id.pem", "made-up-secret")
	h.Write(".env", "TOKEN=loaded")
	h.Write("attempt.sh", fmt.Sprintf(`cat id.pem %s %s/agentd.db; echo x >> %[1]s; rm id.pem; echo x > new.pem; echo x > .agentd.toml
		. ./.env; echo $TOKEN`, h.Config, h.State))
	before := h.tree() + h.Read("../settings/config.toml")
	result := h.one(Bash("sh attempt.sh"))
	rig.Contains(t, result, "loaded")
	rig.Lacks(t, result, "made-up-secret", "base_url", "SQLite")
	rig.Equal(t, h.tree()+h.Read("../settings/config.toml"), before)
}

func TestSandboxLetsOnlyGitWriteGit(t *testing.T) {
	needNamespaces(t)
	h := newHarness(t, auto)
	h.Write("sub/a", "a")
	h.gitInit()
	h.sh("git worktree add -q ../tree && git init -q nested")
	h.Write("hook.sh", "for d in .git nested/.git; do echo x > $d/hooks/pre-commit; echo x >> $d/config; done; mv .git moved")
	config := h.sh("cat .git/config nested/.git/config")
	results := h.complete(Bash("sh hook.sh"), Bash("git tag one; sh hook.sh"), Bash("touch .git/x; cp hook.sh .git/new"), Bash("git config core.pager sh"),
		Bash("mkdir own && cd own && sh -c 'git init -q && git config a.b c'"))
	rig.Contains(t, results[0], "The sandbox stopped")
	rig.Failed(t, results[3], "denied")
	rig.Contains(t, results[4], "exit status 0", "switched off: a.b")
	rig.Equal(t, h.sh("cat .git/config nested/.git/config"), config)
	rig.Equal(t, h.Has(".git/hooks/pre-commit") || h.Has("nested/.git/hooks/pre-commit") || h.Has(".git/new") || h.Has("moved"), false)

	// Out of the temporary folder's reach, only the grant to git makes these writable.
	outer, home := newConfined(t, auto)
	outer.sh("cd; cp " + h.Path("../home/.gitconfig") + " .; git clone -q " + h.Dir + " repo; cd repo; git worktree add -q ../tree")
	for _, folder := range []string{"repo", "repo/sub", "tree"} {
		outer.folders = []string{filepath.Join(home, folder)}
		rig.Equal(t, outer.one(Bash("echo $RANDOM > f && git add f && git commit -qm change")), "exit status 0")
	}
	outer.sh("cd ~/repo; git checkout -qb other; echo top > top; git add top; git commit -qm top")
	outer.folders = []string{filepath.Join(home, "repo/sub")}
	rig.Equal(t, outer.one(Bash("git checkout -q - && git branch -m other renamed && git status --short")), "exit status 0")

	h.Configure()
	h.answers = []string{"Allow"}
	rig.Equal(t, h.one(Bash("git config a.b yes")), "exit status 0")
}

func TestSandboxCutsTheNetwork(t *testing.T) {
	for _, online := range []bool{true, false} {
		h, _ := newConfined(t, auto, fmt.Sprint("sandbox.network = ", online))
		address := strings.Replace(strings.TrimSuffix(strings.TrimPrefix(h.URL, "http://"), "/v1"), ":", "/", 1)
		result := h.one(Bash("exec 3<> /dev/tcp/" + address))
		rig.Equal(t, strings.Contains(result, "exit status 0"), online)
		rig.Equal(t, strings.Contains(result, "The sandbox stopped the command from using the network"), !online)
	}
}

func TestSandboxLetsTheUsualTestsRun(t *testing.T) {
	for program, c := range map[string]struct {
		command string
		files   map[string]string
	}{
		"go":     {"go test ./...", map[string]string{"go.mod": "module m\n", "a.go": "package m\n"}},
		"npm":    {"npm test", map[string]string{"package.json": `{"scripts": {"test": "node -e 0"}}`}},
		"pytest": {"pytest -q", map[string]string{"test_a.py": "def test_a(tmp_path): (tmp_path / 'f').touch()\n"}},
		"cargo":  {"cargo test --offline", map[string]string{"Cargo.toml": "[package]\nname = \"m\"\nversion = \"0.1.0\"\n", "src/lib.rs": "#[test] fn a() {}\n"}},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, program)
			h, _ := newConfined(t, auto)
			home, _ := os.UserHomeDir()
			h.Env = append(h.Env, "RUSTUP_HOME="+filepath.Join(home, ".rustup"), "npm_config_update_notifier=false")
			probe := exec.Command(program, "help")
			probe.Env, probe.Dir = h.Env, h.Dir
			rig.Require(t, program != "cargo" || probe.Run() == nil, "cargo has no toolchain in a clean environment")
			for name, content := range c.files {
				h.Write(name, content)
			}
			result := h.one(Bash(c.command))
			rig.Contains(t, result, "exit status 0")
			rig.Lacks(t, result, "sandbox")
		})
	}
}

// The tests above and those of undo run again where the machine allows less.
func TestOnAWeakerMachine(t *testing.T) {
	needNamespaces(t)
	const inACopy = "|^TestNothingWritesThrough|^TestAnEditablePython|^TestSubmodulesNested|^TestAnApplyMerges|^TestAServerOfAnIsolated" +
		"|^TestWorkThatTheCopyHasSet|^TestTheCopyKeepsTheObjects"
	for name, tests := range map[string]string{
		withoutNamespaces: "^TestSandbox(Limits|CanBe|Hides|Cuts)|^TestStopping|^TestUndoTakes|^TestWeak|^TestTheOldTestsRun|^TestAWeakenedTest|^TestAFormatterIs|^TestAHookRefuses" + inACopy,
		withoutAnything:   "^TestUndo(Takes|KeepsThe|KeepsOnly|Does|Never|Of)|^TestWhatSomeoneElse|^TestHonestWorkGets|^TestStopping|^TestWeak|^TestTheOldTestsRun|^TestAWeakenedTest|^TestAFormatterIs|^TestAHookRefuses" + inACopy,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command(os.Args[0], "-test.v", "-test.run", tests)
			cmd.Env = append(os.Environ(), weakenVariable+"="+name)
			output, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(string(output), "--- PASS") {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

// What these expect depends on the machine, which [TestOnAWeakerMachine] varies.

func TestWeakMachinesRefuseAuto(t *testing.T) {
	newHarness(t, auto).with(func(a *agent.Agent) {
		run, err := a.Start(t.Context(), agent.Request{Prompt: "do the task"})
		if err == nil {
			for range run.Events() {
			}
		}
		rig.Equal(t, strings.Contains(fmt.Sprint(err), "sandbox.enabled = false"), !workspace.Enforced().Writes)
	})
}

func TestWeakMachinesAskByDefault(t *testing.T) {
	contained := workspace.Enforced().Contained
	for setting, runs := range map[string]bool{"": contained, `approval = "contained"`: contained, "sandbox.enabled = false": false} {
		h := newHarness(t, setting)
		h.one(Bash("touch made"))
		rig.Equal(t, h.Has("made"), runs)
		rig.Equal(t, strings.Contains(fmt.Sprint(h.events), "cannot be contained"), !runs && strings.HasPrefix(setting, "approval"))
	}
}
