package acp_test

import (
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestCustomCommands(t *testing.T) {
	t.Parallel()
	p := rig.NewProject(t)
	p.Write(".agentd/commands/review.md", "Review $ARGUMENTS with care.\n")
	p.Write(".agentd/commands/resume.md", "Write my résumé.\n")
	p.Write(".agentd/commands/new.md", "Make a module.\n")
	p.Write(".agentd/commands/broken.md", "\x00\x01\x02")
	c := connect(t, p, true, true).open(p.Dir)
	rig.Await(t, "the commands", func() bool { return len(c.screen().commands) > 0 })
	const builtIn = "help model effort mode plan start auto diff isolate attempts runs apply resolve discard undo redo rewind fork cost compact init "
	rig.Equal(t, strings.Join(c.screen().commands, " "), builtIn+"new resume review")

	c.Model.Play(Write(".agentd/commands/added.md", "More."))
	c.answer("Allow")
	rig.Equal(t, c.send("/review ", object{"type": "resource_link", "name": "a.go", "uri": "file://" + p.Path("a.go")}), "end_turn")
	rig.Equal(t, c.Model.Requests()[0].Texts("user"), []string{"Review `a.go` with care."})
	rig.Equal(t, strings.Join(c.screen().commands, " "), builtIn+"added new resume review")
	c.command("/resume")
	c.command("/new")
	rig.Contains(t, string(c.LastRequest().Body), "Write my résumé.", "Make a module.")
	rig.Equal(t, strings.Count(c.screen().agent, "binary"), 1)
}

func TestCommandsThatCostNothing(t *testing.T) {
	c := start(t)
	rig.Contains(t, c.send("/rewnd 1"), "error: there is no command /rewnd", "Did you mean /rewind?")
	help := c.command("/help")
	rig.Contains(t, help, "- `/plan`: Plan first", "- `/resume`: Go on with a run that was stopped")
	rig.Lacks(t, help, "/new", "/exit")
	rig.Contains(t, c.command("/new"), "Use the editor")
	rig.Contains(t, c.command("/exit"), "Use the editor")
	rig.Contains(t, c.command("/cost"), "Nothing has been used yet.")
	rig.Contains(t, c.command("/effort"), "- `/effort default`: in use\n", "- `/effort high`\n")
	rig.Equal(t, len(c.Model.Requests()), 0)

	c.command("/src/main.go is broken")
	rig.Equal(t, c.LastRequest().Texts("user"), []string{"/src/main.go is broken"})
}

func TestCommandsMoveThePickers(t *testing.T) {
	c := start(t, rig.Asking)
	c.command("/model large")
	c.command("/effort high")
	rig.Equal(t, c.screen().options, "edits large high files")
	for _, line := range []string{"/plan", "/plan", "/auto", "/mode edits", "/mode read-only"} {
		c.command(line)
	}
	rig.Equal(t, c.screen().modes, []string{"plan", "edits", "autonomous", "edits", "read-only"})
	rig.Equal(t, c.screen().options, "read-only large high files")

	rig.Failed(t, c.complete(Write("a", ""))[0], "denied")
	rig.Contains(t, string(c.LastRequest().Body), `"model":"large"`)
}

func TestRewindAndRedo(t *testing.T) {
	c := start(t)
	c.Model.Play(Write("a", "one\n"))
	c.command("first")
	c.Model.Play(Write("a", "two\n"))
	c.command("second, <b>with</b> ``` in it")
	rig.Contains(t, c.command("/diff"), "```diff\n", "+two\n")
	rig.Contains(t, c.command("/rewind"), "- `/rewind 2 ?`: 2. second, \\<b>", "- `/rewind 1 ?`: 1. first")
	rig.Contains(t, c.command("/rewind 2 ?"), "- `/rewind 2 files`: Only the files")

	rig.Contains(t, c.command("/rewind 2"), "Rewound the conversation and the files", "``````\nsecond, <b>with</b> ``` in it\n``````")
	rig.Equal(t, c.Read("a"), "one\n")
	c.load()
	rig.Equal(t, []any{c.screen().user, len(c.screen().calls)}, []any{"first\n", 1})

	rig.Contains(t, c.command("/redo"), "Took back the rewind")
	rig.Equal(t, c.Read("a"), "two\n")
	c.load()
	rig.Equal(t, c.screen().lines(), []string{"completed edit: Write a /project/a:1", "completed edit: Write a /project/a:1"})
}

func TestForking(t *testing.T) {
	c := start(t)
	c.command("/mode read-only")
	c.command("first")
	rig.Contains(t, c.command("/fork 1"), "Open “Fork of first” from the editor's list", "```\nfirst\n```")
	_, err := c.call("session/fork", object{"cwd": c.Root})
	rig.Contains(t, words(err), "belongs to "+c.Dir)

	original := c.session
	forked := c.must("session/fork", object{"cwd": c.Dir})
	rig.Equal(t, forked["modes"].(object)["currentModeId"], "read-only")
	rig.Equal(t, len(c.must("session/list", object{"cwd": c.Dir})["sessions"].([]any)), 3)
	c.session = forked["sessionId"].(string)
	c.command("this way")
	rig.Contains(t, strings.Join(c.LastRequest().Texts("user"), "\n"), "first", "this way")
	c.session = original
	c.command("that way")
	rig.Equal(t, c.LastRequest().Texts("user"), []string{"first", "that way"})
}

func TestUsage(t *testing.T) {
	c := start(t, "model.context_tokens = 50000", "model.input_price = 1", "model.output_price = 2")
	c.command("first")
	first := c.screen().usage
	rig.Equal(t, []any{first.Size, first.Used > 0, first.Cost.Amount > 0, first.Cost.Currency}, []any{int64(50000), true, true, "USD"})
	c.command(strings.Repeat("second ", 500))
	second := c.screen().usage
	rig.Equal(t, []bool{second.Used > first.Used, second.Cost.Amount > first.Cost.Amount}, []bool{true, true})
	c.load()
	rig.Equal(t, c.screen().usage, second)

	// What has been paid stays paid.
	c.command("/rewind 2")
	rig.Equal(t, []any{c.screen().usage.Used, c.screen().usage.Cost}, []any{first.Used, second.Cost})
	c.command("/rewind 1")
	rig.Equal(t, c.screen().usage.Used, 0)
}

func TestACostThatIsUnknownIsNotSent(t *testing.T) {
	c := start(t, "# no _price")
	c.command("hello")
	usage := c.screen().usage
	rig.Equal(t, []any{usage.Used > 0, usage.Cost}, []any{true, (*sdk.Cost)(nil)})
}

func TestCompact(t *testing.T) {
	c := start(t)
	c.complete(Say(strings.Repeat("A long answer. ", 400)))
	c.complete()
	c.Model.Play(Say("The summary."))
	c.command("/compact")
	rig.Contains(t, c.thoughts(), "Summarised the conversation")
	c.command("go on")
	rig.Contains(t, string(c.LastRequest().Body), "The summary.")
}

func TestTheFindingsOfAReviewHaveTheirPlaces(t *testing.T) {
	c := start(t)
	git := exec.CommandContext(t.Context(), rig.Need(t, "git"), "init", "--quiet")
	git.Dir = c.Dir
	git.Env = c.Env
	rig.Must(t, git.Run())
	c.Write("a.go", tenLines)
	c.Model.Play(Say("- a.go:9: [high] Nine is <b>wrong</b>.\n- gone.go:1: [low] No such file."))
	c.command("/review")
	s := c.screen()
	rig.Equal(t, s.lines(), []string{"completed read: `a.go:9` high: Nine is \\<b>wrong\\</b>. /project/a.go:9"})
}
