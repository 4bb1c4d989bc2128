package main

import (
	"testing"

	"agentd/test/rig"
)

func TestTrustAndDoctorShowHooks(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("plain.sh", "")
	p.Write(".agentd.toml", `[hooks]
before_call = ["cat >/dev/null; exit 0"]
after_call = ["./plain.sh", "cat | no-such-program"]
notify = ["sh `+p.Path("plain.sh")+`"]
`)
	rig.Contains(t, agentd(p, "doctor").stdout, "not trusted", "hooks.notify")
	rig.Contains(t, agentd(p, "trust").stdout, "after_call, in the sandbox: ./plain.sh", "notify, outside the sandbox: ")
	rig.Contains(t, agentd(p, "doctor").stdout, "ok   hooks     before_call: cat >/dev/null; exit 0",
		"./plain.sh is missing or not executable", "no-such-program is not on PATH", "the agent can change "+p.Path("plain.sh"))

	got := agentd(p, "run", "go")
	rig.Equal(t, got.status, 0)
	rig.Contains(t, got.stderr, "The notify hook", "was not run")
}
