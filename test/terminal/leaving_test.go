package terminal

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

func TestTheTerminalIsSaneAfterASignal(t *testing.T) {
	// SIGABRT ends a Go program as a panic does. The shell is one that restores nothing by itself.
	for _, signal := range []string{"TERM", "INT", "HUP", "QUIT", "ABRT", "KILL"} {
		t.Run(signal, func(t *testing.T) {
			p := rig.NewProject(t)
			p.Model.Play(silence)
			screen := tmux.Start(t, p, 80, 24, "sh", "-c", `sh -c 'echo $$ > ../pid; exec agentd'; touch ../ended; exec cat -v > ../typed`)
			screen.See(idle)
			screen.Type("go\r")
			screen.See("Thinking")
			rig.Must(t, exec.Command("kill", "-"+signal, strings.TrimSpace(p.Read("../pid"))).Run())
			rig.Await(t, "line editing", func() bool {
				modes, _ := exec.Command("sh", "-c", `stty -a < "$0"`, screen.Ask("#{pane_tty}")).Output()
				return p.Has("../typed") && strings.Contains(string(modes), " icanon") && strings.Contains(string(modes), " echo ")
			})
			rig.Await(t, "a paste without brackets", func() bool {
				screen.Paste("pasted\n")
				return strings.Contains("\n"+p.Read("../typed"), "\npasted\n")
			})
			rig.Equal(t, screen.Ask("#{cursor_flag}"), "1")
		})
	}
}

func TestSuspending(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(Say("Back."))
	screen := tmux.Start(t, p, 80, 30, "PS1=shell: ", "bash", "--norc")
	screen.Type("agentd\r")
	screen.See(idle)
	screen.Type("half a")
	screen.Press("C-z")
	screen.See("Stopped")
	screen.Type("fg\r")
	screen.See("> half a")
	say(screen, " thought", "Back.")
	once(t, screen.Scrollback(), "half a")

	// Without a shell, nothing could bring it back.
	screen = converse(t, p)
	screen.Press("C-z")
	screen.Type("still here")
	screen.See("> still here")
}

// What a terminal sends when its window gains and loses the focus.
const focusIn, focusOut = "\x1b[I", "\x1b[O"

func TestAQuestionCallsBackOnlyAUserWhoIsAway(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	for _, name := range []string{"notify-send", "osascript"} {
		rig.Must(t, os.Chmod(p.Write("../bin/"+name, "#!/bin/sh\necho \"$@\" >> "+p.Path("../notified")+"\n"), 0o700))
	}
	left := make(chan struct{})
	p.Model.Play(Bash("touch seen"), Bash("touch unseen").After(func() { <-left }))
	screen := tmux.Start(t, p, 80, 40, "DISPLAY=:99", "sh", "-c", `PATH=`+p.Path("../bin")+`:$PATH exec agentd`)
	screen.See(idle)
	screen.Type(focusIn + "go\r")
	screen.See(ready)
	screen.Type("1\r" + focusOut)
	screen.Paste("a mark")
	screen.See("> a mark")
	close(left)
	rig.Await(t, "a notification", func() bool { return p.Has("../notified") && strings.Contains(p.Read("../notified"), "touch unseen") })
	rig.Lacks(t, p.Read("../notified"), "touch seen")
}

func TestWithoutADesktopTheTerminalNotifiesOrRings(t *testing.T) {
	for name, want := range map[string]string{"iTerm.app": "\x1b]9;agentd is waiting", "another": "\a"} {
		p := rig.NewProject(t)
		p.Configure(rig.Asking)
		left := make(chan struct{})
		p.Model.Play(Bash("touch a").After(func() { <-left }))
		screen := tmux.Start(t, p, 80, 40, "-u", "TMUX", "TERM_PROGRAM="+name, "agentd")
		screen.See(idle)
		screen.Record(p.Write("../recorded", ""))
		screen.Type("go\r" + focusOut)
		screen.Paste("a mark") // unlike a key, it does not show that the user is there
		screen.See("> a mark")
		close(left)
		rig.Await(t, "a notification", func() bool { return strings.Contains(p.Read("../recorded"), want) })
	}
}

func TestWithoutATerminalOrAModel(t *testing.T) {
	p := rig.NewProject(t)
	help, err := p.Command().Output()
	rig.Must(t, err)
	rig.Contains(t, string(help), "Usage:", "--continue")
	refusal, _ := p.Command("--continue").CombinedOutput()
	rig.Contains(t, string(refusal), "needs a terminal")

	rig.Must(t, os.Remove(p.Config))
	start(t, p, 120, 24).See("Run `agentd setup`", "ended with 2")
}
