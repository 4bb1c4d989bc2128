package main

import (
	"strings"
	"testing"
	"time"

	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestDeleteAndPrune(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("other/file", "")
	agentd(p, "run", "-C", "other", "elsewhere")
	var ids []string
	for _, task := range []string{"first", "second", "third"} {
		ids = append(ids, agentd(p, "run", "--json", task).events(t)[0]["session"].(string))
	}
	sessions := func(args ...string) outcome { return agentd(p, append([]string{"sessions"}, args...)...) }
	for _, wrong := range [][]string{
		{"delete"}, {"delete", ""}, {"delete", ids[0], "nonesuch"}, {"remove", ids[0]}, {"delete", "-C", p.Root, ids[0][:8]},
		{"prune"}, {"prune", "--all"}, {"prune", "--keep", "-1"}, {"prune", "--older-than", "30"}, {"prune", "--older-than", "6m"}, {"prune", "--older-than", ""}, {"prune", "--older-than", "-1d"},
	} {
		rig.Equal(t, sessions(wrong...).status, 2)
	}
	rig.Contains(t, sessions("prune", "--keep", "1", "--all", "--dry-run").stdout, "first", "second", "Would delete 2 sessions.")
	rig.Equal(t, sessions("prune", "--older-than", "99999999999w"), outcome{stdout: "Deleted 0 sessions.\n"})
	rig.Equal(t, p.Rows("sessions"), 4)

	rig.Contains(t, sessions("delete", ids[1][:8], ids[1]).stdout, "second", "Deleted 1 session.")
	var refused, pruned outcome
	p.Model.Play(Say("done").After(func() { refused, pruned = sessions("delete", "last"), sessions("prune", "--keep", "0") }))
	rig.Equal(t, agentd(p, "run", "busy").status, 0)
	rig.Equal(t, []int{refused.status, pruned.status}, []int{1, 0})
	rig.Contains(t, refused.stderr, "it is in use")
	rig.Contains(t, pruned.stdout, "first", "third", "Deleted 2 sessions.")
	left := sessions("--all").stdout
	rig.Contains(t, left, "busy", "elsewhere")
	rig.Equal(t, strings.Count(left, "\n"), 3)
}

func TestASessionStaysIfEitherRuleKeepsIt(t *testing.T) {
	var sessions []session.Info
	for days := range 4 {
		sessions = append(sessions, session.Info{Updated: time.Now().Add(-time.Duration(days) * 24 * time.Hour)})
	}
	age, err := parseAge("2d")
	rig.Must(t, err)
	rig.Equal(t, oldSessions(sessions, age, 1), sessions[2:])
	rig.Equal(t, oldSessions(sessions, age, 3), sessions[3:])
}
