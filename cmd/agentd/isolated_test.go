package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// isolatedEdit has an isolated run change a.txt, and returns what it has printed.
func isolatedEdit(p *rig.Project, content string) outcome {
	p.Model.Play(Edit("a.txt", "old", content), Say("Edited."))
	return agentd(p, "run", "--isolated", "edit it")
}

type listed struct {
	ID, Copy string
	Run      *present.Summary
}

func listSessions(t *testing.T, p *rig.Project) (sessions []listed) {
	t.Helper()
	rig.Must(t, json.Unmarshal([]byte(agentd(p, "sessions", "--json").stdout), &sessions))
	return sessions
}

func TestAnIsolatedRunIsShownAppliedAndDiscarded(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	rig.Contains(t, isolatedEdit(p, "new\x1b[2J").stdout, "\nIn a copy, not applied. Next: agentd apply, agentd diff, agentd discard\n")
	first := listSessions(t, p)[0]
	rig.Equal(t, []string{first.Copy, first.Run.State, p.Read("a.txt")}, []string{"unapplied", "idle", "old\n"})

	p.Write("../patched/a.txt", "old\n")
	patch := exec.Command(rig.Need(t, "git"), "apply", "-p0")
	patch.Dir, patch.Env, patch.Stdin = p.Path("../patched"), p.Env, strings.NewReader(agentd(p, "diff").stdout)
	rig.Must(t, patch.Run())
	rig.Equal(t, p.Read("../patched/a.txt"), "new\x1b[2J\n")

	second := isolatedEdit(p, "other")
	rig.Contains(t, second.stdout, "each with --session "+listSessions(t, p)[0].ID)
	rig.Contains(t, agentd(p, "discard").stdout, "Discarded the copy")
	rig.Equal(t, agentd(p, "__complete", "apply", "--session", "").stdout, first.ID+"\tedit it\n:36\n")
	rig.Contains(t, agentd(p, "sessions").stdout, "COPY", "unapplied", "discarded")

	rig.Contains(t, agentd(p, "sessions", "prune", "--keep", "0").stdout, "has not been applied", "sessions delete "+first.ID, "Deleted 1 session.")
	rig.Equal(t, []any{agentd(p, "apply", "--session", first.ID).status, p.Read("a.txt")}, []any{0, "new\x1b[2J\n"})
	again := agentd(p, "apply")
	rig.Equal(t, again.status, 0)
	rig.Contains(t, again.stdout, "nothing to apply")
	rig.Contains(t, agentd(p, "sessions", "prune", "--keep", "0").stdout, "Deleted 1 session.")
}

func TestAConflictFailsAndOffersWaysOut(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	isolatedEdit(p, "the agent's")
	p.Write("a.txt", "mine\n")
	refused := agentd(p, "apply")
	rig.Equal(t, []any{refused.status, p.Read("a.txt")}, []any{1, "mine\n"})
	rig.Contains(t, refused.stdout, "a.txt", "Resolve with agent: agentd apply --resolve", "--markers")
	rig.Contains(t, agentd(p, "sessions", "prune", "--keep", "0").stdout, "Deleted 0 sessions.")

	rig.Equal(t, agentd(p, "apply", "--markers").status, 1)
	rig.Contains(t, p.Read("a.txt"), "<<<<<<<", "mine\n", "the agent's\n")
	agentd(p, "undo")

	p.Model.Play(Bash("echo both > a.txt"), Say("Settled."))
	rig.Contains(t, agentd(p, "apply", "--resolve").stdout, "Settled.", "Next: agentd apply")
	rig.Contains(t, agentd(p, "sessions", "delete", "last").stdout, "Deleted 1 session.")
	rig.Equal(t, p.Read("a.txt"), "mine\n")
}

func TestSessionsShowsARunThatIsGoing(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure("model.input_price = 100", "model.output_price = 100", "limits.cost = 1000")
	var table outcome
	p.Model.Play(Bash("true"), Say("Done.").After(func() { table = agentd(p, "sessions") }))
	rig.Equal(t, agentd(p, "run", "look").status, 0)
	rig.Contains(t, table.stdout, "COST", "running  $")
	rig.Lacks(t, table.stdout, "COPY", "QUESTION")
}

func TestAttemptsPrintTheWinnerAlone(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(`auto.check = "grep -qx 42 answer.txt"`)
	run := func(flags ...string) outcome {
		refusal := Reply{Raw: func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "No such model", http.StatusNotFound) }}
		p.Model.Play(refusal, MakePlan("Answer"), Write("answer.txt", "42\n"), Mark(1, "done"), Say("It is 42."))
		return agentd(p, append([]string{"run", "--models", "small,large", "--in-turn", "answer"}, flags...)...)
	}
	plain := run()
	rig.Equal(t, plain.status, 0)
	rig.Contains(t, plain.stdout, "Attempt 1 of 2 has started with small", "Attempt 1 of 2 has ended", "Attempt 2 of 2 has ended: completed", "\nIt is 42.\n", "Next: agentd apply")
	rig.Lacks(t, plain.stdout, "+42")

	asJSON := run("--json")
	events := asJSON.events(t)
	first, last := events[0], events[len(events)-1]
	rig.Equal(t, []any{asJSON.status, first["model"], last["stop"], last["session"]}, []any{0, "large", "completed", first["session"]})
	rig.Equal(t, strings.Count(asJSON.stdout, `"type":"result"`), 1)
	rig.Equal(t, []any{agentd(p, "apply").status, p.Read("answer.txt")}, []any{0, "42\n"})
}

func TestATimeoutOrASignalStopsAllAttempts(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(`auto.check = "false"`)
	p.Model.Play(silence, silence)
	run := p.Command("run", "--attempts", "2", "answer")
	rig.Must(t, run.Start())
	rig.Await(t, "both attempts", func() bool { return len(p.Model.Requests()) == 2 })
	rig.Must(t, run.Process.Signal(os.Interrupt))
	_ = run.Wait()
	rig.Equal(t, run.ProcessState.ExitCode(), 130)

	p.Model.Play(silence, silence)
	timedOut := agentd(p, "run", "--attempts", "2", "--in-turn", "--timeout", "50ms", "answer")
	rig.Equal(t, timedOut.status, 124)
	rig.Lacks(t, timedOut.stdout, "Attempt 2 of 2")
}

func TestFlagsThatMakeNoSenseWithCopies(t *testing.T) {
	p := rig.NewProject(t)
	for args, says := range map[string]string{
		"run x --attempts 2":              "auto.check",
		"run x --attempts 0":              "more than 0",
		"run x --in-turn":                 "--attempts or --models",
		"run x --models a,,b":             "needs names",
		"run x --models a,b --model c":    "do not go together",
		"run x --models a,b --attempts 1": "fewer attempts",
		"run x --attempts 2 --plan":       "--plan",
		"run --attempts 2 --resume last":  "--resume",
		"run --attempts 2":                "say what to attempt",
		"apply":                           "has a copy",
		"apply --branch=":                 "needs a name",
		"apply --markers --resolve":       "Choose one",
		"discard":                         "has a copy",
		"diff":                            "no session",
	} {
		got := agentd(p, strings.Fields(args)...)
		rig.Equal(t, fmt.Sprint(args, got.status), fmt.Sprint(args, 2))
		rig.Contains(t, got.stderr, says)
	}
	rig.Equal(t, len(p.Model.Requests()), 0)
}
