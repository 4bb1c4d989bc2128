package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestAttachingFilesToARun(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Seeing)
	shot, piped := rig.PNG(40, 40, 1), rig.PNG(700, 700, 2)
	p.Write("a, b", string(shot))
	log := p.Write("../build.log", strings.Repeat("a line of the log\n", 3000)+"the last line\n")
	p.Write(".env", "COLOUR=mauve\n")
	got := typing(p, string(piped), "run", "--attach", "a, b", "--attach", log, "--attach", ".env", "look")
	rig.Equal(t, []any{got.status, got.stderr}, []any{0, "agentd: .env is not sent to the model, since it is protected or may hold secrets.\n"})
	rig.Equal(t, rig.ImagesIn(p.LastRequest()), [][]byte{shot, piped})
	body := string(p.LastRequest().Body)
	rig.Equal(t, []bool{strings.Contains(body, "the last line"), strings.Contains(body, "mauve")}, []bool{true, false})
	rig.Contains(t, agentd(p, "show").stdout, "about a, b (image), ", "pasted (image)")
}

func TestWhatCannotBeAttached(t *testing.T) {
	p := rig.NewProject(t)
	shot := string(rig.PNG(40, 40, 1))
	p.Write("cut.png", shot[:900])
	p.Write("page.png", "<html>Not found</html>")
	p.Write("a.out", "\x7fELF\x00")
	p.Write("long.txt", strings.Repeat("x", 2<<20))
	p.Write("fine.png", shot)
	rig.Must(t, os.Truncate(p.Write("huge.png", shot), 1<<30))
	for name, want := range map[string]string{
		"cut.png": "broken PNG", "page.png": "not an image", "a.out": "neither text nor an image", "long.txt": "1 MiB",
		"huge.png": "32 MiB", "missing": "cannot attach missing", ".": "folder", os.DevNull: "not a regular file",
	} {
		got := agentd(p, "run", "--attach", name, "look")
		rig.Equal(t, got.status, 2)
		rig.Contains(t, got.stderr, want)
	}
	rig.Contains(t, typing(p, shot[:900], "run", "look").stderr, "broken PNG")
	rig.Contains(t, agentd(p, "run", "--resume", "last", "--attach", "fine.png").stderr, "say what to do")
	rig.Equal(t, len(p.Model.Requests()), 0)
}

func TestTheModelAndItsEffortForOneRun(t *testing.T) {
	p := rig.NewProject(t)
	start := agentd(p, "run", "--json", "--model", "other", "--effort", "high", "go").events(t)[0]
	rig.Equal(t, []any{start["model"], start["effort"]}, []any{"other", "high"})
	rig.Contains(t, string(p.LastRequest().Body), `"model":"other"`)
	rig.Equal(t, agentd(p, "run", "--effort", "lots", "go"), outcome{2, "", "agentd: --effort must be off, low, medium, high or max, not \"lots\"\n"})
	rig.Contains(t, agentd(p, "__complete", "run", "--effort", "").stdout, "off\nlow\n")

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data":[{"id":"maker/small:3b"},{"id":"$(touch x)"}]}`)
	}))
	defer server.Close()
	p.URL = server.URL + "/v1"
	p.Configure()
	offered := agentd(p, "__complete", "run", "--model", "").stdout
	rig.Contains(t, offered, "maker/small:3b")
	rig.Lacks(t, offered, "touch")
}

func TestReasoningIsFoldedOutsideATerminal(t *testing.T) {
	p := rig.NewProject(t)
	answer := make(chan string, 1)
	answer <- "Nine."
	p.Model.Play(rig.Thinking(answer, "Four and five.\x1b[2J\n", "That is a sum, and sums of small numbers are not hard to work out. ", "So it is nine."))
	got := agentd(p, "run", "add")
	rig.Equal(t, []any{strings.HasPrefix(got.stdout, "Nine.\ncompleted"), got.stderr}, []any{true, "∴ Thinking…\n"})

	folded := agentd(p, "show").stdout
	rig.Contains(t, folded, `∴ Four and five.\x1b[2J That is`)
	rig.Lacks(t, folded, "So it is nine")
	rig.Contains(t, agentd(p, "show", "--reasoning").stdout, "    Four and five.\\x1b[2J\n", "So it is nine.\nNine.")
}

func TestShowSaysWhatCannotGoWithMarkdown(t *testing.T) {
	p := rig.NewProject(t)
	for flag, words := range map[string]string{"--reasoning": "use --reasoning alone", "--json": "two formats", "--follow": "cannot go with --follow"} {
		got := agentd(p, "show", "--markdown", flag)
		rig.Equal(t, got.status, 2)
		rig.Contains(t, got.stderr, words)
	}
}
