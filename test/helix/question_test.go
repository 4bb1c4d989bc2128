package helix

import (
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAQuestionFollowsTheUserToAnotherFile(t *testing.T) {
	p := newProject(t)
	p.Write("other.sh", "echo elsewhere\n")
	p.Model.Play(scripted.Bash("touch made"), scripted.Say("It is made."))
	h := open(t, p, "long.sh")
	h.look("")
	h.Send("agentd.ask", "go")
	h.See("Asked because")
	h.Type(":open other.sh\r")
	h.See("echo elsewhere", "Asked because")
	h.Type(":buffer-previous\r")
	h.See("echo line-001")
	h.pick("", "Allow: Run `touch made`")
	h.See("It is made.")
	rig.Equal(t, p.Has("made"), true)
}

func TestAnApprovalShowsWhatMatters(t *testing.T) {
	for command, want := range map[string]string{
		"touch c\nrm long.sh": "Destructive! `touch c ⏎ rm long.sh`",
		"touch b && echo " + strings.Repeat("on ", 20) + "&& rm long.sh":  "&& rm long.sh`",
		"touch b && echo " + strings.Repeat("on ", 200) + "&& rm long.sh": "&& rm long.sh`",
	} {
		t.Run("", func(t *testing.T) {
			p := newProject(t)
			p.Model.Play(scripted.Bash(command))
			h := open(t, p, "long.sh")
			h.Resize(100, 30)
			h.Send("agentd.ask", "go")
			rig.Await(t, "the status line", func() bool { return strings.Contains(h.statusLine(), want) })
			h.Type(" a")
			h.See("Always Allow: Destructive! ")
			_, title, _ := strings.Cut(h.Text(), "Always Allow: ")
			title, _, _ = strings.Cut(title, "\n")
			rig.Contains(t, title, want)
		})
	}
}

func TestTypedCommandsAnswer(t *testing.T) {
	p := newProject(t)
	h := open(t, p, "long.sh")
	h.Send("agentd.status", "")
	h.See("There is no session yet.")
	h.Send("agentd.configure", "alpha")
	h.See(`such as {"model":"NAME"}`)
	p.Model.Play(scripted.Say("All done."))
	h.Send("agentd.ask", "go")
	h.See("All done.")
	h.Send("agentd.status", "")
	h.See("Completed in 1 step", "(session ")
}
