package agent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

func TestNotifyHearsOfAQuestionAndOfTheEnd(t *testing.T) {
	h := newHarness(t, edits, hooks("notify", logging, `echo "$PWD $PUSH_TOKEN [$AGENTD_API_KEY]" > ../seen`))
	h.Env = append(h.Env, "PUSH_TOKEN=made-up-token-0123456789", "AGENTD_API_KEY=made-up-key-0123456789")
	h.answers = []string{event.ChoiceAllow}
	asked := func() {
		rig.Await(t, "the hook", func() bool { return h.Has("../hook.log") && h.Read("../hook.log") != "" })
	}
	h.complete(Bash("touch a"), Say("It is made-up-token-0123456789.").After(asked))
	inputs := h.hookInputs()
	rig.Equal(t, len(inputs), 2)
	rig.Contains(t, inputs[0].Text, "touch a")
	rig.Equal(t, []string{inputs[0].Event, inputs[0].Stop, inputs[1].Stop}, []string{"notify", "", "completed"})
	rig.Equal(t, fmt.Sprint(inputs[1].Text, inputs[1].Paths), "It is [secret:PUSH_TOKEN].[a]")
	rig.Equal(t, h.Read("../seen"), h.Root+"/settings made-up-token-0123456789 []\n")
}

// lateWarnings runs twice in one agent, and returns all that the user is told of hooks.
func (h *harness) lateWarnings() (all []string) {
	ws := workspace.New(nil)
	defer ws.Close()
	rig.Must(h.t, ws.AddFolder(h.Dir))
	a := agent.New(agent.Options{Workspace: ws, Settings: config.Sources{Env: h.Env}, Warn: func(words string) { all = append(all, words) }})
	for range 2 {
		run, err := a.Start(h.t.Context(), agent.Request{Prompt: "go"})
		rig.Must(h.t, err)
		for e := range run.Events() {
			h.events = append(h.events, e)
		}
	}
	rig.Must(h.t, a.Close())
	return append(all, h.hookWarnings()...)
}

func TestANotifyHookThatFailsIsNamedOnce(t *testing.T) {
	for _, c := range []struct{ command, timeout, want string }{
		{"sleep 600", "50ms", "was ended after"},
		{"cat /dev/zero", "1m", "was ended"},
		{`echo "bad $PUSH_TOKEN" >&2; exit 2`, "1m", "failed with status 2: bad [secret:PUSH_TOKEN]."},
	} {
		h := newHarness(t, hooks("notify", c.command), fmt.Sprintf("hooks.timeout = %q", c.timeout))
		h.Env = append(h.Env, "PUSH_TOKEN=made-up-token-0123456789")
		warnings := h.lateWarnings()
		rig.Equal(t, len(warnings), 1)
		rig.Contains(t, warnings[0], "The notify hook `"+c.command+"`", c.want)
	}
}

func TestNotifyRunsNothingThatTheAgentCanChange(t *testing.T) {
	h := newHarness(t)
	for _, name := range []string{"ping.sh", ".venv/bin/ping-me", ".venv/bin/bash", "../home/bin/own", "../elsewhere"} {
		rig.Must(t, os.Chmod(h.Write(name, "#!/bin/sh\necho "+name+" >> "+h.Path("../ran")+"\n"), 0o755))
	}
	h.link(h.Path("../elsewhere"), "hop")
	h.link("../../project/hop", "../home/bin/linked")
	h.Env = append(h.Env, "PROJECT="+h.Dir, "BASH_ENV="+h.Path("ping.sh"), "PATH="+h.Path(".venv/bin")+":"+h.Path("../home/bin")+":"+os.Getenv("PATH"))
	refused := []string{
		h.Path("ping.sh"), "sh ../project/ping.sh", `"$PROJECT"/ping.sh`, "cd ~/.. && cd project && sh ping.sh", "sh -c '~/../project/ping.sh'",
		"linked", "cat > $PROJECT/log", `cd "$(jq -r .workspace)" && sh ping.sh`, `w=$(jq -r .workspace); sh "$w/ping.sh"`, `make -C "$(jq -r .workspace)"`,
	}
	h.Configure(hooks("notify", append(refused, "./ping.sh", "ping-me", `own "$(cat)" http://127.0.0.1/project`)...))
	warnings := strings.Join(h.lateWarnings(), "\n")
	rig.Equal(t, h.Read("../ran"), "../home/bin/own\n../home/bin/own\n")
	rig.Equal(t, strings.Count(warnings, "was not run"), len(refused))
	rig.Equal(t, strings.Count(warnings, "status 127"), 2)
}
