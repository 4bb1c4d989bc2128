package agent_test

import (
	"strings"
	"testing"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const numbers = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

func TestTheModelGetsEachSmallChangeOnceAndWithoutItsOwn(t *testing.T) {
	h := newHarness(t)
	h.Write("a", numbers)
	changes := func(old, next string) func() {
		return func() { h.Write("a", strings.Replace(h.Read("a"), old, next, 1)) }
	}
	results := h.complete(Read("a"), Edit("a", "1", "one").After(changes("9", "nine")), Write("b", "").After(changes("5", "five")), Write("a", "all new"))
	told := h.lastRequest("user")
	rig.Equal(t, []int{strings.Count(told, "+nine"), strings.Count(told, "+five"), strings.Count(told, "+one")}, []int{1, 1, 0})
	rig.Failed(t, results[3], "stale") // a diff is no licence to discard the file
}

func TestTheModelGetsWhatChangedBetweenTwoRuns(t *testing.T) {
	h := newHarness(t)
	h.Write("a", numbers)
	h.Write("large", numbers)
	h.complete(Read("a"), Read("large"))
	h.Write("a", numbers+"mine\n")
	h.Write("large", strings.Repeat("a long line of the user's\n", 500))
	h.run(agent.Request{Session: "last", Prompt: "go on"})
	rig.Contains(t, h.lastRequest("user"), "changed a since you saw it", "+mine", "before you rely on them: large")
	rig.Lacks(t, h.lastRequest("user"), "a long line")
}

func TestADiffShowsNoSecret(t *testing.T) {
	const token = "ghp_0123456789abcdefghijABCDEFGHIJ012345"
	h := newHarness(t)
	h.Write("a", numbers)
	h.complete(Read("a"), Write("b", "").After(func() { h.Write("a", numbers+"token = "+token+"\n") }))
	rig.Contains(t, h.lastRequest("user"), "+token = [secret:")
	rig.Lacks(t, h.lastRequest(""), token)
}

func TestAnUndoIsToldOnceAndWhatTheUserDidBesideItToo(t *testing.T) {
	h := newHarness(t)
	h.Write("a", numbers)
	h.Write("b", numbers)
	h.complete(Edit("a", "1", "one"), Edit("b", "1", "one"), Write("new", "text\n"))
	h.Write("b", h.Read("b")+"mine\n")
	h.undo()
	h.run(agent.Request{Session: "last", Prompt: "go on"})
	told := h.lastRequest("user")
	rig.Contains(t, told, "restored a", "+mine")
	rig.Equal(t, strings.Count(told, "has changed"), 1)
	rig.Lacks(t, told, "-one")
}

func TestAChangeByABackgroundProcessIsCalledThat(t *testing.T) {
	needTracing(t)
	h := newHarness(t, `approval = "auto"`)
	h.Write("a", numbers)
	h.complete(Read("a"), inBackground("sed -i s/5/five/ a"), Call("process", "id", "p1", "action", "wait"))
	rig.Contains(t, h.lastRequest("user"), "A background process of yours has changed a", "+five")
}
