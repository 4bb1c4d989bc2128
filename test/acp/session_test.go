package acp_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const tenLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"

func TestATurnIsShownAndLoadedAgain(t *testing.T) {
	c := start(t)
	c.Write("a.txt", tenLines)
	c.complete(
		Call("read_file", "path", "a.txt", "offset", 2).And(Call("grep_files", "pattern", "9")).Saying("Let me look."),
		Edit("a.txt", "9", "nine"), Write("new/b.txt", "b\n"), Call("delete_file", "path", "new/b.txt"), Read("none"), Bash("echo '```'"), Say("It is done."))
	want := []string{
		"completed read: Read `a.txt:2` /project/a.txt:2", "completed search: Search for `9`",
		"completed edit: Edit a.txt /project/a.txt:9", "completed edit: Write new/b.txt /project/new/b.txt:1",
		"completed delete: Delete `new/b.txt` /project/new/b.txt:1", "failed read: Read `none` /project/none", "completed execute: echo '```'",
	}
	live := c.screen()
	rig.Equal(t, live.lines(), want)
	rig.Equal(t, []string{live.user, live.agent}, []string{"", "Let me look.It is done.\n\n> 1 file changed, no check seen to pass since.\n\n"})
	rig.Equal(t, render(live.calls[2].content), tenLines+" => "+strings.Replace(tenLines, "9", "nine", 1))
	rig.Equal(t, render(live.calls[3].content), "(new) => b\n")
	rig.Contains(t, render(live.calls[6].content), "``````\n```\n", "exit status 0")
	rig.Must(t, c.leave())

	next := connect(t, c.Project, true, true)
	listed := next.must("session/list", object{"cwd": c.Dir})["sessions"].([]any)[0].(object)
	rig.Equal(t, []any{listed["sessionId"], listed["title"], listed["cwd"]}, []any{c.session, "do the task", c.Dir})
	rig.Equal(t, next.must("session/list", object{"cwd": c.Root})["sessions"], any([]any{}))
	next.session = c.session
	next.must("session/load", object{"cwd": c.Dir, "mcpServers": []any{}})
	past := next.screen()
	rig.Equal(t, past.lines(), want)
	rig.Equal(t, []string{past.user, past.agent}, []string{"do the task\n", live.agent})
	rig.Equal(t, render(past.calls[2].content), "6\n7\n8\n9\n10\n => 6\n7\n8\nnine\n10\n")
	rig.Equal(t, len(next.complete(Read("a.txt"))), 8)

	// To resume is to load without the replay.
	next.must("session/close", object{})
	rig.Contains(t, next.send("hello"), "is not open")
	next.must("session/resume", object{"cwd": c.Dir})
	rig.Equal(t, []int{len(next.screen().calls), len(next.complete())}, []int{8, 8})
}

func TestMentions(t *testing.T) {
	c := start(t)
	c.Write("my file.go", "on disk\n")
	c.Write(".env", "TOKEN=made-up")
	uri := "file://" + c.Path("my%20file.go")
	embed := func(uri, text string) object {
		return object{"type": "resource", "resource": object{"uri": uri, "text": text}}
	}
	rig.Equal(t, c.send("compare ", object{"type": "resource_link", "name": "a", "uri": uri}, " with", embed(uri+"#L3:4", "picked\nlines\n"),
		embed("https://example.test/page", "a page"), embed("file://"+c.Path(".env"), "TOKEN=made-up")), "end_turn")
	asked := strings.Join(c.Model.Requests()[0].Texts(""), "\n")
	rig.Contains(t, asked, "compare `my file.go` with `my file.go:3-4` `https://example.test/page`", "my file.go:3-4:\n```\npicked\nlines\n```", "```\na page\n```")
	rig.Lacks(t, asked, "on disk", "made-up")
}

func TestBadRequestsSayWhatToDo(t *testing.T) {
	c := start(t)
	rig.Contains(t, c.send(" "), "the message is empty")
	rig.Contains(t, c.send("see", object{"type": "image", "data": "", "mimeType": "image/png"}), "is empty")
	rig.Contains(t, c.send("/resume"), "nothing has run")
	refused := func(method string, params object) string {
		params["mcpServers"] = []any{}
		_, err := c.call(method, params)
		return words(err)
	}
	rig.Contains(t, refused("session/new", object{"cwd": "project"}), "must be absolute")
	rig.Contains(t, refused("session/new", object{"cwd": c.Path("none")}), "no such file")
	rig.Contains(t, refused("session/set_mode", object{"modeId": "yolo"}), "not one of the modes")

	rig.Must(t, os.WriteFile(c.Config, nil, 0o600))
	rig.Contains(t, c.send("hello"), "error: no model is chosen", "agentd setup")
	c.Configure("limits.stesp = 3")
	rig.Contains(t, c.send("hello"), "config.toml:4", "stesp")
	rig.Contains(t, refused("session/new", object{"cwd": c.Dir}), "config.toml:4", "stesp")
	c.Configure()
	c.Model.Play(Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"bad key"}}`, http.StatusUnauthorized)
	}})
	rig.Contains(t, c.send("hello"), "error: Refused by the provider", "bad key")
	rig.Equal(t, c.send("/resume"), "end_turn")

	rig.Contains(t, refused("session/load", object{"cwd": c.Dir, "sessionId": "last"}), "there is no session")
	rig.Contains(t, refused("session/load", object{"cwd": c.Root}), "belongs to "+c.Dir)
	rig.Equal(t, c.send("still open"), "end_turn")
}

func TestAMessagePastTheLimitEndsTheConnectionAndSaysSo(t *testing.T) {
	t.Parallel()
	cmd := rig.NewProject(t).Command("acp")
	cmd.Stdin = strings.NewReader(strings.Repeat("x", 11<<20))
	output, err := cmd.CombinedOutput()
	rig.Contains(t, fmt.Sprint(err, string(output)), "exit status 1", "more than 10 MiB")
}

func TestModes(t *testing.T) {
	c := start(t, `approval = "read-only"`, "sandbox.enabled = false")
	opened := c.must("session/new", object{"cwd": c.Dir, "mcpServers": []any{}})
	rig.Equal(t, opened["modes"].(object)["currentModeId"], "read-only")
	rig.Failed(t, c.complete(Write("a", ""))[0], "denied")

	option := c.must("session/set_config_option", object{"configId": "mode", "value": "auto"})["configOptions"].([]any)[0]
	rig.Equal(t, option.(object)["currentValue"], "auto")
	rig.Worked(t, c.complete(Bash("touch b").After(func() { _, _ = c.call("session/set_mode", object{"modeId": "autonomous"}) }))[1])
	rig.Contains(t, c.screen().agent, "holds from your next message on")

	c.complete(MakePlan("Make c: test -f c", "Polish"), Mark(1, "in_progress"), Bash("touch c"), Mark(1, "done"),
		Call("update_task", "id", 2, "status", "skipped", "result", "not needed"))
	s := c.screen()
	rig.Equal(t, []string{s.plans[0], s.plans[1], s.plans[len(s.plans)-1]}, []string{
		"Make c · check: `test -f c`: pending, Polish: pending",
		"Make c · check: `test -f c`: in_progress, Polish: pending",
		"Make c · check: `test -f c`: completed, Polish (skipped): completed"})
	rig.Contains(t, s.agent, "Autonomous run: at most 50 turns", "[x]")
	rig.Equal(t, len(c.questions), 0)
}

func TestUndo(t *testing.T) {
	c := start(t)
	rig.Equal(t, c.send("/undo"), "end_turn")
	c.Write("a", tenLines)
	c.complete(Edit("a", "9", "nine"))
	c.typeIn("a", "mine\n"+c.Read("a"))
	rig.Equal(t, c.send("/undo"), "end_turn")
	rig.Equal(t, c.Read("a"), "mine\n"+tenLines)
	rig.Contains(t, c.screen().agent, "nothing to undo", `Undid "do the task"`)
}

// hang returns a reply that never comes, and a channel that says that it is waited for.
func hang() (Reply, <-chan struct{}) {
	waiting := make(chan struct{})
	return Reply{Raw: func(_ http.ResponseWriter, r *http.Request) {
		close(waiting)
		<-r.Context().Done()
	}}, waiting
}

func TestCancel(t *testing.T) {
	c := start(t, rig.Asking, `permissions.allow = ["touch"]`)
	c.Model.Play(Bash("touch started && sleep 600"))
	stop := c.sendBehind("wait")
	rig.Await(t, "the command", func() bool { return c.Has("started") })
	c.cancel()
	rig.Equal(t, <-stop, "cancelled")
	rig.Equal(t, c.screen().calls[0].status, "failed")

	c.Model.Play(Bash("mkdir asked"))
	stop = c.sendBehind("ask")
	c.awaitQuestion()
	c.cancel()
	rig.Equal(t, []any{<-stop, c.Has("asked")}, []any{"cancelled", false})

	// A second prompt takes the place of one that is going.
	never, waiting := hang()
	c.Model.Play(never)
	stop = c.sendBehind("first")
	<-waiting
	rig.Equal(t, []string{c.send("second"), <-stop}, []string{"end_turn", "cancelled"})
}

func TestARunThatTheClientLeftKeepsItsLimits(t *testing.T) {
	c := start(t, "sandbox.enabled = false", "model.input_price = 0", "model.output_price = 10")
	c.must("session/set_mode", object{"modeId": "autonomous"})
	never, waiting := hang()
	c.Model.Play(MakePlan("Wait"), never)
	c.sendBehind("work")
	<-waiting
	rig.Must(t, c.leave())

	next := connect(t, c.Project, true, true)
	next.session = c.session
	next.must("session/load", object{"cwd": c.Dir, "mcpServers": []any{}})
	rig.Contains(t, next.screen().agent, "Send /resume")
	next.Model.Play(Mark(1, "done"))
	next.send("/resume")
	rig.Contains(t, next.screen().agent, "Used so far")
}

func TestSessionsRunSideBySideEachInItsFolders(t *testing.T) {
	c := start(t)
	never, waiting := hang()
	c.Model.Play(never, Write("here", ""), Write(c.Path("../more/there"), ""), Write(c.Path("not here"), ""))
	stop := c.sendBehind("wait")
	<-waiting
	c.Write("../other/file", "")
	c.Write("../more/file", "")
	other := c.must("session/new", object{"cwd": c.Path("../other"), "additionalDirectories": []string{c.Path("../more")}, "mcpServers": []any{}})
	c.must("session/prompt", object{"sessionId": other["sessionId"], "prompt": []any{object{"type": "text", "text": "write"}}})
	rig.Equal(t, []bool{c.Has("../other/here"), c.Has("../more/there"), c.Has("not here")}, []bool{true, true, false})
	c.must("session/close", object{})
	rig.Equal(t, <-stop, "cancelled")
}
