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

func TestPanel(t *testing.T) {
	e := newEditor(t)
	e.Write("my dir/é b.txt", notes)
	e.Model.Play(
		streaming("half an **answer** ", e.signal("streamed")),
		scripted.Read("my dir/é b.txt").Saying("```lua\nan open fence"),
		scripted.Edit("notes", "three", "3").After(e.signal("steered")),
		scripted.Say("See `my dir/é b.txt:2`, a[i] and **this**. \x1b[31m"), scripted.Say("second"),
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(0), "line one\nline two")
	rig.Contains(t, e.request(3), "and hurry")
	rig.Contains(t, e.request(4), "line one", "once more")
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

// The panel's work for an event must not grow with the conversation.
func TestLongConversation(t *testing.T) {
	e := newEditor(t)
	e.play(e.Write("notes", notes))
}

func TestAutonomous(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(
		scripted.MakePlan("first %{x}: true", "second"),
		scripted.Mark(1, "done"), scripted.Mark(2, "done").After(e.signal("steered")),
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(3), "mind the gap")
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
