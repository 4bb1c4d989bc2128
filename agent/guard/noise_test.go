package guard_test

import (
	"fmt"
	"testing"

	"agentd/agent/guard"
)

func TestNoise(t *testing.T) {
	differs := func(format string) bool {
		return guard.WithoutNoise(fmt.Sprintf(format, 1), "") != guard.WithoutNoise(fmt.Sprintf(format, 7), "")
	}
	for _, format := range []string{
		"2026-01-02T10:0%d:11.5Z", "ok (0.0%ds)", "in %d ms", "%dµs", "1m%d.5s", "Time: 00:00.04%d", "%d milliseconds", "Elapsed: 0.%d", `"time":17%d`,
		"<object at 0x7f3a9c0d2e5%d>", "0xc00001234%d", "0x000001F3A9C0D2E%d", "Cart@1b6d358%d",
		"/tmp/go-build12%d/b001/x.test", "/tmp/tmp.Ab3dE%d", "/tmp/pytest-of-me/pytest-%d/test_a0", "/var/folders/x/T/job%d/out", "open tmpab12cd%d.txt", "/tmp/report.%d",
		"Using --randomly-seed=12%d", "Randomized with seed %d", "-test.shuffle 17%d", "PYTHONHASHSEED=%d",
		"duration_ms: 1.79%d", "# duration_ms 10%d.3", "dial 127.0.0.1:4401%d", "pid %d", "(PID: 44%d)", "==123%d==ERROR", "goroutine %d [running]", "(node:12%d) Warning",
	} {
		if differs(format) {
			t.Errorf("%q is noise", format)
		}
	}
	for _, format := range []string{
		"a.go:10:1%d: undefined", "built %d modules", "%d passed", "got %d", "crc 0xdeadbee%d", "hash 0x9e3779b97f4a7c1%d",
		"/tmp/project/a.py:%d", "/tmp/project/test_%d.py", "assert 1==%d", "processed %d", "user%d@example.org",
	} {
		if !differs(format) {
			t.Errorf("%q is no noise", format)
		}
	}
	if guard.WithoutNoise("no process 4411", "kill 4411") != "no process 4411" {
		t.Error("what the call names is no noise")
	}
}

func TestTheShapeOfAFailure(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"worker 48213 died", "worker 9120 died"}:                true,
		{"run 3f2a9c1e-77aa failed", "run 0b7d44fa-c9e1 failed"}: true,
		{"FAIL a\nFAIL b\n", "FAIL b\nFAIL a\n"}:                 true,
		{"1500 of 9000 ready", "3000 of 9000 ready"}:             false,
		{"7500 rows to go", "6000 rows to go"}:                   false,
		{"3 failed", "2 failed"}:                                 false,
	} {
		_, first := guard.FailureDigests(pair[0], "")
		_, second := guard.FailureDigests(pair[1], "")
		if (first == second) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestWhetherAFailureHasMovedAfterAnEdit(t *testing.T) {
	for format, want := range map[string]bool{
		"got 2024-03-10 1%d:00:00, want 2024-03-10 23:00:00": true,
		"took 8%d.2s, limit is 5s":                           true,
		"a.py:1%d: error: bad type\n":                        true,
		"✖ gives the expected sum (1.%dms)":                  false,
		"expected <A at 0x7f3a9c0d2e5%d>":                    false,
		`  File "a.py", line 1%d, in main`:                   false,
		"tests/test_a.py:1%d: KeyError\n":                    false,
		"no job 3f2a9c1e-77aa-4c9e-8b1d-0b7d44fac9e%d":       false,
	} {
		first, _ := guard.FailureDigests(fmt.Sprintf(format, 1), "")
		second, _ := guard.FailureDigests(fmt.Sprintf(format, 7), "")
		if (first != second) != want {
			t.Errorf("%q: want %v", format, want)
		}
	}
}
