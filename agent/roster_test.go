package agent_test

import (
	"fmt"
	"testing"

	"agentd/agent/guard"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestOnlyAChecksPassesAreFolded(t *testing.T) {
	h := newAuto(t)
	log := func(took string) (lines string) {
		for n := range 5 {
			lines += fmt.Sprintf("--- PASS: Test%d (%s)\n", n, took)
		}
		return lines + "--- FAIL: TestLast (0.00s)\n"
	}
	h.Write("test.sh", "cat log; exit 1\n")
	h.Write("log", log("0.00s"))
	rig.Equal(t, h.one(Bash("cat log")), log("0.00s")+"exit status 0")
	quick := h.one(Bash("sh test.sh"))
	rig.Equal(t, quick, "[5 passed: Test0, Test1, Test2, Test3, Test4]\n--- FAIL: TestLast (0.00s)\nexit status 1")

	// To the guard, a slower run of the same tests is still no progress.
	h.Write("log", log("0.01s"))
	slow := h.one(Bash("sh test.sh"))
	rig.Contains(t, slow, "Test4 (0.01s)")
	rig.Equal(t, guard.WithoutNoise(slow, ""), guard.WithoutNoise(quick, ""))
}
