package acp_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

func TestUnsavedTextIsReadAndKept(t *testing.T) {
	c := start(t)
	c.Write("a", "saved\n")
	c.typeIn("a", "saved\ntyped\n")
	results := c.complete(Write("a", "lost\n"), Call("delete_file", "path", "a"), Read("a"),
		Call("grep_files", "pattern", "more").After(func() { c.typeIn("a", "saved\ntyped more\n") }), Bash("cat a"), Edit("a", "saved", "edited"))
	rig.Failed(t, results[0], "stale")
	rig.Failed(t, results[1], "stale")
	rig.Equal(t, results[2:4], []string{"1|saved\n2|typed\n", "a:2:typed more\n"})
	if workspace.Enforced().Namespaces {
		rig.Contains(t, results[4], "typed more")
	}
	rig.Equal(t, []any{c.Read("a"), c.writes}, []any{"edited\ntyped more\n", []string{c.Path("a")}})
}

func TestTypingJustBeforeAWriteIsKept(t *testing.T) {
	c := start(t)
	c.Write("a", "old\n")
	c.Model.Play(Edit("a", "old", "new").After(func() {
		c.with(func() {
			c.reads, c.onRead = nil, func(_ context.Context, n int) {
				if n == 2 { // the edit has been worked out
					c.typeIn("a", "old\ntyped\n")
				}
			}
		})
	}))
	rig.Equal(t, []string{c.send("edit"), c.Read("a")}, []string{"end_turn", "new\ntyped\n"})
}

func TestTheModelHearsOfTypingBetweenTurns(t *testing.T) {
	c := start(t)
	c.Write("a", "old\n")
	c.complete(Read("a"))
	c.typeIn("a", "typed\n")
	rig.Failed(t, c.complete(Write("a", "lost\n"))[1], "stale")
	rig.Contains(t, strings.Join(c.Model.Requests()[2].Texts(""), "\n"), "The user has changed a", "+typed")
}

func TestABufferThatIsYetToBeReloadedYieldsToTheDisk(t *testing.T) {
	c := start(t, `permissions.allow = ["cp"]`)
	c.Write("a", "one\n")
	c.Write("b", "two\n")
	c.typeIn("a", "one\n")
	rig.Worked(t, c.complete(Read("a"), Bash("cp b a"), Edit("a", "two", "three"), Edit("a", "three", "four").After(func() { c.typeIn("a", "two\n") }))...)
	rig.Equal(t, c.Read("a"), "four\n")
}

func TestFilesKeepTheirEncodingAndEndings(t *testing.T) {
	c := start(t)
	for name, file := range map[string]struct{ disk, buffer string }{
		"crlf":    {"old\r\nb\r\n", "old\nb\n"},
		"bom":     {"\uFEFFold\n", "old\n"},
		"latin":   {"old caf\xe9\n", "old café\n"},
		"garbled": {"old caf\xe9\n", "old caf\uFFFD\n"},
		"guessed": {"old caf\xe9\n", "old cafй\n"},
	} {
		c.Write(name, file.disk)
		c.typeIn(name, file.buffer)
		c.complete(Edit(name, "old", "new"))
		rig.Equal(t, c.Read(name), strings.Replace(file.disk, "old", "new", 1))
	}
}

func TestTheClientIsAskedOnlyAboutWhatTheAgentOpens(t *testing.T) {
	c := start(t, `permissions.protected = ["vault"]`, `permissions.readable = ["../library"]`)
	for _, name := range []string{"a.go", "vault", "../outside", "../library/b.go"} {
		c.Write(name, "package a\n")
	}
	c.Write("binary", "\x00\x01\x02")
	c.Write("large", strings.Repeat("a long line\n", 100_000))
	c.complete(Call("repo_map"), Call("grep_files", "pattern", "a"), Read("vault"), Read("../outside"), Read("../library/b.go"), Read("binary"), Read("large"))
	rig.Lacks(t, strings.ReplaceAll(strings.Join(c.reads, " "), c.Root, ""), "a.go", "vault", "outside", "library", "binary", "large")
}

func TestAClientThatFormatsOrRefuses(t *testing.T) {
	c := start(t)
	c.Write("a", "old\n")
	write := func(f func(string) (string, error)) func() { return func() { c.with(func() { c.onWrite = f }) } }
	results := c.complete(
		Edit("a", "old", "new").After(write(func(string) (string, error) { return "", errors.New("the buffer is read-only") })),
		Edit("a", "old", "newer").After(write(func(string) (string, error) { return "old\n", nil })),
		Edit("a", "old", "newest").After(write(func(s string) (string, error) { return strings.ToUpper(s), nil })))
	rig.Contains(t, results[0], "error: failed: the editor refused", "read-only")
	rig.Contains(t, results[1], "did not confirm")
	rig.Worked(t, results[2])
	rig.Equal(t, c.Read("a"), "NEWEST\n")
}

func TestClientsWithLessThanBothFileMethods(t *testing.T) {
	t.Parallel()
	p := rig.NewProject(t)
	p.Write("a", "old\n")
	p.Write("b", "old\n")
	c := connect(t, p, true, false).open(p.Dir)
	c.typeIn("a", "old\ntyped\n")
	results := c.complete(Edit("a", "old", "new"), Edit("b", "old", "new"))
	rig.Contains(t, results[0], "error: stale", "Ask the user to save it")
	rig.Equal(t, []any{p.Read("a"), p.Read("b"), len(c.writes)}, []any{"old\n", "new\n", 0})

	// To write a whole text into a buffer that cannot be read could wipe out typing.
	c = connect(t, p, false, true).open(p.Dir)
	c.complete(Edit("a", "old", "new"))
	rig.Equal(t, []any{p.Read("a"), len(c.reads), len(c.writes)}, []any{"new\n", 0, 0})
}

func TestAFolderBehindALinkKeepsTheClientsName(t *testing.T) {
	c := start(t)
	c.Write("a", "old\n")
	rig.Must(t, os.Symlink(c.Dir, c.Path("../link")))
	c.open(c.Path("../link")).typeIn("../link/a", "old\ntyped\n")
	c.complete(Edit("a", "old", "new"))
	rig.Equal(t, []any{c.Read("a"), c.screen().lines()}, []any{"new\ntyped\n", []string{"completed edit: Edit a /link/a:1"}})
}

func TestACancelDoesNotWaitForARead(t *testing.T) {
	c := start(t)
	c.Write("a", "old\n")
	c.with(func() {
		c.onRead = func(ctx context.Context, _ int) {
			c.cancel()
			<-ctx.Done()
		}
	})
	c.Model.Play(Edit("a", "old", "new"))
	rig.Equal(t, []string{c.send("edit"), c.Read("a")}, []string{"cancelled", "old\n"})
}
