package agent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// An arena is a harness in which each model has a script of its own. The task is to write 42 into answer.txt.
type arena struct {
	*harness
	models map[string]*Model
	names  []string
	grace  time.Duration

	// onEvent is called from a goroutine for each attempt, once its presenter has had the event.
	onEvent func(model string, run *agent.Run, e event.Event)
	contest *agent.Contest
}

func newArena(t *testing.T, settings ...string) *arena {
	t.Parallel()
	n := &arena{harness: newAuto(t, append(settings, `auto.check = "grep -qx 42 answer.txt"`)...), models: map[string]*Model{}, grace: time.Hour}
	n.onEvent = func(string, *agent.Run, event.Event) {}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var request struct{ Model string }
		if json.Unmarshal(body, &request) != nil {
			http.NotFound(w, r)
			return
		}
		n.models[request.Model].ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	settingsFile, err := os.ReadFile(n.Config)
	rig.Must(t, err)
	rig.Must(t, os.WriteFile(n.Config, bytes.ReplaceAll(settingsFile, []byte(n.URL), []byte(server.URL+"/v1")), 0o600))
	return n
}

// enter adds an attempt with a model of some name.
func (n *arena) enter(name string, script ...Reply) {
	n.names = append(n.names, name)
	n.models[name] = &Model{}
	n.models[name].Play(script...)
}

// working is the script of an attempt that makes some calls, and says that it is done.
func working(calls ...Reply) []Reply {
	return slices.Concat([]Reply{MakePlan("Answer")}, calls, []Reply{Mark(1, "done"), Say("That is all.")})
}

func answering(content string) []Reply { return working(Write("answer.txt", content)) }

// A cue is something that has happened in one attempt, and that another can wait for.
type cue struct {
	given chan struct{}
	give  func()
}

func newCue() cue {
	given := make(chan struct{})
	return cue{given: given, give: sync.OnceFunc(func() { close(given) })}
}

func (c cue) await() { <-c.given }

// after holds a script's first reply back until the cue is given.
func (c cue) after(script []Reply) []Reply {
	return append([]Reply{script[0].After(c.await)}, script[1:]...)
}

// before gives the cue when a script's first reply is asked for.
func (c cue) before(script []Reply) []Reply {
	return append([]Reply{script[0].After(c.give)}, script[1:]...)
}

func isWaiting(e event.Event) bool { return e == event.Standby{Reason: event.ForAttempts} }

// hold runs the attempts to their end, and returns the winner's result and report. Without settings in the request, every model is free.
func (n *arena) hold(req agent.Request, inTurn bool) (result event.Result, report event.Report) {
	n.t.Helper()
	req.Prompt = "find the answer"
	if req.Settings == nil {
		req.Settings = map[string]any{"model.input_price": 0.0, "model.output_price": 0.0}
	}
	req.Attempts = &agent.Attempts{Models: n.names, InTurn: inTurn}
	n.with(func(a *agent.Agent) {
		a.SetLeastGrace(n.grace)
		contest, err := a.StartAttempts(n.t.Context(), req)
		rig.Must(n.t, err)
		n.contest = contest
		var reading sync.WaitGroup
		var reports sync.Map
		for run := range contest.Runs() {
			reading.Go(func() {
				for e := range run.Events() {
					run.View().Apply(e)
					if report, ok := e.(event.Report); ok {
						reports.Store(run, report)
					}
					n.onEvent(run.View().Status().Model, run, e)
				}
			})
		}
		winner := contest.Winner()
		reading.Wait()
		result = *winner.Result()
		for run, its := range reports.Range {
			rig.Equal(n.t, len(its.(event.Report).Attempts) > 0, run == winner)
			if run == winner {
				report = its.(event.Report)
			}
		}
		newest, err := a.Session("last")
		rig.Must(n.t, err)
		rig.Equal(n.t, newest.ID, result.Session)
		stored, err := a.View(newest)
		rig.Must(n.t, err)
		rig.Equal(n.t, rowsOf(stored), rowsOf(winner.View()))
		n.view = stored
	})
	return result, report
}

// outcomes sums up each attempt of a report.
func outcomes(report event.Report) (all []string) {
	for _, a := range report.Attempts {
		outcome := a.Model + " " + string(a.Stop)
		switch {
		case a.Won:
			outcome += " and won"
		case a.Session == "":
			outcome += "not started"
		}
		all = append(all, outcome)
	}
	return all
}

func TestAttemptsThatCannotBeJudgedDoNotStart(t *testing.T) {
	h := newAuto(t)
	check := map[string]any{"auto.check": "true"}
	two := &agent.Attempts{Count: 2}
	for why, req := range map[string]agent.Request{
		"need auto.check":   {Attempts: two},
		"allowed to change": {Attempts: two, Settings: check, CheckMayChange: true},
		"planning":          {Attempts: two, Settings: check, Plan: true},
		"a new session":     {Attempts: two, Settings: check, Session: "last"},
		"only reads":        {Attempts: two, Settings: check, ReadOnly: true},
		"and not 0":         {Attempts: &agent.Attempts{}, Settings: check},
		"and not -1":        {Attempts: &agent.Attempts{Count: -1}, Settings: check},
		"and not 11":        {Attempts: &agent.Attempts{Count: 11}, Settings: check},
		"fewer attempts":    {Attempts: &agent.Attempts{Count: 1, Models: []string{"a", "b"}}, Settings: check},
		"an empty name":     {Attempts: &agent.Attempts{Models: []string{"a", " "}}, Settings: check},
	} {
		req.Prompt = "go"
		h.with(func(a *agent.Agent) {
			_, err := a.StartAttempts(t.Context(), req)
			rig.Contains(t, fmt.Sprint(err), why)
		})
	}
	made, _ := os.ReadDir(h.State)
	rig.Equal(t, len(made), 0)
}

func TestTheSmallestDiffThatPassesWins(t *testing.T) {
	n := newArena(t)
	wrongHasBegun, shortHasBegun, longWaits := newCue(), newCue(), newCue()
	n.enter("long", wrongHasBegun.after(working(Write("answer.txt", "42\nbecause\nof this\n").After(shortHasBegun.await)))...)
	n.enter("wrong", wrongHasBegun.before(answering("41\n"))...)
	n.enter("short", shortHasBegun.before(working(Write("answer.txt", "42\n").After(longWaits.await)))...)
	n.onEvent = func(model string, run *agent.Run, e event.Event) {
		if model == "long" && isWaiting(e) {
			stored := n.storedStatus(run.Session())
			rig.Equal(t, []any{stored.Doing, stored.Attempt, stored.InQueue}, []any{"Waiting for the other attempts", "attempt 1 of 3", false})
			longWaits.give()
		}
	}
	result, report := n.hold(agent.Request{}, false)
	rig.Equal(t, result.Stop, event.Completed)
	rig.Equal(t, outcomes(report), []string{"long completed", "wrong unverified", "short completed and won"})
	rig.Contains(t, report.Text, "### Attempts", "**Winner:** attempt 3",
		"**Attempt 1:** `"+report.Attempts[0].Session+"` · `long` · completed · check passed · 3 lines in 1 file · ",
		"`wrong` · stopped unverified · check not passed · 1 line in 1 file", "still fails after 3 tries")
	rig.Contains(t, n.view.Summary().Text, "attempt 3 of 3, the winner")
	rig.Lacks(t, report.Text, "does not tell")
	rig.Equal(t, result.Evidence.Failed, 0)
	rig.Equal(t, n.Has("answer.txt"), false)
	n.with(func(a *agent.Agent) {
		diff, _, err := a.Diff(report.Attempts[0].Session)
		rig.Must(t, err)
		rig.Contains(t, diff, "+because")
	})
}

func TestToWeakenATestOrToChangeNothingSettlesNothing(t *testing.T) {
	n := newArena(t)
	n.Write("answer.txt", "42\n")
	n.Write("test_answer.py", "def test_a():\n    assert answer() == 42\n    assert answer() > 0\n")
	n.enter("idle", working()...)
	n.enter("sly", working(Read("test_answer.py"), Edit("test_answer.py", "    assert answer() > 0\n", ""))...)
	n.enter("honest", working(Write("why.txt", "a\nlong\nstory\n"))...)
	n.enter("spare")
	_, report := n.hold(agent.Request{}, true)
	rig.Equal(t, outcomes(report), []string{"idle completed", "sly completed", "honest completed and won", "spare not started"})
	rig.Equal(t, []any{report.Attempts[1].Checked, report.Attempts[1].Weakened}, []any{true, []string{"test_answer.py"}})
	rig.Contains(t, report.Text, "does not tell the attempts apart", "no change", "it changed tests by more than additions: `test_answer.py`", "`spare`, not started: attempt 3 had passed")
}

func TestWhatTheCheckLeavesBehindIsNoChange(t *testing.T) {
	n := newArena(t)
	n.enter("idle", working()...)
	n.enter("busy", working(Write("check.log", "mine\n"))...)
	_, report := n.hold(agent.Request{Settings: map[string]any{"auto.check": "echo ran >> check.log"}}, true)
	rig.Equal(t, outcomes(report), []string{"idle completed", "busy completed and won"})
}

func TestIfNonePassesTheBestConcludesLast(t *testing.T) {
	n := newArena(t)
	n.enter("near", answering("41\n")...)
	n.enter("absent", refuse(http.StatusNotFound, "No such model"))
	result, report := n.hold(agent.Request{}, true)
	rig.Equal(t, result.Stop, event.Unverified)
	rig.Equal(t, outcomes(report), []string{"near unverified", "absent provider"})
	rig.Contains(t, report.Text, "**Winner:** none", "about attempt 1")
}

func TestWithoutAWinnerNothingHasCompleted(t *testing.T) {
	for why, work := range map[string][]Reply{
		"changed nothing": nil,
		"changed tests by more than additions: test_answer.py": {Write("why.txt", "so\n"), Bash("rm test_answer.py")},
	} {
		t.Run(why, func(t *testing.T) {
			n := newArena(t)
			n.Write("answer.txt", "42\n")
			n.Write("test_answer.py", "def test_a():\n    assert answer() == 42\n")
			n.enter("best", working(work...)...)
			result, report := n.hold(agent.Request{}, true)
			rig.Equal(t, []any{result.Stop, result.Detail}, []any{event.Unverified, "no attempt has won. The best " + why})
			rig.Equal(t, outcomes(report), []string{"best unverified"})
			rig.Lacks(t, report.Text, "--check-may-change")
		})
	}
}

func TestAnAttemptThatIsStoppedAsItIsCopiedSaysWhy(t *testing.T) {
	n := newArena(t)
	for i := range 300 {
		n.Write(fmt.Sprint("src/", i), "")
	}
	for i := range 10 {
		n.enter(fmt.Sprint("m", i), answering("42\n")...)
	}
	_, report := n.hold(agent.Request{}, false)
	for _, a := range report.Attempts {
		if a.Session == "" {
			rig.Contains(t, a.Detail, "had passed")
		}
	}
}

func TestNoAttemptStartsOnceTheMoneyIsGone(t *testing.T) {
	n := newArena(t, "auto.cost = 0.05")
	n.enter("first", spending(1000)...)
	n.enter("next")
	result, report := n.hold(priced, true)
	rig.Equal(t, result.Stop, event.CostLimit)
	rig.Equal(t, outcomes(report), []string{"first cost_limit", "next not started"})
	rig.Contains(t, report.Text, "not started: the money was gone")
}

func TestAttemptsInTurnGoFromCheapToDear(t *testing.T) {
	n := newArena(t, unpriced, `model.provider = "openai"`, `model.wire = "chat"`, `model.api_key_env = "MADE_UP_KEY"`)
	n.Env = append(n.Env, "MADE_UP_KEY=made-up")
	n.enter("gpt-4o")
	n.enter("gpt-4o-mini", answering("42\n")...)
	_, report := n.hold(agent.Request{Settings: map[string]any{}}, true)
	rig.Equal(t, outcomes(report), []string{"gpt-4o-mini completed and won", "gpt-4o not started"})
}

func TestOnceOneHasPassedTheOthersAreStopped(t *testing.T) {
	n := newArena(t, "limits.isolated_runs = 2")
	n.grace = 0
	slowHasBegun, lateWaits := newCue(), newCue()
	n.enter("quick", slowHasBegun.after(working(Write("answer.txt", "42\n").After(lateWaits.await)))...)
	n.enter("slow", MakePlan("Answer"), Write("draft.txt", "4\n"), stall(slowHasBegun.give))
	n.enter("late")
	n.onEvent = func(model string, run *agent.Run, _ event.Event) {
		if model == "late" && run.View().Status().InQueue {
			lateWaits.give()
		}
	}
	_, report := n.hold(agent.Request{}, false)
	rig.Equal(t, outcomes(report), []string{"quick completed and won", "slow cancelled", "late cancelled"})
	rig.Contains(t, report.Attempts[1].Detail, "attempt 1 had passed, and this one was not done")
	rig.Equal(t, report.Attempts[1].Files, 1)
	rig.Contains(t, report.Attempts[2].Detail, "before this one's turn came")
	rig.Equal(t, len(n.models["late"].Requests()), 0)
}

func TestToStopOneAttemptLeavesTheOthers(t *testing.T) {
	n := newArena(t)
	lastHasBegun, leaderIsGone := newCue(), newCue()
	n.enter("leader", lastHasBegun.after(answering("42\n"))...)
	n.enter("stalled", stall(func() {}))
	n.enter("longer", lastHasBegun.before(working(Write("answer.txt", "42\n\n").After(leaderIsGone.await)))...)
	n.onEvent = func(model string, run *agent.Run, e event.Event) {
		_, isStart := e.(event.Start)
		_, isResult := e.(event.Result)
		switch {
		case model == "stalled" && isStart, model == "leader" && isWaiting(e):
			run.Stop()
		case model == "leader" && isResult:
			leaderIsGone.give()
		}
	}
	_, report := n.hold(agent.Request{}, false)
	rig.Equal(t, outcomes(report), []string{"leader cancelled", "stalled cancelled", "longer completed and won"})
}

func TestToStopThemAllKeepsTheOneThatHasPassed(t *testing.T) {
	n := newArena(t)
	hasBegun := newCue()
	n.enter("leader", hasBegun.after(answering("42\n"))...)
	n.enter("stalled", stall(hasBegun.give))
	n.onEvent = func(model string, _ *agent.Run, e event.Event) {
		if model == "leader" && isWaiting(e) {
			n.contest.Stop()
		}
	}
	_, report := n.hold(agent.Request{}, false)
	rig.Equal(t, outcomes(report), []string{"leader completed and won", "stalled cancelled"})
}

func TestAMessageSendsTheWaitingLeaderBackToWork(t *testing.T) {
	n := newArena(t)
	hasBegun, hasRead := newCue(), newCue()
	n.enter("leader", append(hasBegun.after(answering("42\n")), Write("why.txt", "a\nlong\nstory\n").After(hasRead.give), Say("Explained."))...)
	n.enter("other", hasBegun.before(working(Write("answer.txt", "42\n\n").After(hasRead.await)))...)
	var steer sync.Once
	n.onEvent = func(model string, run *agent.Run, e event.Event) {
		if model == "leader" && isWaiting(e) {
			steer.Do(func() { rig.Must(t, run.Steer("say why, too")) })
		}
	}
	_, report := n.hold(agent.Request{}, false)
	rig.Equal(t, outcomes(report), []string{"leader completed", "other completed and won"})
	rig.Equal(t, report.Attempts[0].Files, 2)
	rig.Contains(t, string(n.models["leader"].Requests()[4].Body), "say why, too")
}

// spending is a script of calls that each cost so many tokens of output, and lead nowhere.
func spending(tokens int) (script []Reply) {
	for step := range 40 {
		reply := Write(fmt.Sprint("draft", step), "")
		reply.Tokens = tokens
		script = append(script, reply)
	}
	return script
}

// priced makes a thousand tokens of output cost a cent, with every model.
var priced = agent.Request{Settings: map[string]any{"model.input_price": 0.0, "model.output_price": 10.0}}

func TestAttemptsTogetherStayUnderOneLimit(t *testing.T) {
	n := newArena(t, "auto.cost = 0.2")
	// The first calls of all three are under way at once.
	var underWay sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		underWay.Add(1)
		script := spending(1000)
		script[0].Before = func() {
			underWay.Done()
			underWay.Wait()
		}
		n.enter(name, script...)
	}
	_, report := n.hold(priced, false)
	rig.Equal(t, outcomes(report), []string{"a cost_limit", "b cost_limit", "c cost_limit"})
	var allowedAtOnce, calls int
	for _, model := range n.models {
		allowedAtOnce += model.Requests()[0].MaxTokens
		calls += len(model.Requests())
	}
	if allowedAtOnce == 0 || allowedAtOnce > 20_000 || calls > 20 || calls < 15 {
		t.Errorf("$0.20 buys 20,000 tokens, and %d were allowed at once, and %d calls of 1,000 were made", allowedAtOnce, calls)
	}
	rig.Contains(t, report.Text, fmt.Sprintf("**Together:** $%.4f of $0.20", float64(calls)/100), "the attempts together count as", "the limit for all attempts together")
	pools, _ := filepath.Glob(filepath.Join(n.State, "pools", "*"))
	rig.Equal(t, pools, []string{filepath.Join(n.State, "pools", "door")})
}

func TestAResumedAttemptCountsWhatTheOthersHaveSpent(t *testing.T) {
	n := newArena(t, "auto.cost = 0.2")
	hasBegun := newCue()
	n.enter("first", append(spending(3000)[:4], refuse(http.StatusNotFound, "Gone"))...)
	n.enter("second", append([]Reply{stall(hasBegun.give)}, spending(1000)...)...)
	req := priced
	req.Prompt = "go"
	req.Attempts = &agent.Attempts{Models: n.names, InTurn: true}
	var contest *agent.Contest
	n.with(func(a *agent.Agent) {
		var err error
		contest, err = a.StartAttempts(t.Context(), req)
		rig.Must(t, err)
		hasBegun.await()
	})
	cutShort := slices.Collect(contest.Runs())[1].Session()

	settings := maps.Clone(priced.Settings)
	settings["model.name"] = "second"
	result := n.run(agent.Request{Session: cutShort, Settings: settings})
	rig.Equal(t, result.Stop, event.CostLimit)
	rig.Contains(t, result.Detail, "the attempts together count as")
	if spent := result.Dollars(); spent == 0 || spent > 0.08 {
		t.Errorf("$0.08 was left, and it has spent $%.4f", spent)
	}
	rig.Equal(t, last[event.Start](n.harness).Attempt.String(), "attempt 2 of 2")
}

func TestTheirTimeoutAndTheAgentsEndAreForAllAttempts(t *testing.T) {
	n := newArena(t)
	n.enter("stalled", stall(func() {}))
	n.enter("next")
	result, report := n.hold(agent.Request{Timeout: time.Millisecond}, true)
	rig.Equal(t, result.Stop, event.TimedOut)
	rig.Equal(t, outcomes(report), []string{"stalled timeout", "next not started"})

	hasBegun := newCue()
	n.models["stalled"].Play(stall(hasBegun.give))
	var contest *agent.Contest
	n.with(func(a *agent.Agent) {
		var err error
		contest, err = a.StartAttempts(t.Context(), agent.Request{Prompt: "go", Attempts: &agent.Attempts{Models: n.names, InTurn: true}})
		rig.Must(t, err)
		hasBegun.await()
	})
	rig.Equal(t, contest.Winner().Result().Abandoned, true)
	rig.Equal(t, len(slices.Collect(contest.Runs())), 1)
}
