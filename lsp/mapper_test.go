package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"pgregory.net/rapid"

	"agentd/test/rig"
)

var utf16Units = encoding{units: protocol.PositionEncodingKindUTF16}

func TestPositionsAndOffsetsAgree(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		content := rig.Text().Draw(t, "text") + rapid.SampledFrom([]string{"", "\r", "\rx"}).Draw(t, "end")
		m := encoding{rapid.SampledFrom([]protocol.PositionEncodingKind{"utf-8", "utf-16", "utf-32"}).Draw(t, "units"), rapid.Bool().Draw(t, "plain CR")}.mapper(content)
		offsets := []int{len(content)}
		for at := range content {
			if !strings.HasSuffix(content[:at], "\r") || content[at] != '\n' {
				offsets = append(offsets, at)
			}
		}
		for _, at := range rapid.Permutation(offsets).Draw(t, "order") {
			if p := m.position(at); m.offset(p) != at {
				t.Fatalf("%d became %v, and then %d", at, p, m.offset(p))
			}
		}
	})
}

func TestPositionsThatAreNotInTheText(t *testing.T) {
	m := utf16Units.mapper("a🚀b\r\nc\rd")
	for p, want := range map[protocol.Position]int{
		{Character: 2}: 1, {Character: 3}: 5, {Character: 99}: 6, {Line: 1, Character: 99}: 9, {Line: 2}: 10, {Line: 99}: 11,
	} {
		rig.Equal(t, m.offset(p), want)
	}
	plain := encoding{protocol.PositionEncodingKindUTF16, true}.mapper(m.text)
	rig.Equal(t, plain.position(10), protocol.Position{Line: 1, Character: 2})
}

func TestTheAgentCommentInAnySyntax(t *testing.T) {
	for _, comment := range []string{
		"// agent: %", "\tx := 1 // Agent: %", "/// agent: %", "# agent: %", "x = 1  #agent:%", "-- agent: %", "--[[ agent: % ]]", ";; agent: %", "\x25 agent: %",
		"/* agent: % */ x", " * agent: %", "<!-- agent: % -->", "(* agent: % *)", "{- agent: % -}", "{# agent: % #}", "{/* agent: % */}", "{{!-- agent: % --}}",
		"<# agent: % #>", `" agent: %`, "' agent: %", `""" agent: % """`, "! agent: %", "REM agent: %", ":: agent: %", ".. agent: %", "{ agent: % }",
		"f();// agent: %", "x=1# agent: %", "x = 1 ' agent: %", "<!--- agent: % --->", "\uFEFF// agent: %", "/** agent: % **/",
	} {
		i := strings.LastIndex(comment, "%")
		line := comment[:i] + "make this retry" + comment[i+1:]
		rig.Equal(t, line+": "+commentPrompt(utf16Units.mapper(line+"\r\ncode\r\n"), protocol.Range{}), line+": make this retry")
	}
	for _, code := range []string{"agent: value", `x = {agent: 1}`, `url = "http://agent:80"`, "// the agent: it works", "// agent:", `"agent": 1`, "// user-agent: curl"} {
		rig.Equal(t, commentPrompt(utf16Units.mapper(code), protocol.Range{}), "")
	}
	for _, block := range []string{"/* agent: one\n * two */\ncode", "/*\n  agent: one\n  two\n*/\ncode", "<!-- agent: one\ntwo -->\ncode"} {
		rig.Equal(t, commentPrompt(utf16Units.mapper(block), protocol.Range{End: protocol.Position{Line: 2}}), "one two")
	}
	m := utf16Units.mapper("code\n// agent: one\n// two\n//\n// three\n")
	rig.Equal(t, commentPrompt(m, protocol.Range{End: protocol.Position{Line: 2}}), "one two")
	rig.Equal(t, commentPrompt(m, protocol.Range{End: protocol.Position{Line: 1}}), "")
}
