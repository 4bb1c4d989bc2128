package terminal

import (
	"fmt"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// These are slips of the hand that must cost nothing and allow nothing.

func TestAMessageThatStartsWithADigitIsNoChoice(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Model.Play(Bash("touch a"), Say("Left."))
	screen := converse(t, p)
	screen.Type("go\r")
	screen.See(ready)
	screen.Type("2 more things\r")
	screen.See("Left.")
	rig.Equal(t, []any{p.Has("a"), lastMessage(p)}, []any{false, "2 more things"})
}

func TestAPasteRunsNothingAndAttachesNothing(t *testing.T) {
	p := rig.NewProject(t)
	notes := p.Write("../home/notes.txt", "my own notes")
	for _, pasted := range []string{"!important\ntouch ran", "Report:\n/attach " + notes + "\nthanks"} {
		screen := converse(t, p)
		screen.Paste(pasted)
		screen.See("[Paste 1")
		say(screen, "", "Completed")
		screen.Press("C-d")
		screen.See("ended with 0")

		screen = converse(t, p)
		screen.Press("Up")
		screen.See("[Paste 1")
		say(screen, "", "Completed")
		rig.Equal(t, lastMessage(p), pasted)
	}
	rig.Equal(t, []any{p.Has("ran"), len(p.Model.Requests())}, []any{false, 4})
}

func TestEnterStartsNothingThatWasNotTyped(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("src/locale/check.txt", "")
	screen := converse(t, p)
	screen.Type("/in")
	screen.See("Write a first AGENTS.md")
	screen.Press("Enter")
	screen.See("> /init")
	screen.Press("C-u")
	screen.Type("use @cache")
	screen.See("check.txt")
	say(screen, "", "Completed")
	rig.Equal(t, p.LastRequest().Texts("user"), []string{"use @cache"})

	screen.Type("/rewind 1\r")
	screen.See("Rewound")
	say(screen, "/redo", "Took back the rewind")
	rig.Equal(t, len(p.Model.Requests()), 1)
}

func TestEscTakesBackAQueuedMessage(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(silence)
	screen := converse(t, p)
	screen.Type("go\r")
	rig.Await(t, "the request", func() bool { return len(p.Model.Requests()) == 1 })
	screen.Type("delete it all\r")
	screen.See("Queued: delete it all")
	awaitMail(t, p)
	screen.Press("Escape")
	screen.See("> delete it all", "Stopped")
	screen.Press("C-u")
	say(screen, "say hello", "Completed")
	rig.Lacks(t, strings.Join(p.LastRequest().Texts("user"), " "), "delete")
}

func TestShrinkingTheWindowInMidAnswerDoublesNothing(t *testing.T) {
	p := rig.NewProject(t)
	pieces := make(chan string, 30)
	p.Model.Play(streaming(pieces))
	screen := start(t, p, 90, 28)
	screen.See("scripted · ")
	screen.Type("go\r")
	var names []string
	for i := range 12 {
		names = append(names, fmt.Sprintf("Paragraph %d.", i))
		pieces <- names[i] + strings.Repeat(" word", 14) + "\n\n"
	}
	screen.See("Paragraph 11.")
	screen.Resize(60, 20)
	screen.See(strings.Repeat("─", 59) + "\n> Type")
	close(pieces)
	screen.See("Completed", idle)
	once(t, screen.Scrollback(), names...)
}

func TestALowWindowShowsEveryChoice(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Model.Play(Bash("touch a"))
	screen := start(t, p, 80, 8)
	screen.See("scripted · ")
	screen.Type("go\r")
	screen.See("1 Allow", "3 Deny")
}
