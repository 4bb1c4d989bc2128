package terminal

import (
	"fmt"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAnsweringWithAKeyAnArrowANameAndWords(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	p.Model.Play(Edit("a.txt", "old", "new"), Bash("touch a"), Bash("touch b"), Bash("touch c"), Bash("mkdir -p d"), Bash("mkdir -p e"), Bash("touch f"))
	screen := converse(t, p, "--approval", "ask")
	screen.Type("go\r")
	screen.See("1 - old", "1 + new", ready)
	screen.Type("\r1") // Enter alone chooses nothing
	screen.See("? Run `touch a`", ready)
	screen.Press("Up", "Enter")
	screen.See("? Run `touch b`", ready)
	screen.Type("yes\r")
	screen.See("? Run `touch c`", ready)
	screen.Type("you should leave that\r")
	screen.See("? Run `mkdir -p d`", ready)
	screen.Press("Tab")
	screen.See("> Always allow: mkdir")
	screen.Press("C-u")
	screen.Type("Always allow: mkdir -p\r")
	screen.See("? Run `touch f`", ready)
	screen.Press("Escape")
	screen.See(idle)
	rig.Equal(t, p.Read("a.txt"), "new\n")
	rig.Equal(t, []bool{p.Has("a"), p.Has("b"), p.Has("c"), p.Has("d"), p.Has("e"), p.Has("f")}, []bool{false, true, false, true, true, false})
	rig.Equal(t, p.LastRequest().Texts("user"), []string{"go", "you should leave that"})
}

func TestWhatWasBegunBeforeAQuestionDoesNotAnswerIt(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	typed := make(chan struct{})
	p.Model.Play(Bash("touch a").After(func() { <-typed }), Say("Left."))
	screen := converse(t, p)
	screen.Type("go\r")
	screen.See("Type to steer")
	screen.Type("1")
	screen.See("> 1")
	close(typed)
	screen.See("Send your message first")
	screen.Press("Enter")
	screen.See("Queued: 1", ready)
	screen.Type("3")
	screen.See("Left.")
	rig.Equal(t, []any{p.Has("a"), lastMessage(p)}, []any{false, "1"})
}

func TestAHeldKeyAnswersOnlyOneQuestion(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Model.Play(Bash("touch first").And(Bash("touch second")), Say("Over."))
	screen := converse(t, p)
	screen.Type("go\r")
	screen.See(ready)
	screen.Type("111")
	screen.See("? Run `touch second`", ready)
	screen.Type("\x1b[49;1:2u") // a terminal's report that the key is repeating
	screen.Type("no\r")
	screen.See("Over.")
	rig.Equal(t, []any{p.Has("first"), p.Has("second"), p.LastRequest().Texts("user")}, []any{true, false, []string{"go"}})
}

func TestAllOfALongDiffCanBeSeenBeforeItIsAllowed(t *testing.T) {
	p := rig.NewProject(t)
	var content strings.Builder
	for i := range 100 {
		fmt.Fprintf(&content, "row %d.\n", i)
	}
	p.Model.Play(Write("long.txt", content.String()), Say("Written."))
	screen := converse(t, p, "--approval", "ask")
	screen.Type("go\r")
	screen.See("row 99.", ready)
	once(t, screen.Scrollback(), "row 0.", "row 50.", "row 99.")
	screen.Type("1")
	screen.See("60 more lines (Ctrl+O shows all)", "Written.", idle)
	screen.Press("C-o")
	screen.See("row 99.")
}
