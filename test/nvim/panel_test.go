package nvim

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// streaming sends some text, and then waits before it breaks off.
func streaming(text string, wait func()) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, fmt.Sprintf(`data: {"choices":[{"delta":{"content":%q}}]}`+"\n\n", text))
		w.(http.Flusher).Flush()
		wait()
		panic(http.ErrAbortHandler)
	}}
}

// overloaded asks agentd to try again after some seconds.
func overloaded(seconds string) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", seconds)
		http.Error(w, `{"error":{"message":"The model is overloaded."}}`, http.StatusTooManyRequests)
	}}
}

// centPrices makes input free, and 1,000 tokens of output cost a cent.
const centPrices = "model.input_price = 0\nmodel.output_price = 10"

// costing gives a reply a cost, at centPrices.
func costing(cents int, reply scripted.Reply) scripted.Reply {
	reply.Tokens = 1000 * cents
	return reply
}

func TestPanel(t *testing.T) {
	e := newEditor(t)
	e.Write("my dir/é b.txt", notes)
	e.Model.Play(
		streaming("half an **answer** ", e.signal("streamed")),
		scripted.Read("my dir/é b.txt").Saying("```lua\nan open fence"),
		scripted.Edit("notes", "one", "1").After(e.signal("steered")), // is not run, since the message comes first
		scripted.Edit("notes", "three", "3"),
		scripted.Say("See `my dir/é b.txt:2`, a[i] and **this**. \x1b[31m"), scripted.Say("second"),
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(0), "line one\nline two")
	rig.Contains(t, e.request(3), "and hurry")
	rig.Contains(t, e.request(5), "line one", "once more")
}

func TestContext(t *testing.T) {
	e := newEditor(t)
	e.Write("my dir/é b.txt", "the named file\n")
	e.Write("dropped", "not wanted\n")
	e.Write("../elsewhere/.agentd.toml", "")
	e.Write("../elsewhere/other", "of another workspace\n")
	e.Model.Play(scripted.Say("first"))
	e.play(e.Write("notes", "outside 🎉 inside 🚀tail\n"))
	rig.Contains(t, e.request(0), "🎉 inside 🚀\n", "the named file")
	rig.Lacks(t, e.request(0), "not wanted", "🚀tail")
}

func TestEarlierSessions(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Say("the old answer"), scripted.Say("the new answer"), scripted.Say("went on"), scripted.Say("resumed"))
	for _, task := range []string{"the old task", "the new task"} {
		rig.Must(t, e.Command("run", task).Run())
	}
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(2), "the old answer", "go on")
	rig.Contains(t, e.request(3), "went on")
}

func TestRunInTheTerminal(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(scripted.Read("notes").After(e.signal("following")), scripted.Say("It has three lines."))
	terminal := e.Command("run", "count the lines")
	rig.Must(t, terminal.Start())
	rig.Await(t, "the first request", func() bool { return len(e.Model.Requests()) == 1 })
	e.play("notes")
	rig.Must(t, terminal.Wait())
}

// The panel's work for a patch must not grow with the conversation.
func TestLongConversation(t *testing.T) {
	e := newEditor(t)
	e.play(e.Write("notes", notes))
}

func TestAutonomous(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(
		scripted.MakePlan("first %{x}: true", "second"),
		scripted.Mark(1, "done"), scripted.Mark(2, "done").After(e.signal("steered")),
		scripted.Mark(2, "done"), // the message came before the last one could run
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(3), "mind the gap")
}

func TestCallsAndRetries(t *testing.T) {
	e := newEditor(t)
	e.Configure(`approval = "auto"`)
	e.Model.Play(
		scripted.Bash("echo exit status 3").And(scripted.Bash("(exit 4)")),
		overloaded("1"),
		scripted.Say("At last.").After(func() {
			e.Write("../retried", "")
			e.signal("looked")()
		}),
	)
	e.play(e.Write("notes", notes))
}

// The first task stops at its budget, and is resumed. The second is slow to make its plan.
func TestTwoAutonomousTasks(t *testing.T) {
	e := newEditor(t)
	e.Configure(centPrices, "auto.cost = 1")
	e.Model.Play(
		costing(1, scripted.MakePlan("the old step: true")),
		costing(1, scripted.Mark(1, "in_progress")),
		costing(99, scripted.Mark(1, "in_progress")), // is not carried out
		costing(2, scripted.Mark(1, "done")),
		costing(4, scripted.Say("The first is done.")),
		scripted.MakePlan("the new step: true").After(e.signal("looked")),
		scripted.Mark(1, "done"),
	)
	e.play(e.Write("notes", notes))
}

func TestGuidance(t *testing.T) {
	e := newEditor(t)
	e.Configure(`approval = "ask"`)
	long := strings.Repeat("more\n", 30)
	e.Model.Play(scripted.Edit("notes", "two", "2"), scripted.Edit("notes", "two\n", long), scripted.Bash("touch made"), scripted.Edit("notes", "two", "II"))
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(1), "not in digits")
	rig.Contains(t, e.request(3), "no commands")
	rig.Equal(t, e.Read("notes"), "one\nII\nthree\n")
	rig.Equal(t, e.Has("made"), false)
}

func TestStopFromThePanel(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch made"), scripted.Bash("touch made"))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Has("made"), false)
}
