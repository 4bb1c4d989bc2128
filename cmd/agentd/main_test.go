package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type outcome struct {
	status         int
	stdout, stderr string
}

func typing(p *rig.Project, input string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := p.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	_ = cmd.Run()
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func agentd(p *rig.Project, args ...string) outcome { return typing(p, "", args...) }

// events decodes the output of --json.
func (o outcome) events(t *testing.T) (all []rig.Object) {
	for line := range strings.Lines(o.stdout) {
		var event rig.Object
		rig.Must(t, json.Unmarshal([]byte(line), &event))
		all = append(all, event)
	}
	return all
}

var silence = Reply{Raw: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}

func fixScript() []Reply {
	return []Reply{Read("a.txt").Saying("Looking."), Edit("a.txt", "old", "new"), Bash("cat a.txt"), Read("nope"), Say("Fixed\x1b[2J it.")}
}

func TestTheTerminalSaysThatAnEditBrokeAFile(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(Write("a.go", "Here is the function.\n"), Say("Done."))
	printed := agentd(p, "run", "write it").stdout
	rig.Contains(t, printed, "+Here is the function.\n! a.go is now not valid Go: line 1")
	rig.Contains(t, agentd(p, "show").stdout, "! a.go is now not valid Go")
}

func TestWhatARunPrints(t *testing.T) {
	p := rig.NewProject(t)
	run := func(args ...string) outcome {
		p.Write("a.txt", "old\n")
		p.Model.Play(fixScript()...)
		return agentd(p, args...)
	}
	const transcript = "Looking.\n• Read a.txt\n• Edit a.txt\n    @@ -1 +1 @@\n    -old\n    +new\n• Run cat a.txt\n    new\n    exit status 0\n" +
		"• Read nope\n    not found: nope does not exist. Find the right path with list_directory or grep_files\n" +
		"Fixed\\x1b[2J it.\ncompleted in 5 steps; 1 file changed, no check seen to pass since (session "
	plain := run("run", "fix", "it")
	rig.Equal(t, []any{plain.status, plain.stdout[:len(transcript)], plain.stderr}, []any{0, transcript, ""})
	rig.Equal(t, agentd(p, "show"), outcome{0, "> fix it\n" + plain.stdout, ""})
	rig.Equal(t, run("run", "fix it", "--quiet"), outcome{0, "Fixed\\x1b[2J it.\n", ""})

	events := run("run", "--json", "-C", p.Dir, "fix it").events(t)
	last := events[len(events)-1]
	rig.Equal(t, last, rig.Object{
		"type": "result", "session": events[0]["session"], "stop": "completed", "detail": "", "text": "Fixed\x1b[2J it.", "steps": 5.0, "cost": 0.0,
		"usage": last["usage"], "first_token_seconds": last["first_token_seconds"],
		"discarded": rig.Object{"count": 0.0, "prompt_tokens": 0.0, "completion_tokens": 0.0, "cost": 0.0},
		"evidence":  rig.Object{"files": 1.0, "checks_passed": 0.0, "checks_failed": 0.0},
		"tasks":     rig.Object{"total": 0.0, "done": 0.0, "skipped": 0.0},
	})
	rig.Equal(t, last["usage"].(rig.Object)["completion_tokens"], 50.0)
	rig.Contains(t, agentd(p, "stats").stdout, "3 sessions, 15 steps", "read_file  6      3          3         50%", "completion tokens: 150")
	rig.Contains(t, agentd(p, "stats", "last", "--json").stdout, `"sessions":1,"steps":5`)
	stored := agentd(p, "show", "--json", last["session"].(string)).events(t)
	rig.Equal(t, stored[len(stored)-1], last)

	var sessions []struct{ ID, State string }
	rig.Must(t, json.Unmarshal([]byte(agentd(p, "sessions", "--json").stdout), &sessions))
	rig.Equal(t, []any{len(sessions), sessions[0].ID}, []any{3, last["session"]})
	rig.Contains(t, agentd(p, "sessions").stdout, sessions[2].ID, "completed  fix it")
	rig.Contains(t, agentd(p, "sessions", "-C", "..").stdout, "No sessions")

	rig.Equal(t, agentd(p, "undo", "--session", sessions[0].ID), outcome{0, "Undid \"fix it\".\n  restored a.txt\n", ""})
	rig.Equal(t, p.Read("a.txt"), "old\n")
	rig.Contains(t, agentd(p, "sessions").stdout, "completed")
}

func TestExitStatuses(t *testing.T) {
	refusal := Reply{Raw: func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Who are you", http.StatusUnauthorized) }}
	for _, c := range []struct {
		args   string
		reply  Reply
		status int
		says   string
	}{
		{"run x", refusal, 1, "Who are you"},
		{"run x --max-steps 1", Read("a"), 3, "limit of 1 step; no file changed, no check seen to pass. To go on: agentd run --resume "},
		{"run x --timeout 50ms", silence, 124, "timeout"},
		{"run", Reply{}, 2, "say what to do"},
		{"run x --approval yolo", Reply{}, 2, "approval: must be read-only"},
		{"run x --max-steps 0", Reply{}, 2, "more than 0"},
		{"run x --nonsense", Reply{}, 2, "agentd run --help"},
		{"run x -C nowhere", Reply{}, 2, "nowhere"},
		{"run --resume last", Reply{}, 2, "no session"},
		{"rnu", Reply{}, 2, "run"},
		{"trust", Reply{}, 2, "no .agentd.toml"},
		{"permissions --revoke 1", Reply{}, 2, "no permission 1"},
	} {
		p := rig.NewProject(t)
		p.Model.Play(c.reply)
		got := agentd(p, strings.Fields(c.args)...)
		rig.Equal(t, fmt.Sprint(c.args, got.status), fmt.Sprint(c.args, c.status))
		rig.Contains(t, got.stderr, c.says)
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	p := rig.NewProject(t)
	for _, command := range rootCommand().Commands() {
		rig.Contains(t, agentd(p, "--help").stdout, command.Short)
		rig.Contains(t, agentd(p, command.Name(), "--help").stdout, "Usage:\n  agentd "+command.Name())
	}
	rig.Contains(t, agentd(p, "version").stdout, "agentd "+release)
	rig.Equal(t, agentd(p, "lsp", "--stdio", "--clientProcessId=1"), outcome{})
}

func TestProcessesShareANewStore(t *testing.T) {
	p := rig.NewProject(t)
	var runs sync.WaitGroup
	for range 6 {
		runs.Go(func() { rig.Equal(t, agentd(p, "run", "--quiet", "x"), outcome{0, "done\n", ""}) })
	}
	runs.Wait()
	rig.Equal(t, strings.Count(agentd(p, "sessions").stdout, "completed"), 6)
}

func TestTheDemoNeedsNothingAndLeavesNothing(t *testing.T) {
	p := rig.NewProject(t)
	p.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + p.Dir}
	got := agentd(p, "demo")
	rig.Contains(t, got.stdout, "is scripted", "FAIL: total", "blocked: this call", "+\tsum=0", "PASS\n    exit status 0")
	rig.Contains(t, got.stderr, "no progress")
	left, _ := os.ReadDir(p.Dir)
	rig.Equal(t, []int{got.status, len(left)}, []int{0, 0})
}

func TestSetup(t *testing.T) {
	const key = "made-up-key-for-a-test"
	p := rig.NewProject(t)
	p.Env = append(p.Env, "MY_KEY="+key)
	rig.Must(t, os.Remove(p.Config))
	rig.Contains(t, agentd(p, "run", "x").stderr, "agentd setup")
	rig.Equal(t, agentd(p, "doctor").status, 1)
	rig.Contains(t, agentd(p, "setup").stderr, "--provider")

	p.Model.Play(Reply{Raw: http.NotFound})
	failed := agentd(p, "setup", "--base-url", p.URL, "--model", "wrong")
	rig.Equal(t, []any{failed.status, p.Has("../settings/config.toml")}, []any{1, false})
	rig.Lacks(t, agentd(p, "setup", "--provider", "vllm", "--base-url", p.URL, "--model", "m", "--api-key-env", key).stderr, key)

	rig.Equal(t, typing(p, "what?\nother\n"+p.URL+"\nnot a name\nMY_KEY\nscripted\n", "setup").status, 0)
	rig.Equal(t, p.Read("../settings/config.toml"), fmt.Sprintf("[model]\napi_key_env = \"MY_KEY\"\nbase_url = %q\nname = \"scripted\"\n", p.URL))
	rig.Equal(t, p.Model.Requests()[1].Header.Get("Authorization"), "Bearer "+key)
	rig.Contains(t, agentd(p, "doctor").stdout, "FAIL model     the model answered without calling a tool")
	p.Model.Play(Read("notes.txt"))
	doctor := agentd(p, "doctor")
	rig.Equal(t, doctor.status, 0)
	rig.Contains(t, doctor.stdout, "scripted at "+p.URL+" answers", "sandbox")
}

func TestTheLogIsFitForABugReport(t *testing.T) {
	const key = "made-up-key-for-a-test"
	p := rig.NewProject(t)
	p.Env = append(p.Env, "AGENTD_LOG="+p.Path("../log"), "AGENTD_API_KEY="+key)
	p.Write("a.txt", "private code")
	p.Model.Play(Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Busy, "+key, http.StatusServiceUnavailable)
	}}, Read("a.txt"))
	rig.Contains(t, agentd(p, "run", "private task").stderr, "trying again in 0:0")
	rig.Contains(t, p.Read("../log"), "msg=request", "msg=retry", "Busy", "tool=read_file", "stop=completed")
	rig.Lacks(t, p.Read("../log"), key, "private")
}

func TestSetupListsTheServersModels(t *testing.T) {
	p := rig.NewProject(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"small"},{"id":"large"}]}`)
	}))
	defer server.Close()
	rig.Must(t, os.Remove(p.Config))
	got := typing(p, "\n2\n", "setup", "--provider", "vllm", "--base-url", server.URL+"/v1", "--no-check")
	rig.Contains(t, got.stderr, "  1  large  free\n  2  small  free\n")
	rig.Contains(t, p.Read("../settings/config.toml"), `name = "small"`)
}
