package main

import (
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestALineBegunBeforeAQuestionStaysAMessage(t *testing.T) {
	for begun, rest := range map[string]string{"leave the sec": "ond one out", "y": "es"} {
		p := rig.NewProject(t)
		p.Configure(rig.Asking)
		typed := make(chan struct{})
		p.Model.Play(Bash("touch first").And(Write("second", "")).After(func() { <-typed }))
		term := inTerminal(t, p, "run", "go")
		term.press(begun)
		term.await(begun, 1)
		close(typed)
		term.await("↳ "+begun, 1)
		term.press(rest + "x\x7f\n") // the terminal edits lines as before
		rig.Equal(t, strings.Count(term.await("Deny >", 2), "? Run `touch first`"), 2)
		rig.Equal(t, p.Has("first"), false)

		term.press("1\n")
		term.await("not run: your message comes first", 1)
		rig.Equal(t, []any{term.status(), p.Has("first"), p.Has("second")}, []any{0, true, false})
		rig.Equal(t, p.Model.Requests()[1].Texts("user"), []string{"go", begun + rest})
	}
}

func TestADoubledAnswerIsNeitherTheNextAnswerNorAMessage(t *testing.T) {
	for _, keys := range []string{"1\n1\n", "y\ny"} {
		p := rig.NewProject(t)
		p.Configure(rig.Asking)
		p.Model.Play(Bash("touch first").And(Bash("touch second")))
		term := inTerminal(t, p, "run", "go")
		term.await("Deny >", 1)
		term.press(keys)
		term.await("Deny >", 2)
		term.press("no\n")
		rig.Equal(t, []any{term.status(), p.Has("first"), p.Has("second")}, []any{0, true, false})
		rig.Equal(t, p.Model.Requests()[1].Texts("user"), []string{"go"})
	}
}

func TestCtrlCDropsALineThatWasBegunBeforeAQuestion(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Env = append(p.Env, "TERM=dumb")
	typed := make(chan struct{})
	p.Model.Play(Bash("touch a").After(func() { <-typed }))
	term := inTerminal(t, p, "run")
	term.await("\n> ", 1)
	term.press("go\nnever mi")
	term.await("never mi", 1)
	close(typed)
	term.await("↳ never mi", 1)
	term.press("\x03")
	term.await("\n> ", 2)
	term.press("next\n")
	term.await("\n> ", 3)
	term.press("\x04")
	rig.Equal(t, term.status(), 0)
	rig.Equal(t, p.Model.Requests()[1].Texts("user"), []string{"go", "next"})
}
