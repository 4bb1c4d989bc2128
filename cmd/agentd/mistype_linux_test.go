package main

import (
	"testing"

	"golang.org/x/sys/unix"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestALineBegunBeforeAQuestionCanBeErased(t *testing.T) {
	for keys, messages := range map[string][]string{
		"\x153\n":               {"go"},
		"\x7f\x7f\x7fit\n":      {"go", "drop it"},
		"x\x15keep the tests\n": {"go", "keep the tests"},
		"\x03":                  nil,
	} {
		p := rig.NewProject(t)
		p.Configure(rig.Asking)
		typed := make(chan struct{})
		p.Model.Play(Bash("touch a").After(func() { <-typed }))
		term := inTerminal(t, p, "run", "go")
		term.press("drop thé")
		term.await("drop thé", 1)
		close(typed)
		rig.Contains(t, term.await("↳ drop thé", 1), "Ctrl+U")
		term.press(keys)
		if len(messages) > 1 {
			term.await("Deny >", 2)
			term.press("3\n")
		}
		term.status()
		if messages != nil {
			rig.Equal(t, p.Model.Requests()[1].Texts("user"), messages)
			rig.Failed(t, p.Results()[0], "denied")
		}
		left, err := unix.IoctlGetTermios(int(term.pty.Fd()), unix.TCGETS)
		rig.Must(t, err)
		rig.Equal(t, []byte{left.Cc[unix.VERASE], left.Cc[unix.VKILL], left.Cc[unix.VEOL]}, []byte{0x7f, 0x15, 0})
	}
}

func TestSetupAsksAgainForAMistypedAddress(t *testing.T) {
	p := rig.NewProject(t)
	address := keyedServer(t, p)
	term := inTerminal(t, p, "setup", "--base-url", "htp://127.0.0.1/v1", "--api-key-env", "RIGHT")
	term.await("must be an address", 1)
	term.press("127.0.0.1/v1\n")
	term.await("must be an address", 2)
	term.press(address + "\n1\n\n")
	rig.Equal(t, term.status(), 0)
	rig.Contains(t, p.Read("../settings/config.toml"), address, `"RIGHT"`)
}

func TestSetupWarnsOfOnePriceAlone(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure("model.input_price = 3", "model.output_price = 15") // they are another model's
	for _, flag := range []string{"--input-price", "--output-price"} {
		rig.Contains(t, agentd(p, "setup", "--base-url", p.URL, "--model", "m"+flag, flag, "3").stderr, "cost limit")
	}
}
