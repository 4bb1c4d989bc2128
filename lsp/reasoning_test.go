package lsp_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// ponder has the model think so many numbered lines, one at a time, and returns them.
func ponder(thoughts chan<- string, lines int) string {
	var all strings.Builder
	for i := range lines {
		line := fmt.Sprintf("Case %d gives %x, which is not %o.\n", i, i*7919, i*104729)
		thoughts <- line
		all.WriteString(line)
	}
	return all.String()
}

func TestAPlainEditorSeesTheLatestWordsOfTheReasoning(t *testing.T) {
	const lines = 2000
	p, e := start(t, rig.EditorOptions{})
	thoughts := make(chan string)
	p.Model.Play(rig.Pondering(thoughts, Say("Decided.")))
	id := e.Execute("agentd.ask", "think").Session
	thoughts <- "First of all,\n"
	e.AwaitMessage("$/progress", `"step 1: thinking: First of all,"`)
	ponder(thoughts, lines)
	thoughts <- "so [run](command:x)\x1b é"
	// These words come in a pause, and nothing follows them.
	rig.Contains(t, e.AwaitMessage("$/progress", "so [run]"), "thinking: …", "[run]\u200a(command:x)\\\\x1b é")
	if reports := len(e.Received("$/progress")); reports > lines/10 {
		t.Errorf("%d pieces made %d reports", lines, reports)
	}
	close(thoughts)
	e.AwaitMessage("$/progress", `"step 1: writing"`)
	e.AwaitState(id, "ended")

	page, err := os.ReadFile(uri.URI(e.Execute("agentd.transcript").URI).FsPath())
	rig.Must(t, err)
	rig.Contains(t, string(page), "*Reasoning*\n\n```text\nFirst of all,", "[Shortened.", "(command:x)\\x1b é\n```\n\n> Decided.")
	rig.Lacks(t, string(page), "Case 1000 ")
}

func TestAPluginGetsReasoningAsEventsAndAsARowThatGrows(t *testing.T) {
	p, e := start(t, rig.EditorOptions{View: true, Plugin: true})
	thoughts := make(chan string)
	p.Model.Play(rig.Pondering(thoughts, Say("Decided.")))
	e.Execute("agentd.ask", "think")
	thoughts <- "One, "
	e.AwaitMessage("agentd/event", `{"type":"reasoning","text":"One, "}`)
	thoughts <- "two."
	e.AwaitMessage("agentd/view", `"append":"two."`)
	close(thoughts)
	awaitRow(t, e, "answer: Decided.")
	awaitRow(t, e, "reasoning: One, two.")
	rig.Lacks(t, strings.Join(e.Received("$/progress"), ""), "One,")
}

func TestASnapshotHasOnlyTheNewestReasoningWhole(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, "model.context_tokens = 1000000", "model.max_output_tokens = 200000")
	id, whole := "", ""
	for range 4 {
		thoughts := make(chan string, 8000)
		whole = ponder(thoughts, cap(thoughts))
		close(thoughts)
		p.Model.Play(rig.Pondering(thoughts, Say("Decided.")))
		id = e.Execute("agentd.ask", rig.Object{"prompt": "think", "session": id}).Session
		rig.Equal(t, e.AwaitState(id, "ended").Stop, "completed")
	}

	later := newEditor(p, rig.EditorOptions{View: true})
	later.Execute("agentd.view")
	awaitRow(t, later, "answer: Decided.")
	rows, _ := drawn(t, later)
	var areWhole []bool
	for _, row := range rows {
		if thought, ok := strings.CutPrefix(row, "reasoning: "); ok {
			rig.Contains(t, thought, "Case 0 ", "Case 7999 ")
			areWhole = append(areWhole, strings.TrimSpace(thought) == strings.TrimSpace(whole))
		}
	}
	rig.Equal(t, fmt.Sprint(areWhole), "[false false true true]")
}
