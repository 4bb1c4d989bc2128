package provider

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"agentd/agent/message"
	"agentd/internal/scripted"
	"agentd/test/rig"
)

// A writing is a reply that may have a call among its words.
type writing struct {
	provider, wire string
	address        string
	said, thought  string
	truncated      bool
	Situation
}

// fate returns "answer", what the model is told of, or the text and the calls that run.
func (w writing) fate() string {
	o := options(cmp.Or(w.address, "http://scripted.invalid"))
	o.Model.Provider = w.provider
	o.Model.Wire = w.wire
	o.Tools = []Tool{{Name: "read"}, {Name: "delete"}, {Name: "typed", Parameters: object{"properties": object{
		"s": object{"type": "string"}, "n": object{"type": "integer"}, "b": object{"type": "boolean"}, "l": object{"type": "array"},
		"either": object{"type": []string{"string", "null"}}, "any": object{"anyOf": []object{{"type": "number"}, {"type": "null"}}},
	}}}}
	w.Harmless = func(call message.Call) bool { return call.Name == "read" }
	prose, calls, err := salvage{Situation: w.Situation, client: New(o)}.calls(w.said, w.thought, w.truncated)
	if slip, ok := errors.AsType[*Slip](err); ok {
		return "told: " + slip.Error()
	}
	if len(calls) == 0 && prose == w.said {
		return "answer"
	}
	for _, call := range calls {
		prose += fmt.Sprint("|", call.Name, call.Arguments)
	}
	return prose
}

const (
	readJSON   = `{"name": "read", "arguments": {"path":"a"}}`
	readRuns   = `|read{"path":"a"}`
	readMarked = "<tool_call>\n" + readJSON + "\n</tool_call>"
)

var markups = []string{
	readMarked,
	"<tool_call>" + readJSON,
	"<tool_call>\n```json\n" + readJSON + "\n```\n</tool_call>",
	`<tool_call>{'name': 'read', 'arguments': {"path":"a"}</tool_call>`,
	"<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>",
	"<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>",
	`<function=read>{"path":"a"}</function>`,
	"<seed:tool_call>\n<function=read>\n<parameter=path>a</parameter>\n</function>\n</seed:tool_call>",
	"<invoke name=\"read\">\n<parameter name=\"path\">a</parameter>\n</invoke>",
	"<function_calls>\n<invoke name=\"read\">\n<parameter name=\"path\">a</parameter>\n</invoke>\n</function_calls>",
	"<minimax:tool_call>\n<invoke name=\"read\">\n<parameter name=\"path\">a</parameter>\n</invoke>\n</minimax:tool_call>",
	"<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"read\">\n<｜DSML｜parameter name=\"path\" string=\"true\">a</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>",
	"<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>\n</tool_call>",
	"read<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>",
	"[TOOL_CALLS][" + readJSON + "]",
	`[TOOL_CALLS]read[ARGS]{"path":"a"}`,
	`[TOOL_CALLS]read{"path":"a"}`,
	`<|python_tag|>{"name": "read", "parameters": {"path":"a"}}`,
	`<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{"path":"a"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
	"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n```json\n{\"path\":\"a\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
	`<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>{"path":"a"}<|tool_call_end|><|tool_calls_section_end|>`,
	`<|start|>assistant<|channel|>commentary to=functions.read <|constrain|>json<|message|>{"path":"a"}<|call|>`,
	"<TOOLCALL>[" + readJSON + "]</TOOLCALL>",
}

func TestACallInAnyMarkupRuns(t *testing.T) {
	for _, call := range markups {
		t.Run(call, func(t *testing.T) {
			rig.Equal(t, writing{said: call}.fate(), readRuns)
			rig.Equal(t, writing{said: "Let me look.\n" + call + "\n" + call + "\n"}.fate(), "Let me look."+readRuns+readRuns)
			rig.Equal(t, writing{thought: "I need the `file`.\n\n" + call}.fate(), readRuns)
			rig.Equal(t, writing{said: "```\ncode\n```\nNow. " + call}.fate(), "```\ncode\n```\nNow."+readRuns)
		})
	}
}

func TestAnExampleInAnyMarkupIsTheAnswer(t *testing.T) {
	for _, call := range markups {
		t.Run(call, func(t *testing.T) {
			oneLine := strings.ReplaceAll(strings.ReplaceAll(call, "\n", ""), "```", "")
			for _, said := range []string{
				"````xml\n" + call + "\n````",
				"So:\n~~~\n" + call + "\n~~~\nThat is all.",
				"Like so: ````\n" + call + "\n````",
				"Write `" + oneLine + "`",
				"Write `` " + oneLine + " ``",
				`It sent "` + oneLine + `"`,
				"> " + strings.ReplaceAll(call, "\n", "\n> "),
				"So:\n\n    " + strings.ReplaceAll(call, "\n", "\n    "),
			} {
				rig.Equal(t, said+writing{said: said}.fate(), said+"answer")
			}
			rig.Equal(t, writing{said: call + "\n````", Situation: Situation{Begun: "So:\n````\n"}}.fate(), "answer")
			rig.Equal(t, writing{thought: "I could try\n" + call + "\nBut I know it.", said: "It is 9."}.fate(), "answer")
		})
	}
}

func TestAMarkThatIsOnlyNamedIsTheAnswer(t *testing.T) {
	for _, said := range []string{
		"You could send " + readJSON, "<tool_call>" + readJSON + "</tool_call> is the form.", "Qwen wraps a call in <tool_call> tags.", "<tool_call> is the tag.",
		"It uses <tool_call></tool_call> or <tool_call>...</tool_call>, and Mistral [TOOL_CALLS].", "The parser looks for <function=NAME> and <arg_key> there.",
		`{"name": "my-package", "arguments": {}}`, `{"name": "read"}`, "[1, 2]", "Plain words.", "if a < b { x[0] }",
	} {
		rig.Equal(t, said+writing{said: said}.fate(), said+"answer")
	}
}

func TestACallThatCannotRunIsPointedOut(t *testing.T) {
	for _, c := range []struct {
		writing
		want string
	}{
		{writing{said: `<tool_call>{"name": "read", "arguments": {"path": "a</tool_call>`}, "malformed"},
		{writing{said: "<tool_call>\nread the file a\n</tool_call>"}, "malformed"},
		{writing{said: "I will look.\n<tool_call>"}, "malformed"},
		{writing{said: "<function=read>\n<parameter=path>\na\n<parameter=more>\nb\n</parameter>\n</function>"}, "malformed"},
		{writing{said: `<function=read{"path":"a"}</function>`}, "malformed"},
		{writing{said: `<invoke name="read"><parameter name="path">a`}, "malformed"},
		{writing{said: "<invoke name=\"read\">\npath: a\n</invoke>"}, "malformed"},
		{writing{said: `<|tool_call>call:read{path:<|"|>a<|"|>}<tool_call|>`}, "malformed"},
		{writing{said: `<|tool_call_start|>[read(path="a")]<|tool_call_end|>`}, "malformed"},
		{writing{said: readMarked + "\n<tool_call>{"}, "malformed"},
		{writing{said: strings.Repeat(readMarked, maxCalls+1)}, "malformed"},
		{writing{said: strings.Replace(readMarked, "read", "fly", 1)}, "fly, which is no tool"},
		{writing{said: readMarked + "\nI will wait for the result."}, "as text"},
		{writing{said: "You could send " + readMarked}, "as text"},
		{writing{said: "First:\n\n" + readJSON + "\n\nThen I will edit it."}, "as text"},
		{writing{said: "<tools>\n" + `{"name": "delete", "arguments": {"path": """a"""}}` + "\n</tools>\nIt is gone."}, "as text"},
		{writing{said: "Here is an example:\n" + readMarked}, "as text"},
		{writing{said: "<tool_call>" + readJSON, truncated: true}, "cut off"},
		{writing{thought: readMarked + "\nNo, better not."}, "in its reasoning"},
	} {
		rig.Contains(t, cmp.Or(c.said, c.thought)+c.fate(), "told: ", c.want)
	}
}

func TestWhatAWrittenCallMayDoDependsOnWhoWroteIt(t *testing.T) {
	forms := map[string]string{"marked": readMarked, "bare": readJSON, "fenced": "```json\n" + readJSON + "\n```"}
	// Of a call that reads and of one that deletes; then of both again, once they have been pointed out.
	for key, want := range map[string]string{
		"ollama marked":   "run run run run",
		"ollama bare":     "run told run run",
		"ollama fenced":   "run told run told",
		"deepseek marked": "run told run run",
		"deepseek bare":   "told told answer answer",
		"deepseek fenced": "answer answer answer answer",

		"ollama marked example":   "told told run told",
		"ollama bare example":     "answer answer answer answer",
		"ollama fenced example":   "answer answer answer answer",
		"deepseek marked example": "told told run told",
		"deepseek bare example":   "answer answer answer answer",
	} {
		words := strings.Fields(key)
		w := writing{provider: words[0], Situation: Situation{Asked: "Add an example to the README"}}
		if len(words) > 2 {
			w.Asked = "Show me an example"
		}
		var fates []string
		for _, w.PointedOut = range [][]string{nil, {"read", "delete"}} {
			for _, tool := range []string{"read", "delete"} {
				w.said = strings.Replace(forms[words[1]], "read", tool, 1)
				fate, _, _ := strings.Cut(w.fate(), ":")
				if strings.HasPrefix(fate, "|"+tool) {
					fate = "run"
				}
				fates = append(fates, fate)
			}
		}
		rig.Equal(t, key+": "+strings.Join(fates, " "), key+": "+want)
	}
}

func TestACallThatChangesSomethingNeverRunsAmongWords(t *testing.T) {
	for _, call := range markups {
		call = strings.Replace(call, "read", "delete", 1)
		for _, pointedOut := range [][]string{nil, {"delete"}} {
			for _, words := range []string{"Qwen models use the Hermes format:", "Zum Beispiel:", "It is not meant to be run.\n\n**Hermes**", "例如。"} {
				w := writing{provider: "vllm", said: words + "\n\n" + call, Situation: Situation{PointedOut: pointedOut}}
				rig.Contains(t, w.said+w.fate(), "told: ")
				w.said, w.thought = "", w.said
				rig.Equal(t, strings.HasPrefix(w.fate(), "told: "), pointedOut == nil)
			}
		}
		rig.Contains(t, writing{provider: "deepseek", said: call, Situation: Situation{PointedOut: []string{"typed"}}}.fate(), "told: ")
		rig.Equal(t, writing{said: call, thought: "Yes.", Situation: Situation{PointedOut: []string{"delete"}}}.fate(), `|delete{"path":"a"}`)
	}
}

func TestWhatMayHaveBeenMeantAsACallIsPointedOutOnce(t *testing.T) {
	for _, w := range []writing{
		{thought: "I need it.\n" + readMarked, said: "Let me read the file first."},
		{said: "Let me read [the] file.\n" + readJSON},
		{said: "Let me read it. [" + readJSON + "]\n"},
		{said: readJSON + "\n" + readJSON},
		{said: `[delete(path="a")]`},
		{said: `[read(), read(path="b")]`},
		{said: `read(path="a")`},
	} {
		rig.Contains(t, w.said+w.fate(), "told: ")
		w.PointedOut = []string{"read"}
		rig.Equal(t, w.said+w.fate(), w.said+"answer")
	}
	for _, said := range []string{`[fly(to="a")]`, "So.\n```json\n" + readJSON + "\n```", "So.\n" + `{"log": [` + readJSON + "]}", "So.\n" + strings.Repeat("[", 1<<20)} {
		rig.Equal(t, writing{said: said}.fate(), "answer")
	}
}

func TestACallIsNoAnswerToAQuestionAside(t *testing.T) {
	notes := strings.Repeat("The fee is nine. ", 20)
	for said, fails := range map[string]bool{
		readMarked: true, "Let me look first.\n" + readMarked: true, "<tool_call>{": true, readJSON: true, "```json\n" + readJSON + "\n```": true, `[read(path="a")]`: true,
		"ready": false, notes + "\n" + readMarked: false, readMarked + "\n" + notes: false, "I mended `<tool_call>`.": false,
	} {
		server := &scripted.Model{}
		server.Play(scripted.Say(said))
		o := options("http://scripted.invalid")
		o.Transport = server
		o.Tools = []Tool{{Name: "read"}}
		_, err := New(o).Aside(t.Context(), "Summarise", nil)
		failure, failed := errors.AsType[*Error](err)
		rig.Equal(t, []any{said, failed && failure.Kind == Empty}, []any{said, fails})
	}
}

func TestAnUnknownServerIsHostedIfItSpeaksHTTPS(t *testing.T) {
	rig.Equal(t, writing{said: readJSON}.fate(), readRuns)
	rig.Contains(t, writing{address: "https://scripted.invalid", said: readJSON}.fate(), "told: ")
	rig.Equal(t, writing{provider: "vllm", address: "https://scripted.invalid", said: readJSON}.fate(), readRuns)
}

func TestWrittenArgumentsGetTheTypesOfTheSchema(t *testing.T) {
	confirmed := Situation{PointedOut: []string{"typed"}}
	said := "<function=typed>"
	for key, value := range map[string]string{"s": "12\n", "n": "12", "b": "True", "l": "['x', 2]", "either": "7", "any": "1.5", "stray": "3"} {
		said += fmt.Sprintf("\n<parameter=%s>\n%s\n</parameter>", key, value)
	}
	for _, wire := range []string{"chat", "responses", "messages"} {
		rig.Equal(t, writing{wire: wire, said: said + "</function>", Situation: confirmed}.fate(), `|typed{"any":1.5,"b":true,"either":"7","l":["x",2],"n":12,"s":"12\n","stray":"3"}`)
	}
	rig.Equal(t, writing{said: "<function=typed><parameter=n>many</parameter></function>", Situation: confirmed}.fate(), `|typed{"n":"many"}`)
}

func TestAnArgumentMayHoldAMark(t *testing.T) {
	rig.Equal(t, writing{said: `<tool_call>{"name":"read","arguments":{"path":"</tool_call>"}}</tool_call>`}.fate(), `|read{"path":"</tool_call>"}`)
}
