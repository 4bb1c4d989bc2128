package agent_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func fees(count int) string {
	var b strings.Builder
	for n := range count {
		fmt.Fprintf(&b, "def fee_%d():\n    return %d\n\n", n, n)
	}
	return b.String()
}

func TestAPlaceholderDeletesNothing(t *testing.T) {
	h := newHarness(t)
	h.Write("fees.py", fees(9))
	for _, result := range h.complete(
		Write("fees.py", "def fee_0():\n    return 100\n\n# ... rest of the file unchanged ...\n"),
		Edit("fees.py", fees(4), "# ... existing code ...\ndef fee_3():\n    return 30\n"),
		patch("*** Delete File: fees.py\n*** Add File: fees.py\n+def fee_0():\n+    return 1\n+# (other functions stay the same)"),
	) {
		rig.Failed(t, result, "invalid_args")
		rig.Contains(t, result, "in place of")
	}
	rig.Equal(t, h.Read("fees.py"), fees(9))
}

func TestLineNumbersAreLeftOut(t *testing.T) {
	h := newHarness(t)
	h.Write("fees.txt", "day\nnight\nweek\n")
	results := h.complete(Write("fees.txt", "1|day\n2|dusk\n3|week\n"), Edit("fees.txt", "3|week", "3|month"), Write("people.txt", "1|Ann\n2|Bo\n"))
	rig.Contains(t, results[0], "line numbers")
	rig.Equal(t, h.Read("fees.txt"), "day\ndusk\nmonth\n")
	rig.Equal(t, h.Read("people.txt"), "1|Ann\n2|Bo\n")
}

func TestAChangeThatBreaksTheSyntaxSaysSo(t *testing.T) {
	rig.Need(t, "python3")
	rig.Need(t, "node")
	for _, c := range []struct{ name, valid, broken, language string }{
		{"a.json", "{\n\"a\": 1\n}\n", "{\n\"a\": 1,\n}\n", "JSON: line 3"},
		{"tsconfig.json", "{ // strict\n\"a\": [\"//,]\",],\n}\n", "{ // strict\n\"a\" 1\n}\n", "JSON: line 2"},
		{"a.toml", "a = 1\n", "a = 1\nb = \n", "TOML: line 2"},
		{"a.yml", "a: ${{ b }}\n---\nc: !Ref d\n", "a: 1\n b: 2\n", "YAML: line 2"},
		{"b.yml", "a:\n  b: 1\nb: 2\n", "a:\nb: 1\nb: 2\n", "YAML: line 3"},
		{"a.go", "package a\n", "Here is the function.\n", "Go: line 1"},
		{"a.sh", "if a; then b; fi\n", "a\nif a; then b\n", "shell: line 2"},
		{"run", "#!/usr/bin/env python3\nprint('é')\n", "#!/usr/bin/env python3\nprint(\n", "Python: line 2"},
		{"a.py", "# coding: latin-1\ndef f():\n    pass\n", "def f():\npass\n", "Python: line 2"},
		{"a.js", "with (a) { return }\n", "import a from 'a'\nlet b = ;\n", "JavaScript: line 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHarness(t)
			results := h.complete(Write(c.name, c.valid), Write(c.name, c.broken), Write(c.name, c.broken+"\n"), Write("new/"+c.name, c.broken))
			rig.Equal(t, results[0], "Created "+c.name)
			rig.Contains(t, results[1], c.name+" is now not valid "+c.language)
			rig.Equal(t, results[2], "Edited "+c.name)
			rig.Contains(t, results[3], "not valid "+c.language)
		})
	}
}

func TestADialectIsNotCalledBroken(t *testing.T) {
	h := newHarness(t)
	for name, content := range map[string]string{
		"chart.yaml": "{{- if .Values.on }}\na: {{ .b }}\n{{- end }}\n",
		"view.js":    "export const view = () => <p>tide</p>\n",
		"z.sh":       "#!/bin/zsh\nfor a (1 2) print $a\n",
		"empty.json": "",
	} {
		rig.Equal(t, h.one(Write(name, content)), "Created "+name)
	}
}

func TestAnInterpreterInTheWorkspaceIsNotRun(t *testing.T) {
	h := newHarness(t)
	h.Write(".venv/bin/python3", "#!/bin/sh\n: > "+h.Path("ran")+"\n")
	h.sh("chmod +x .venv/bin/python3")
	h.Env = append(h.Env, "PATH="+h.Path(".venv/bin"))
	rig.Equal(t, h.one(Write("a.py", "a = (\n")), "Created a.py")
	rig.Equal(t, h.Has("ran"), false)
}

func TestAValueIsWrittenAsJSON(t *testing.T) {
	h := newHarness(t)
	h.Write("old.json", "{\n\t\"a\": 1\n}\n")
	value := json.RawMessage(`{"z":12345678901234567890,"a":[1]}`)
	results := h.complete(
		Call("write_file", "path", "new.json", "content", value),
		Call("write_file", "path", "old.json", "content", value),
		Call("write_file", "path", "a.py", "content", []string{"a = 1", "b = 2"}))
	rig.Equal(t, h.Read("new.json"), "{\n  \"z\": 12345678901234567890,\n  \"a\": [\n    1\n  ]\n}\n")
	rig.Contains(t, h.Read("old.json"), "{\n\t\"z\"")
	rig.Failed(t, results[2], "invalid_args")
}

func TestSeveralEditsAreMadeAllOrNone(t *testing.T) {
	h := newHarness(t)
	h.Write("a.txt", "one\r\ntwo\r\nthree\r\n")
	edits := func(list string) Reply {
		return Call("edit_file", "path", "a.txt", "old", "", "new", "", "edits", json.RawMessage(list))
	}
	results := h.complete(
		edits(`[{"old":"one","new":"1"},{"old":"four","new":"4"}]`),
		edits(`[{"old":"one"}]`),
		Call("edit_file", "path", "a.txt", "old", "one"),
		edits(`[{"old":"one","new":"1\n1.5"},{"old_string":"1.5\ntwo\n","new_string":""}]`))
	rig.Failed(t, results[0], "no_match")
	rig.Contains(t, results[0], "edit 2 of 2")
	rig.Failed(t, results[1], "invalid_args")
	rig.Failed(t, results[2], "invalid_args")
	rig.Equal(t, results[3], "Edited a.txt in 2 places")
	rig.Equal(t, h.Read("a.txt"), "1\r\nthree\r\n")
}

func TestARewriteThatLosesMostOfAFileIsRefusedOrNoted(t *testing.T) {
	h := newHarness(t)
	h.Write("a.c", "int a;\n"+strings.Repeat("int b;\n", 40))
	results := h.complete(Write("a.c", "int a;\n// and so forth\n"), Write("a.c", "int a;\n"))
	rig.Failed(t, results[0], "invalid_args")
	rig.Equal(t, results[1], "Edited a.c\nIt had 41 lines, and now has 1.")
}
