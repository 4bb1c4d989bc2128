package terminal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

func TestEditingAMessageOfSeveralLines(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(Say("Noted."))
	screen := converse(t, p)
	screen.See("folder  ", "model   scripted", "mode    ")
	screen.Type("fix the sze")
	screen.Press("Left", "Left", "i", "End", "C-j")
	screen.Type("two\\\rthree wrong")
	screen.Press("M-b", "M-d", "C-_", "C-e", "C-w", "BSpace", "M-Enter")
	screen.Type("four\x1b[13;2u日本語") // Shift+Enter
	screen.Press("Left")
	screen.See("> fix the size\n  two\n  three\n  four\n  日本語\n")
	rig.Await(t, "the cursor", func() bool { return screen.Ask("#{cursor_x}") == "6" })
	screen.Press("Up", "Up", "C-a")
	say(screen, "and ", "Noted.")
	rig.Equal(t, p.LastRequest().Texts("user"), []string{"fix the size\ntwo\nand three\nfour\n日本語"})
}

func TestAPasteIsSentWholeAndOnlyWithEnter(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "the text of a")
	p.Model.Play(Say("Read."))
	var large strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&large, "\tline %d of @a.txt\n", i)
	}
	screen := converse(t, p)
	screen.Paste("small\r\n\tone\r\n")
	screen.Paste(large.String())
	screen.See("> small\n      one\n  [Paste 1: 5000 lines]")
	rig.Equal(t, len(p.Model.Requests()), 0)
	say(screen, "the end", "Read.", "5003 lines in all")
	rig.Equal(t, p.LastRequest().Texts("user"), []string{"small\n\tone\n" + large.String() + "the end"})
}

func TestHistoryOutlivesTheConversationWithoutSecrets(t *testing.T) {
	const secret = "made-up-4f9a8b7c6d5e4f3a"
	p := rig.NewProject(t)
	p.Env = append(p.Env, "SHOP_API_KEY="+secret)
	p.Model.Play(Say("One."), Say("Two."), Say("Three."))
	screen := converse(t, p)
	say(screen, "paint the bow", "One.")
	say(screen, "the key is "+secret, "Two.")
	say(screen, " off the record", "Three.")
	screen.Press("C-d")
	screen.See("ended with 0")

	files, err := filepath.Glob(filepath.Join(p.State, "history", "*"))
	rig.Must(t, err)
	kept, err := os.ReadFile(files[0])
	rig.Must(t, err)
	rig.Lacks(t, string(kept), secret, "off the record")
	info, err := os.Stat(files[0])
	rig.Must(t, err)
	rig.Equal(t, info.Mode().Perm(), 0o600)

	screen = converse(t, p)
	screen.Type("a draft")
	screen.Press("Up")
	screen.See("> the key is ")
	screen.Press("Down")
	screen.See("> a draft")
	screen.Press("C-r")
	screen.Type("BOW")
	screen.See("› paint the bow")
	screen.Press("Enter")
	screen.See("> paint the bow")
	rig.Equal(t, len(p.Model.Requests()), 3)
}

func TestWritingInAnEditor(t *testing.T) {
	p := rig.NewProject(t)
	editor := p.Write("../editor.sh", `printf '\n\t%s\n' "$1" >> "$2"`)
	p.Env = append(p.Env, "EDITOR=false", "VISUAL=sh "+editor+" more")
	p.Model.Play(Say("Noted."))
	screen := converse(t, p)
	screen.Type("begun")
	screen.Press("C-g")
	screen.See("> begun\n      more")
	say(screen, "!", "Noted.")
	rig.Equal(t, lastMessage(p), "begun\n\tmore!")
	once(t, screen.Scrollback(), "begun", "model   scripted")
}

func TestCtrlCInTheEditorEndsOnlyThat(t *testing.T) {
	p := rig.NewProject(t)
	p.Env = append(p.Env, "EDITOR=echo waiting; exec cat -")
	screen := tmux.Start(t, p, 80, 24, "agentd")
	screen.See(idle)
	screen.Type("begun")
	screen.Press("C-g")
	screen.See("waiting")
	screen.Press("C-c")
	screen.See("\n! echo waiting; exec cat - has failed", "\n\n"+strings.Repeat("─", 79)+"\n> begun\n")
	screen.Type(" again")
	screen.See("> begun again")
}

func TestMentionedFilesAreCompletedAndAttached(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("src/my parser.go", "package parser")
	p.Write("notes.txt", "some notes")
	p.Write(".env", "PASSWORD=made-up-9d8c7b6a5f4e")
	rig.Must(t, os.Symlink(p.Write("../outside.txt", "not of the project"), p.Path("link")))
	p.Model.Play(Say("Read."))
	screen := converse(t, p)
	screen.Type("see @pars")
	screen.See("› src/my parser.go")
	screen.Press("Tab")
	say(screen, "and @notes.txt, @.env @link @../outside.txt @nobody ", "Read.", "with my parser.go, notes.txt")
	sent := string(p.LastRequest().Body)
	rig.Contains(t, sent, "package parser", "some notes")
	rig.Lacks(t, sent, "9d8c7b6a5f4e", "not of the project")
}

func TestAttachingAndDropping(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Seeing)
	shots := [][]byte{rig.PNG(40, 40, 1), rig.PNG(40, 40, 2)}
	p.Write("first one.png", string(shots[0]))
	p.Write("unwanted.txt", "never sent")
	dropped := p.Write("../Screen Shot.png", string(shots[1]))
	broken := p.Write("broken.png", string(shots[0][:900]))
	p.Model.Play(Say("Noise."))
	screen := converse(t, p)
	screen.Type("what is " + broken + "\r")
	screen.See("The message was not sent", "> what is")
	screen.Press("C-c")
	say(screen, "/attach first one.png", "next message: first one.png")
	say(screen, "/attach unwanted.txt", "first one.png, unwanted.txt")
	screen.Press("BSpace", "BSpace")
	screen.Paste(strings.ReplaceAll(dropped, " ", `\ `))
	say(screen, " what is this?", "Noise.")
	rig.Equal(t, []any{rig.ImagesIn(p.LastRequest()), len(p.Model.Requests())}, []any{shots, 1})
	rig.Lacks(t, string(p.LastRequest().Body), "never sent")
}

func TestPastingAnImageFromTheClipboard(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Seeing)
	clipboard := p.Write("../clipboard", "only text")
	for _, name := range []string{"xclip", "osascript"} {
		rig.Must(t, os.Chmod(p.Write("../bin/"+name, "#!/bin/sh\ncat "+clipboard+"\n"), 0o700))
	}
	p.Model.Play(Say("Noise."))
	screen := tmux.Start(t, p, 80, 40, "DISPLAY=:99", "sh", "-c", `PATH=`+p.Path("../bin")+`:$PATH exec agentd`)
	screen.See(idle)
	screen.Press("C-v")
	screen.See("no image on the clipboard")
	shot := rig.PNG(40, 40, 1)
	p.Write("../clipboard", string(shot))
	screen.Press("C-v")
	screen.See("next message: an image")
	say(screen, "what is this?", "Noise.")
	rig.Equal(t, rig.ImagesIn(p.LastRequest()), [][]byte{shot})
}

func TestACommandOfTheUsersGoesWithTheNextMessage(t *testing.T) {
	const secret = "made-up-1a2b3c4d5e6f7a8b"
	p := rig.NewProject(t)
	p.Env = append(p.Env, "SHOP_API_KEY="+secret)
	p.Model.Play(Say("Seen."))
	screen := converse(t, p)
	say(screen, `!touch ~/mine; seq 300000; printf '\033[2J%s\n' "key $SHOP_API_KEY"; exit 3`, "│ 300000", "exit status 3", "next message: !touch")
	screen.Type("!echo begun; sleep 600\r")
	screen.See("│ begun", "Esc stops")
	screen.Press("Escape")
	screen.See("(stopped)")
	rig.Equal(t, []any{p.Has("../home/mine"), len(p.Model.Requests())}, []any{true, 0})

	say(screen, "why?", "Seen.")
	sent := lastMessage(p)
	rig.Contains(t, sent, "why?", "$ touch ~/mine", "\n1\n2\n", "\n300000\n", "exit status 3", "begun\n# stopped")
	rig.Lacks(t, sent+screen.Scrollback(), secret, "\x1b")
	rig.Equal(t, len(sent) < 40<<10, true)
	screen.Gone("next message")
}
