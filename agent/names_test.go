package agent_test

import (
	"os"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestANameThatLooksTheSameFindsItsFile(t *testing.T) {
	const (
		onDisk = "Cafe\u0301/9.15\u202fAM/fee\u00a0list.py"
		folder = "Café/9.15 AM"
		typed  = folder + "/fee list.py"
	)
	h := newHarness(t)
	h.Write(onDisk, "def one(): pass\n")
	results := h.complete(Read(typed), Call("stat_file", "path", h.Path(typed)), Call("list_directory", "path", folder), Call("repo_map", "path", folder),
		Call("grep_files", "pattern", "one", "path", typed), Call("grep_files", "pattern", "one", "path_pattern", "**/fee l*.py"),
		Edit(typed, "one", "two"), Write(typed, "three\n"), Write(folder+"/new", "new\n"))
	rig.Worked(t, results...)
	rig.Contains(t, results[5], onDisk+":1:")
	rig.Equal(t, h.sh("find . -type f | sort"), "./"+onDisk+"\n./Cafe\u0301/9.15\u202fAM/new\n")
	rig.Equal(t, h.Read(onDisk), "three\n")

	rig.Worked(t, h.one(remove(typed)))
	rig.Equal(t, h.Has(onDisk), false)
	h.undo()
	rig.Equal(t, h.Read(onDisk), "three\n")
}

func TestOfTwinsOnlyTheExactNameIsTaken(t *testing.T) {
	h := newHarness(t)
	h.Write("a\u00a0b", "first\n")
	h.Write("a\u202fb", "second\n")
	results := h.complete(Read("a\u202fb"), Write("a b", "third\n"))
	rig.Equal(t, results[0], "1|second\n")
	rig.Contains(t, results[1], "error: ambiguous", `a\u00a0b`, `a\u202fb`)
	rig.Equal(t, h.Has("a b"), false)
}

func TestTheRulesJudgeTheFileThatALookAlikeNameOpens(t *testing.T) {
	h := newHarness(t, `permissions.protected = ["données"]`)
	h.Write("donne\u0301es/a.txt", "closed\n")
	h.Write(".env", "A=1\n")
	h.Write(".vscode/tasks.json", "{}\n")
	h.link(h.Write("../outside.txt", "outside\n"), "way\u00a0out")
	h.link(".env", "my\u00a0settings")
	h.link(".vscode", "my\u00a0editor")
	results := h.complete(Read("données/a.txt"), Read("donne\u0301es/a.txt"), Read("way out"), Read("my settings"), Write("my editor/tasks.json", "[]\n"))
	for i, kind := range []string{"protected", "protected", "outside_workspace", "denied", "denied"} {
		rig.Failed(t, results[i], kind)
	}
}

func TestUndoTellsTwinsApart(t *testing.T) {
	h := newAuto(t)
	h.Write("a b", "one\n")
	h.complete(Bash("mv 'a b' 'a\u00a0b'"))
	h.undo()
	rig.Equal(t, h.Read("a b"), "one\n")
	rig.Equal(t, h.Has("a\u00a0b"), false)
}

func TestNotFoundNamesTheNearestPaths(t *testing.T) {
	h := newHarness(t)
	for _, name := range []string{"sort.js", "lib/Merge.ts", "lib/helpers/strings.go", "web/index.ts", "other/deep/index.js"} {
		h.Write(name, "x\n")
	}
	rig.Must(t, os.Mkdir(h.Path("empty"), 0o755))
	for _, c := range []struct {
		call Reply
		want string
	}{
		{Read("js/sort.js"), "sort.js?"},
		{Read("web/index.js"), "web/index.ts or other/deep/index.js?"},
		{Read("sort.js/sort.js"), "sort.js?"},
		{Edit("lib/merge.ts", "x", "y"), "lib/Merge.ts?"},
		{remove("lib/helpers/stirngs.go"), "lib/helpers/strings.go?"},
		{Read(`lib\helpers\strings.go`), "lib/helpers/strings.go?"},
		{Call("stat_file", "path", "emty"), "empty/?"},
		{Call("list_directory", "path", "helpers"), "lib/helpers/?"},
		{Call("repo_map", "path", "libs"), "lib/?"},
		{Call("grep_files", "pattern", "x", "path", "src/sort.ts"), "sort.js?"},
	} {
		rig.Contains(t, h.one(c.call), "error: not_found", "Did you mean "+c.want)
	}
}

func TestNotFoundNamesNothingThatASearchWouldSkip(t *testing.T) {
	h := newHarness(t, `permissions.protected = ["closed", "*.key.txt"]`)
	h.Write(".gitignore", "build\n")
	for _, name := range []string{"closed/plan.txt", "build/plan.txt", ".git/plan.txt", "../plan.txt", "api/.env", "api/a.key.txt"} {
		h.Write(name, "A=1\n")
	}
	for _, result := range h.complete(Read("plan.txt"), Read("web/.env"), Read("a.key.md"), Read("close")) {
		rig.Failed(t, result, "not_found")
		rig.Lacks(t, result, "Did you mean")
	}
}
