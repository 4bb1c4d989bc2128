package agent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func remove(path string) Reply { return Call("delete_file", "path", path) }

func TestNoFileToolLeavesTheWorkspace(t *testing.T) {
	h := newHarness(t)
	outside := h.Write("../project-two/secret.txt", "not yours\n")
	h.link(outside, "absolute")
	h.link("../project-two", "folder")
	h.link("../project-two/new.txt", "dangling")
	for _, path := range []string{"../project-two/secret.txt", outside, "absolute", "folder/secret.txt", "folder/../project-two/secret.txt", "dangling", "nowhere/../../x"} {
		for _, result := range h.complete(Read(path), Write(path, "mine"), Edit(path, "yours", "mine"), Call("stat_file", "path", path), Call("repo_map", "path", path)) {
			rig.Failed(t, result, "outside_workspace")
		}
	}
	for _, result := range h.complete(Call("list_directory", "path", "folder"), remove("folder/secret.txt"), Call("grep_files", "pattern", ".", "path_pattern", "../**")) {
		rig.Failed(t, result, "outside_workspace")
	}
	rig.Equal(t, h.one(Call("grep_files", "pattern", "yours")), "[No matches]\n")

	rig.Must(t, os.Link(outside, h.Path("hard")))
	rig.Worked(t, h.complete(Write("hard", "mine"), remove("absolute"))...)
	rig.Equal(t, h.Read("../project-two/secret.txt"), "not yours\n")
	rig.Equal(t, h.Has("../project-two/new.txt") || h.Has("absolute"), false)
}

func TestALinkSwappedDuringTheQuestionIsCheckedAgain(t *testing.T) {
	h := newHarness(t, `approval = "ask"`)
	h.Write("dir/a.txt", "text\n")
	h.Write("../other/a.txt", "text\n")
	h.answers = []string{"Allow"}
	h.onEvent = func(_ *agent.Run, e event.Event) {
		if _, ok := e.(event.Question); ok {
			h.sh("rm -r dir && ln -s ../other dir")
		}
	}
	rig.Failed(t, h.one(Edit("dir/a.txt", "text", "mine")), "outside_workspace")
	rig.Equal(t, h.Read("../other/a.txt"), "text\n")
}

func TestLinksThatStayInsideWorkAndStayLinks(t *testing.T) {
	h := newHarness(t)
	other := h.Write("../other/b.txt", "one\n")
	h.link(h.Write("real/a.txt", "one\n"), "absolute")
	h.link("real", "folder")
	h.link(other, "across")
	h.link("project", "../alias")
	h.folders = []string{h.Path("../alias"), h.Path("../other")}
	rig.Worked(t, h.complete(Edit("absolute", "one", "two"), Edit(h.Path("../alias/folder/a.txt"), "two", "three"), Edit("across", "one", "two"))...)
	rig.Equal(t, h.sh("test -L absolute -a -L across && cat real/a.txt ../other/b.txt"), "three\ntwo\n")
	rig.Equal(t, h.one(Call("grep_files", "pattern", "t")), other+":1:two\nreal/a.txt:1:three\n")
	rig.Contains(t, h.lastRequest("system"), h.Path("../other"))
}

func TestEditsChangeOnlyTheirSpan(t *testing.T) {
	h := newHarness(t)
	for before, want := range map[string]string{
		"\xef\xbb\xbfold\r\nend":                  "\xef\xbb\xbfné\r\nw\r\nend",
		"\x80\x81 old\n":                          "\x80\x81 n\xe9\nw\n",
		"\ufeffé \xff old\n":                      "\ufeffé \xff né\nw\n",
		"\xff\xfeo\x00l\x00d\x00\r\x00\n\x00":     "\xff\xfen\x00\xe9\x00\r\x00\n\x00w\x00\r\x00\n\x00",
		"\xfe\xff\xd8\x3d\xde\x80\x00o\x00l\x00d": "\xfe\xff\xd8\x3d\xde\x80\x00n\x00\xe9\x00\n\x00w",
	} {
		rig.Must(t, os.Chmod(h.Write("a.txt", before), 0o750))
		rig.Worked(t, h.one(Edit("a.txt", "old", "né\nw")))
		rig.Equal(t, h.Read("a.txt"), want)
		rig.Contains(t, h.sh("ls -lA"), "-rwxr-x---")
	}
	rig.Equal(t, h.sh("ls -A"), "a.txt\n")

	h.Write("a.txt", "caf\xe9\r\nold\r\n")
	results := h.complete(Edit("a.txt", "old", "🚀"), Write("a.txt", "café\nnew\n"))
	rig.Contains(t, results[0], "error: invalid_args", "Windows-1252 cannot hold '🚀'")
	rig.Equal(t, h.Read("a.txt"), "caf\xe9\r\nnew\r\n")
}

func TestWhatSomeoneElseChangedIsNotOverwritten(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "one\ntwo\n")
	theirs := func() { h.Write("a.txt", "one\nthe user's\n") }
	results := h.complete(Read("a.txt"), Write("a.txt", "").After(theirs), remove("a.txt"), Edit("a.txt", "one", "1"), Write("a.txt", ""),
		Read("a.txt"), Bash("echo command >> a.txt"), Read("a.txt"), Bash("echo again >> a.txt"), Write("a.txt", "mine\n"))
	for _, i := range []int{1, 2, 4} {
		rig.Failed(t, results[i], "stale")
	}
	rig.Equal(t, results[7], "1|1\n2|the user's\n3|command\n")
	rig.Worked(t, results[9])
	rig.Equal(t, strings.Count(h.lastRequest("user"), "Someone else"), 1)

	// What the agent has seen outlasts the process.
	theirs()
	h.run(agent.Request{Session: "last", Prompt: "go on"}, Write("a.txt", ""))
	rig.Failed(t, h.Results()[10], "stale")
}

func TestTheModelIsToldOnceOfChangesByOthers(t *testing.T) {
	h := newHarness(t)
	for _, name := range []string{"saved", "dir/moved", "touched", "gone"} {
		h.Write(name, "text\n")
	}
	meanwhile := func() { h.sh("echo new > tmp; mv tmp saved; mv dir other; touch touched; rm gone") }
	h.complete(Read("saved").And(Read("dir/moved"), Read("touched"), Read("gone")), Read("x").After(meanwhile), Read("y"), Read("z"))
	h.run(agent.Request{Session: "last", Prompt: "go on"})
	rig.Equal(t, strings.Count(h.lastRequest("user"), "[agentd]"), 1)
	rig.Contains(t, h.lastRequest("user"), "Someone else has changed saved", "+new", ": dir/moved, gone\n")
}

func TestProtectedPaths(t *testing.T) {
	h := newHarness(t, `permissions.protected = ["*.pem", "/vault/"]`)
	h.Env = append(h.Env, "AGENTD_STATE_DIR="+h.Path("state"))
	for _, name := range []string{".git/config", "sub/.git/HEAD", "a/id.pem", "vault/deep/x", "a/vault/open"} {
		h.Write(name, "needle\n")
	}
	h.link(".git/config", "link")
	for _, path := range []string{".git/config", ".GIT/hooks/x", "sub/.git/HEAD", "link", ".agentd.toml", "a/id.pem", "vault/new", "state/x", h.Config} {
		rig.Failed(t, h.one(Write(path, "x")), "protected")
	}
	executable, err := os.Executable()
	rig.Must(t, err)
	for _, result := range h.complete(Read("a/id.pem"), Read("vault/deep/x"), Read("state/agentd.db"), Read(h.Config), Read(executable), remove(".git/config")) {
		rig.Failed(t, result, "protected")
	}
	rig.Equal(t, h.complete(Read(".git/config"), Call("grep_files", "pattern", "needle")), []string{"1|needle\n", "a/vault/open:1:needle\n"})
}

func TestDependenciesCanBeReadButNotWritten(t *testing.T) {
	rig.Need(t, "go")
	h := newHarness(t, `permissions.readable = ["~/notes"]`)
	paths := []string{
		strings.TrimSpace(h.sh("go env GOROOT")) + "/src/errors/errors.go",
		h.Write("../home/go/pkg/mod/example.invalid/m@v1/m.go", "package errors\n"),
		h.Write("../home/.cargo/registry/src/c/lib.rs", "package errors\n"),
		h.Write("../home/notes/n.txt", "package errors\n"),
	}
	for _, path := range paths {
		results := h.complete(Read(path), Call("grep_files", "pattern", "^package", "path_pattern", path), Bash("grep ^package "+path), Edit(path, "no such text", ""))
		for _, result := range results[:3] {
			rig.Contains(t, result, "package errors")
		}
		rig.Contains(t, results[3], "error: outside_workspace", "only be read")
	}
	rig.Failed(t, h.one(Read(h.Write("../home/.cargo/credentials.toml", ""))), "outside_workspace")
}

func TestOddFilesGetQuickResultsThatNameTheCause(t *testing.T) {
	h := newHarness(t, `permissions.readable = ["/dev"]`)
	h.Write("data.bin", "needle\x00\x01")
	h.Write("line.txt", strings.Repeat("x", 10<<20)+" needle")
	h.Write("bad\xff.txt", "needle\n")
	rig.Must(t, os.Truncate(h.Write("huge.log", ""), 2<<30))
	h.sh("mkfifo pipe; ln -s loop loop")
	for path, says := range map[string]string{
		"data.bin": "error: binary: ", "huge.log": "error: too_large: ", "pipe": "FIFO", "/dev/zero": "device", "loop": "cycle of symlinks", "line.txt": "was cut",
	} {
		rig.Contains(t, h.one(Read(path)), says)
	}
	results := h.complete(Write("pipe", "x"), Call("grep_files", "pattern", "needle"), Call("list_directory", "path", "."), Call("stat_file", "path", "huge.log"), Edit("line.txt", "needle", "pin"))
	rig.Contains(t, results[0], "FIFO")
	rig.Contains(t, results[1], `"bad\xff.txt" (the name is not UTF-8`, "line.txt:1:…x", "x needle\n", "Too large to search; use grep in bash: huge.log")
	rig.Lacks(t, results[1], "data.bin")
	rig.Contains(t, results[2], "loop -> loop\n", "pipe (FIFO)\n")
	rig.Contains(t, results[3], "2147483648 bytes")
	rig.Worked(t, results[4])
}

func TestALongFileIsReadInParts(t *testing.T) {
	h := newHarness(t)
	h.Write("long.txt", h.sh("seq 20000"))
	first := h.one(Read("long.txt"))
	var next int
	_, err := fmt.Sscanf(first[strings.LastIndex(first, "offset"):], "offset %d]", &next)
	rig.Must(t, err)
	rig.Contains(t, first, fmt.Sprintf("\n%d|%[1]d\n[Lines 1-%[1]d of 20000", next-1))
	rig.Equal(t, len(first) <= 32<<10, true)
	rig.Contains(t, h.one(Call("read_file", "path", "long.txt", "offset", next, "limit", 1)), fmt.Sprintf("%d|%[1]d\n[", next))
}
