package terminal

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestALongAnswerReachesTheScrollbackOnceWhileItStreams(t *testing.T) {
	p := rig.NewProject(t)
	pieces := make(chan string)
	p.Model.Play(streaming(pieces))
	screen := start(t, p, 60, 16)
	screen.See(idle)
	screen.Type("go\r")
	var marks []string
	stream := func(format string) {
		for range 25 {
			mark := fmt.Sprintf("n%03d", len(marks))
			marks = append(marks, mark)
			pieces <- fmt.Sprintf(format, mark)
		}
		screen.See(marks[len(marks)-2], "Writing")
	}
	stream("A **paragraph** with %s.\n\n")
	pieces <- "```go\n"
	stream("call(%s)\n\n")
	rig.Await(t, "the start of the code", func() bool { return strings.Contains(screen.Scrollback(), "n026") })
	pieces <- "```\n\n| name | what |\n|---|---|\n"
	stream("| %s | a row |\n")
	pieces <- "\n"
	stream("- item %s\n")
	close(pieces)
	screen.See("Completed", idle)
	shown := screen.Scrollback()
	once(t, shown, marks...)
	rig.Contains(t, shown, "A paragraph with n000.\n\nA paragraph", "  call(n030)\n\n  call(n031)", "n060  a row\nn061", "• item n080\n• item n081")
	rig.Lacks(t, shown, "Writing", "Type to steer", "```", "**")
}

func TestWideCharactersInANarrowWindow(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("名前.txt", "古い\n")
	p.Model.Play(Edit("名前.txt", "古い", strings.Repeat("新しい", 6)), Say("Words are wrapped whole, never split. "+strings.Repeat("日本語", 6)+"。"))
	screen := start(t, p, 24, 30)
	screen.See(idle)
	screen.Type(strings.Repeat("変更", 7))
	screen.See("> " + strings.Repeat("変更", 5) + "\n  変更変更\n")
	rig.Await(t, "the cursor", func() bool { return screen.Ask("#{cursor_x}") == "10" })
	say(screen, "", "Completed")
	rig.Contains(t, screen.Scrollback(), "Words are wrapped\nwhole, never split. 日\n本語日本語日本語日本語\n日本語日本語。\n", "1 + 新しい新しい新\n         しい新しい新し\n")
}

func TestAResizeLeavesNothingBehind(t *testing.T) {
	p := rig.NewProject(t)
	pieces := make(chan string)
	p.Model.Play(streaming(pieces))
	screen := converse(t, p)
	screen.Type("the task\r")
	pieces <- "Alpha is the first word of a line that is nearly as wide as the window: omega.\n"
	screen.See("omega.")
	screen.Type("a draft")
	screen.See("> a draft")
	screen.Resize(30, 20)
	screen.See("Alpha is the first word of a\nline that")
	screen.Resize(100, 30)
	screen.See("Alpha is the first word of a line that is nearly as wide as the window: omega.")
	close(pieces)
	screen.See("Completed", "> a draft")
	once(t, screen.Scrollback(), "> the task", "Alpha", "omega", "a draft")
}

func TestSteeringAndStopping(t *testing.T) {
	p := rig.NewProject(t)
	thoughts := make(chan string)
	p.Model.Play(rig.Pondering(thoughts, Say("Spaces.")), silence, silence, Say("Bye."))
	screen := converse(t, p)
	screen.Type("indent it\r")
	thoughts <- "Let me see."
	screen.See("Thinking (", "Let me see.")
	screen.Type("with tabs\r")
	screen.See("Queued: with tabs")
	awaitMail(t, p)
	close(thoughts)
	screen.See("Spaces.", "> with tabs")
	rig.Await(t, "a request", func() bool { return len(p.Model.Requests()) == 2 })
	screen.Press("Escape")
	screen.See("■", idle)

	screen.Type("hang\r")
	rig.Await(t, "a request", func() bool { return len(p.Model.Requests()) == 3 })
	screen.Type("never mind")
	screen.Press("C-c")
	screen.See("Type to steer")
	screen.Press("C-c")
	say(screen, "bye", "Bye.")
	rig.Equal(t, p.LastRequest().Texts("user"), []string{"indent it", "with tabs", "hang", "bye"})
	screen.Press("C-c", "C-c")
	screen.See("ended with 0")
}

func TestAnAnswerThatWasReasoningIsTakenBack(t *testing.T) {
	for lines, stays := range map[int]bool{2: false, 60: true} {
		p := rig.NewProject(t)
		var musing strings.Builder
		for i := range lines {
			fmt.Fprintf(&musing, "Hmm %d.\n\n", i)
		}
		done := make(chan struct{})
		p.Model.Play(rig.Musing(musing.String()+"That is all.\n", done, "Nine."))
		screen := converse(t, p)
		screen.Type("add\r")
		screen.See("That is all.")
		close(done)
		screen.See("Nine.", "Completed")
		shown := screen.Scrollback()
		rig.Equal(t, []bool{strings.Contains(shown, "Hmm 0."), strings.Contains(shown, present.WasReasoning)}, []bool{stays, stays})
	}
}

func TestThePagerHasWhatTheScreenLeavesOut(t *testing.T) {
	p := rig.NewProject(t)
	p.Env = append(p.Env, "PAGER=cat > "+p.Path("../paged"))
	p.Write("a.txt", "the text of a\n")
	answer := make(chan string, 1)
	answer <- "Nine."
	p.Model.Play(Read("a.txt"), rig.Thinking(answer, "A private thought."))
	screen := converse(t, p)
	say(screen, "go", "Nine.")
	rig.Lacks(t, screen.Scrollback(), "the text of a", "private thought")
	screen.Press("C-t")
	rig.Await(t, "the pager", func() bool { return p.Has("../paged") && strings.Contains(p.Read("../paged"), "Completed") })
	rig.Contains(t, p.Read("../paged"), "> go", "the text of a", "A private thought.", "Nine.")
	screen.See(idle)
}

func TestEscapeCodesStayTextAndNoColorHasNone(t *testing.T) {
	p := rig.NewProject(t)
	p.Env = append(p.Env, "NO_COLOR=1")
	p.Model.Play(Write("a\x1b[31m.txt", "\x1b[32mgreen\n"), Say("# Title\n\x1b[2J&#27;[33m `code`\x1b]0;owned\a"))
	screen := converse(t, p)
	say(screen, "go", `\x1b[2J\x1b[33m code\x1b]0;owned\a`)
	rig.Lacks(t, screen.Styled(), "\x1b")
	rig.Lacks(t, screen.Ask("#{pane_title}"), "owned")
}
