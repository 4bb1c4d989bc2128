package nvim

import (
	"fmt"
	"net/http"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestActionsLeaveVisualMode(t *testing.T) {
	e := newEditor(t)
	e.Write(".agentd/commands/audit.md", "Audit this.\n")
	e.Model.Play(
		scripted.Say("asked"), scripted.Say("fixed"),
		scripted.Edit("notes", "one", "1"), scripted.Say("explained"),
		scripted.Say("audited"),
		scripted.Edit("notes", "two", "2"), scripted.Say("tested"),
	)
	e.play(e.Write("notes", notes))
	for _, index := range []int{0, 1, 2, 4, 5} {
		rig.Contains(t, e.request(index), "selected notes:2")
	}
	rig.Contains(t, e.request(1), "two is misspelt")
	rig.Equal(t, e.Read("notes"), notes)
}

func TestUndoLeavesARow(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("notes", "two", "2"), scripted.Say("first"), scripted.Edit("notes", "three", "3"))
	e.play(e.Write("notes", notes))
}

func TestThePanelNamesWhatIsInUse(t *testing.T) {
	e := newEditor(t)
	e.init += "\nvim.g.agentd = { cmd = vim.env.PROGRAM, settings = { model = { name = 'alpha' } } }"
	e.Model.Play(scripted.Bash("touch made").After(e.signal("switched")))
	e.play(e.Write("notes", notes))
	for _, again := range []string{"switched", "reset"} {
		e.Env = append(e.Env, "AGAIN="+again)
		e.play("notes")
	}
	for index, model := range []string{"alpha", "alpha", "beta", "alpha"} {
		rig.Contains(t, string(e.Model.Requests()[index].Body), fmt.Sprintf(`"model":%q`, model))
	}
	rig.Equal(t, e.Has("made"), false)
}

func TestPlacesLeadToFiles(t *testing.T) {
	e := newEditor(t)
	for _, name := range []string{"src/retry.py", "src/not_retry.py", "a/twin.py", "b/twin.py", ".venv/retry.py", "app/[id]/page.tsx", "app/(shop)/page.tsx"} {
		e.Write(name, notes)
	}
	e.Write("my dir/found.txt", "one\nthe needle\n")
	e.Model.Play(
		scripted.Call("grep_files", "pattern", "needle"),
		scripted.Bash(`printf '%s\n' "./retry.py:$((1+1)): failed" "  File \"retry.py\", line $((1+2)), in main"`),
		scripted.Say("See retry.py:3, and twin.py:2.\n\napp/[id]/page.tsx:2\n\nAlso (app/(shop)/page.tsx:3)."),
	)
	e.play(e.Write("notes", notes))
}

func TestASelectionSurvivesStreaming(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		const chunk = `data: {"choices":[{"delta":{"content":%q}%s}]}` + "\n\n"
		_, _ = fmt.Fprintf(w, chunk, "Keep these words\nin hand ", "")
		w.(http.Flusher).Flush()
		e.signal("selected")()
		_, _ = fmt.Fprintf(w, chunk+"data: [DONE]\n\n", wordy("more"), `,"finish_reason":"stop"`)
	}})
	e.play(e.Write("notes", notes))
}

func TestSetUpAfterAWrongKey(t *testing.T) {
	e := newEditor(t)
	e.Env = append(e.Env, "MODEL_URL="+e.URL)
	refusal := scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"That key is not known."}}`, http.StatusUnauthorized)
	}}
	e.Model.Play(refusal, scripted.Say("it answers"), scripted.Say("welcome"))
	e.play(e.Write("notes", notes))
	rig.Contains(t, string(e.Model.Requests()[2].Body), `"model":"chosen"`)
}
