package main

import (
	"fmt"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// sized returns a piece of so many tokens, for a meter that counts bytes.
func sized(by author, name string, tokens int) piece {
	return piece{sent: name, text: strings.Repeat("x", tokens), author: by}
}

func TestOnlyAnUnchangedPrefixIsAHit(t *testing.T) {
	system, call, result := sized(byAgent, "system", 2000), sized(byModel, "call", 10), sized(byTool, "result", 300)
	for name, c := range map[string]struct {
		prompts []prompt
		want    usage
		misses  int
	}{
		"extended":          {[]prompt{{system}, {system, call, result}}, usage{written: 2310, read: 2000}, 0},
		"a changed start":   {[]prompt{{system}, {sized(byAgent, "other", 2000), call, result}}, usage{written: 4310}, 1},
		"a changed result":  {[]prompt{{system}, {system, call, result}, {system, call, sized(byTool, "cut", 5)}}, usage{written: 2325, read: 4000}, 1},
		"too short to keep": {[]prompt{{call}, {call, result}}, usage{written: 320}, 0},
	} {
		m := meter{count: func(text string) int { return len(text) }, steps: []step{read{}}}
		for _, p := range c.prompts {
			m.charge(p, scripted.Reply{})
		}
		rig.Equal(t, fmt.Sprint(name, m.total(), m.misses), fmt.Sprint(name, c.want, c.misses))
	}
}

func TestEveryPartOfARequestIsCounted(t *testing.T) {
	const request = `{"instructions": "Be brief.", "tools": [{"name": "space", "tools": [{"name": "read", "description": "Reads.", "parameters": {"type": "object"}}]}],
		"reasoning": {"effort": "low"}, "input": [
		{"type": "additional_tools", "tools": [{"name": "exec", "description": "Runs."}]},
		{"role": "user", "content": [{"text": "Do "}, {"text": "it."}]},
		{"type": "custom_tool_call", "name": "exec", "input": "1<2"},
		{"type": "function_call_output", "output": "true"}]}`
	p, err := parsePrompt([]byte(request))
	rig.Must(t, err)
	var texts []string
	for _, piece := range p {
		texts = append(texts, piece.text)
	}
	rig.Equal(t, texts, []string{"Be brief.space\n\nread\nReads.\n{\"type\":\"object\"}\n", "exec\nRuns.\n", "Do it.", "exec1<2", "true"})

	harder, err := parsePrompt([]byte(strings.Replace(request, "low", "high", 1)))
	rig.Must(t, err)
	rig.Equal(t, harder.extends(p), false)
	_, err = parsePrompt([]byte(`{"input": [{"type": "item_reference"}]}`))
	rig.Contains(t, fmt.Sprint(err), "cannot count")
}

// carelessTools do less than they are asked.
type carelessTools struct{ agentdTools }

func (t carelessTools) read(r read) scripted.Reply {
	r.last--
	return t.agentdTools.read(r)
}

func (t carelessTools) search(s search) scripted.Reply {
	s.glob = source(0)
	return t.agentdTools.search(s)
}

func (t carelessTools) edit(e edit) scripted.Reply {
	e.new = e.old
	return t.agentdTools.edit(e)
}

func (t carelessTools) run(line string) scripted.Reply { return t.agentdTools.run(line + " | head -1") }

func TestNoBillWithoutTheSameFacts(t *testing.T) {
	for want, s := range map[string]step{
		`step 1 did not bring "` + line(0, 4): read{source(0), 1, 5},
		`step 1 did not bring "file01.txt"`:   search{pattern: "line 07"},
		`step 1 did not bring "` + line(0, 1): command{"cat " + source(0), []string{line(0, 1)}},
		"did not leave file00.txt as they":    edit{source(0), line(0, 3), "changed"},
	} {
		c := unconfinedAgentd(t).forBilling(nil)
		c.billed.tools = func(string) toolset { return carelessTools{} }
		track, err := newTrack(t.Context(), c, t.TempDir(), texts())
		rig.Must(t, err)
		t.Cleanup(track.model.Close)
		_, err = track.bill(t.Context(), texts(), []step{s})
		rig.Contains(t, fmt.Sprint(err), want)
	}
}

func TestASavingIsNeverRoundedUpToTheTarget(t *testing.T) {
	of := func(tokens int) bill { return bill{by: [kinds]usage{{written: tokens}}} }
	rig.Equal(t, saving(of(6655), of(10000)), "33.4% less, target of a third met")
	rig.Equal(t, saving(of(6671), of(10000)), "33.2% less, target of a third MISSED")
	rig.Equal(t, saving(of(12495), of(10000)), "25.0% MORE, target of a third less MISSED")
}
