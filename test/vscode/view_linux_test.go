package vscode

import (
	"fmt"
	"net/http"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// chargeForOutput writes settings under which only output has a price, so that a test knows what each reply costs.
func (e *editor) chargeForOutput(lines ...string) {
	e.t.Helper()
	e.Configure(append(lines, "model.input_price = 0", "model.output_price = 10")...)
}

// costing makes a reply cost this much under chargeForOutput.
func costing(cents int, reply scripted.Reply) scripted.Reply {
	reply.Tokens = cents * 1000
	return reply
}

func rateLimited(seconds string) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", seconds)
		http.Error(w, `{"error":{"message":"Rate limit reached"}}`, http.StatusTooManyRequests)
	}}
}

// halting returns an answer that stops after its start, and goes on once release has been called.
func (e *editor) halting(start, rest string) (_ scripted.Reply, release func()) {
	released := make(chan struct{})
	answer := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", start)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-released:
			costing(1, scripted.Say(rest)).Stream(w, 0, int(r.ContentLength))
		case <-r.Context().Done():
		}
	}
	return scripted.Reply{Raw: answer}, func() { close(released) }
}

// exitAndRetry has a command that only talks of failing, one that fails, and a slow answer after a rate limit.
func exitAndRetry(t *testing.T, e *editor) {
	e.priced()
	asked := len(e.Model.Requests())
	answer, release := e.held(scripted.Say("One of them failed."))
	e.begin("Run both", scripted.Bash("echo exit status 3"), scripted.Bash("exit 4"), rateLimited("2"), answer)
	rig.Await(t, "the retry", func() bool { return len(e.Model.Requests()) == asked+4 })
	e.do("see", "panelFailure", "exit 4")
	e.do("count", "panelFailure", "", 1)
	e.do("see", "panelActivity", "Thinking")
	e.do("count", "panelActivity", "Rate limit", 0)
	release()
	e.do("see", "panelRow", "One of them failed.")
}

// patchOfTwoFiles adds one file that is not valid, and takes both back.
func patchOfTwoFiles(_ *testing.T, e *editor) {
	const patch = "*** Begin Patch\n*** Add File: tides.txt\n+high water\n*** Add File: tides.json\n+{low\n*** End Patch"
	e.begin("Add the tides", scripted.Call("apply_patch", "patch", patch), scripted.Say("Added both."))
	e.do("see", "panelRow", "Added both.")
	e.do("see", "panelDiff", "high water")
	e.do("see", "panelDiff", "{low")
	e.do("count", "panelDiff", "", 2)
	e.do("see", "panelRow", "tides.json is now not valid JSON")
	e.do("palette", "agentd: Undo")
	e.do("gone", "explorer", "tides.json")
}

// twoTasks resumes an autonomous run that met its cost limit, and then gives the session another task.
func twoTasks(_ *testing.T, e *editor) {
	e.chargeForOutput("auto.cost = 0.5")
	e.Model.Play(costing(1, scripted.MakePlan("Count the files")), costing(1, scripted.Mark(1, "in_progress")), costing(100, scripted.Read("test.sh")))
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("click", "panelButton", "Autonomous")
	e.do("say", "Take stock")
	e.do("see", "panelEnding", "cost limit")
	e.do("see", "panelHeader", "$1.02")
	e.lacksInnerWords()
	e.do("palette", "agentd: New Session")
	e.do("see", "panelButton", "cost limit")
	e.lacksInnerWords()
	e.do("click", "panelButton", "Take stock")

	e.chargeForOutput("auto.cost = 5")
	asked := len(e.Model.Requests())
	counted := costing(1, scripted.Say("Counted."))
	e.Model.Play(costing(1, scripted.Mark(1, "done")), counted, counted)
	e.do("click", "panelButton", "Resume")
	e.do("see", "panelEnding", "Completed")
	e.do("see", "panelHeader", fmt.Sprintf("$1.%02d", 2+len(e.Model.Requests())-asked))
	e.do("see", "panelPlan", "1 of 1 task")

	plan, release := e.held(scripted.MakePlan("Sort the files", "List them"))
	e.Model.Play(plan, scripted.Mark(1, "done"), scripted.Mark(2, "done"))
	e.do("click", "panelButton", "Autonomous")
	e.do("say", "Now sort them")
	e.do("see", "panelActivity", "step 1")
	e.do("count", "panelPlan", "", 0)
	release()
	e.do("see", "panelPlan", "2 of 2 tasks")
	e.do("gone", "panelActivity", "")
}

func (e *editor) lacksInnerWords() {
	e.t.Helper()
	for _, word := range []string{"in_progress", "cost_limit"} {
		e.do("count", "panel", word, 0)
		e.do("count", "status", word, 0)
	}
}

// restartInMidAnswer restarts the server while an answer streams in and a message waits.
// It returns what lets the answer go on.
func (e *editor) restartInMidAnswer() (release func()) {
	e.t.Helper()
	e.chargeForOutput()
	answer, release := e.halting("It starts so", " and ends so.")
	e.begin("Tell me slowly", costing(200, scripted.Read("test.sh")), answer, costing(1, scripted.Say("Briefly, then.")))
	e.do("see", "panelRow", "It starts so")
	e.do("say", "Be brief")
	e.do("see", "panelQueue", "Be brief")
	e.do("palette", "agentd: Restart Server")
	e.do("see", "status", "agentd restarted")
	return release
}

// restartOwnServer cuts the run short, since it has no daemon.
func restartOwnServer(t *testing.T, e *editor) {
	e.restartInMidAnswer()
	e.do("see", "panelButton", "Resume")
	seeAll := func() {
		e.do("see", "panelRow", "It starts so")
		e.do("see", "panelRemark", "stopped in mid-answer")
		e.do("see", "panelRow", "Be brief")
		e.do("see", "panelWarning", "before the model read your last message")
		e.do("see", "panelHeader", "at most $2.0")
	}
	seeAll()
	e.do("reload")
	seeAll()
	e.do("screenshots", "cut-short")
	e.do("click", "panelButton", "Resume")
	e.do("see", "panelRow", "Briefly, then.")
	rig.Contains(t, e.lastRequest(), "Be brief")
	e.do("palette", "Notifications: Clear All Notifications")
}

// restartBeforeDaemon leaves the run going, since it is the daemon's.
func restartBeforeDaemon(t *testing.T, e *editor) {
	release := e.restartInMidAnswer()
	e.do("see", "panelActivity", "Writing")
	e.do("see", "panelRow", "It starts so")
	e.do("see", "panelQueue", "Be brief")
	e.do("see", "panelHeader", "$2.00")
	release()
	e.do("see", "panelRow", "It starts so and ends so.")
	e.do("see", "panelEnding", "Completed")
	e.do("see", "panelHeader", "$2.02")
	rig.Contains(t, e.lastRequest(), "Be brief")
}
