package helix

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// newProject returns a repository with long.sh, whose 200 lines do not fit on the screen.
func newProject(t *testing.T) *rig.Project {
	t.Helper()
	t.Parallel()
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	configure(t, p)
	p.Write(".git/HEAD", "")
	var script strings.Builder
	for line := 1; line <= 200; line++ {
		fmt.Fprintf(&script, "echo line-%03d\n", line)
	}
	p.Write("long.sh", script.String())
	return p
}

// look opens the code actions after some keys, and closes them again.
func (h helix) look(keys string) {
	h.Type(keys + " a")
	h.See("Ask agent")
	h.Press("Escape")
	h.Gone("Ask agent")
}

// pick opens the code actions after some keys, and picks one of agentd's, which end the menu.
func (h helix) pick(keys, title string) {
	const last = "Write tests with agent"
	h.Type(keys + " a")
	h.See(title)
	h.Press("Up")
	h.See(title, last)
	shown := h.Text()
	for range strings.Count(shown[strings.Index(shown, title):strings.Index(shown, last)], "\n") {
		h.Press("Up")
	}
	h.Press("Enter")
}

func (h helix) statusLine() string {
	lines := strings.Split(strings.TrimSuffix(h.Text(), "\n"), "\n")
	return lines[len(lines)-1]
}

func prompt(p *rig.Project, request int) string {
	return strings.Join(p.Model.Requests()[request].Texts("user"), "\n")
}

func TestAQuestionIsWhereTheUserLastWas(t *testing.T) {
	p := newProject(t)
	p.Model.Play(
		scripted.Edit("long.sh", "echo line-002\n", strings.Repeat("echo more\n", 40)),
		scripted.Bash("touch made"),
		scripted.Bash("touch unwanted"),
		scripted.Say("It is made."),
	)
	h := open(t, p, "long.sh")
	h.Insert(150, "true; ")
	h.Send("agentd.ask", "go")
	// The agent's own edit has moved that line, and is not where the user was.
	h.See("189  true; echo line-150", "Asked because")
	rig.Await(t, "the command in the status line", func() bool { return strings.Contains(h.statusLine(), "Run `touch made`") })

	h.pick("60G", "Allow: Run `touch made`")
	h.See("Run `touch unwanted`", "Asked because", "echo line-021")
	h.pick("", "Deny: Run `touch unwanted`")
	h.See("It is made.")
	rig.Equal(t, []bool{p.Has("made"), p.Has("unwanted")}, []bool{true, false})
}

func TestATypedCommandSendsWhereTheUserLastWas(t *testing.T) {
	p := newProject(t)
	p.Model.Play(scripted.Say("The first."), scripted.Say("The second."), scripted.Say("The third."))
	h := open(t, p, "long.sh")
	h.look("100Gxx")
	h.Send("agentd.ask", "what is this?")
	h.See("The first.")
	rig.Contains(t, prompt(p, 0), "what is this?", "long.sh", "echo line-100\necho line-101")
	rig.Lacks(t, prompt(p, 0), "line-099", "line-102")

	h.Insert(30, "true; ")
	h.Send("agentd.send", "and this?")
	h.See("The second.")
	rig.Contains(t, prompt(p, 1), "long.sh", "true; echo line-030")
	rig.Lacks(t, prompt(p, 1), "line-100")

	h.Send("agentd.explain", "")
	h.See("The third.")
	rig.Contains(t, prompt(p, 2), "true; echo line-030")
}

// Helix's cursor is a selection of one character.
func TestExplainAndWriteTests(t *testing.T) {
	p := newProject(t)
	p.Model.Play(
		scripted.Edit("long.sh", "line-100", "changed"), scripted.Say("It prints."),
		scripted.Write("long_test.sh", "sh long.sh\n"), scripted.Say("There is a test."),
	)
	h := open(t, p, "long.sh")
	h.pick("100G", "Explain with agent")
	h.See("It prints.", "line-100")
	rig.Contains(t, prompt(p, 0), "echo line-099\necho line-100\necho line-101")
	rig.Contains(t, p.Results()[0], "error")

	h.pick("50Gx", "Write tests with agent")
	h.See("There is a test.")
	rig.Contains(t, prompt(p, 2), "echo line-050")
	rig.Lacks(t, prompt(p, 2), "line-051")
	rig.Equal(t, p.Read("long_test.sh"), "sh long.sh\n")
}

func TestFix(t *testing.T) {
	rig.Need(t, "gopls")
	p := newProject(t)
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	rig.Must(t, err)
	p.Env = append(p.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOPROXY=off")
	p.Write("../home/.config/go/telemetry/mode", "off") // or a process outlives the test
	p.Write("go.mod", "module shop\n\ngo 1.22\n")
	p.Write("shop.go", "package shop\n\nvar Total int = \"one\"\n")
	p.Model.Play(scripted.Say("Use a number."), scripted.Edit("shop.go", `"one"`, "1"), scripted.Say("It is a number."))
	h := open(t, p, "shop.go")
	h.See("cannot use")
	h.look("3Gx")
	h.Send("agentd.fix", "")
	h.See("Use a number.")
	h.pick("", "Fix with agent")
	h.See("It is a number.", "var Total int = 1")
	rig.Contains(t, prompt(p, 0), "cannot use")
	rig.Contains(t, prompt(p, 1), "cannot use")
}

func TestSeveralFolders(t *testing.T) {
	p := newProject(t)
	p.Write("../other/.git/HEAD", "")
	other := p.Write("../other/other.sh", "echo elsewhere\n")
	p.Model.Play(scripted.Bash("touch made"), scripted.Say("It is made."))
	h := open(t, p, "long.sh")
	h.Type(":cd ../other\r:open " + other + "\r")
	h.See("echo elsewhere")
	h.look("")
	h.Send("agentd.ask", "go")
	h.See("Asked because")
	h.pick("", "Allow: Run")
	h.See("It is made.")
	rig.Contains(t, prompt(p, 0), "echo elsewhere")
	rig.Equal(t, []bool{p.Has("made"), p.Has("../other/made")}, []bool{false, true})
}

func TestTwoEditorsOnOneDaemon(t *testing.T) {
	p := newProject(t)
	const languages = "../home/.config/helix/languages.toml"
	p.Write(languages, strings.Replace(p.Read(languages), `["lsp"]`, `["lsp", "--daemon"]`, 1))
	p.Model.Play(scripted.Bash("touch first"), scripted.Bash("touch second"), scripted.Bash("touch third"))
	first := open(t, p, "long.sh")
	second := open(t, p, "long.sh")
	t.Cleanup(func() {
		stop := exec.Command(rig.Program(), "serve", "--stop") //nolint:noctx // the test's context has ended
		stop.Env = p.Env
		rig.Must(t, stop.Run())
	})
	second.look("120G")
	first.Send("agentd.ask", "go")
	first.See("Run `touch first`", "Asked because")

	second.Send("agentd.steer", "mind the gap")
	rig.Await(t, "the message", func() bool { return p.Rows("inbox WHERE kind = 'steer'") == 1 })
	first.pick("", "Allow: Run `touch first`")
	first.See("Run `touch second`")
	rig.Contains(t, prompt(p, 1), "mind the gap")

	// The question passes to the editor that is left.
	first.Type(":quit\r")
	second.See("Run `touch second`", "Asked because", "line-120")
	second.pick("", "Allow: Run `touch second`")
	second.See("Run `touch third`")

	third := open(t, p, "long.sh")
	third.Send("agentd.stop", "")
	second.Gone("Asked because")
	rig.Equal(t, []bool{p.Has("first"), p.Has("second"), p.Has("third")}, []bool{true, true, false})
}
