package agent_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestArgumentsAreTakenUnderTheirOtherNames(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "one\ntwo\nthree\nfour\n")
	const middle = "2|two\n3|three\n[Lines 2-3 of 4. For more, call again with offset 4]"
	for _, arguments := range [][]any{
		{"file_path", "a.txt", "start_line", 2, "end_line", "3"},
		{"filePath", "a.txt", "view_range", []int{2, 3}, "explanation", "to see"},
		{"path", "a.txt", "file", "a.txt", "lines", "2-3"},
		{"path", "a.txt", "offset", 2, "lines", 2, "limit", nil},
	} {
		rig.Equal(t, h.one(Call("read_file", arguments...)), middle)
	}
	rig.Equal(t, h.complete(
		Call("read_file", "path", "a.txt", "view_range", []int{4, -1}),
		Call("edit_file", "file_path", "a.txt", "old_string", "one", "new_string", 1, "replaceAll", "False"),
		Call("write_file", "filename", "b.txt", "file_text", "new\n", "append", false),
		Call("bash", "cmd", []string{"bash", "-lc", "head -1 a.txt"}, "timeout_ms", 60000, "description", "look"),
		Call("bash", "command", []string{"echo", "a  $b"}),
	), []string{"4|four\n", "Edited a.txt", "Created b.txt", "1\nexit status 0", "a  $b\nexit status 0"})
}

func TestSearchesAndCommandsTakeOtherNamesToo(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "tide\n")
	h.Write("sub/b.txt", "low\nTide\n")
	h.Write("sub/c.md", "tide\n")
	rig.Equal(t, h.complete(
		Call("grep_files", "query", "tide", "directory", "sub", "include", "*.txt", "-i", true, "-B", 1, "-n", true),
		Call("grep_files", "regex", "TIDE", "glob", "*.md", "case_sensitive", false, "output_mode", "files_with_matches"),
		Call("bash", "command", "cat c.md", "cwd", "sub"),
	), []string{"sub/b.txt\n1-low\n2:Tide\n", "sub/c.md\n", "tide\nexit status 0"})
}

func TestAnUnknownArgumentIsNeverDroppedInSilence(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "one\n")
	results := h.complete(
		Call("read_file", "path", "a.txt", "colour", "red"),
		Call("write_file", "path", "a.txt", "content", "two\n", "mode", "append"),
		Call("write_file", "path", "a.txt", "content", "two\n", "file_path", "b.txt"),
		Call("edit_file", "path", "a.txt", "edits", []rig.Object{{"old": "one", "new": "1", "path": "b.txt"}}),
		Call("bash", "command", "rm a.txt", "dry_run", true))
	rig.Equal(t, results[0], "1|one\n[Ignored: colour. The arguments are read_file(path, offset?, limit?)]")
	for i, name := range []string{"mode", "file_path", "path in edits", "dry_run"} {
		rig.Failed(t, results[i+1], "invalid_args")
		rig.Contains(t, results[i+1], "no argument "+name)
	}
	rig.Equal(t, h.Read("a.txt"), "one\n")
}
