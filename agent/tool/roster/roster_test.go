package roster_test

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent/tool/roster"
	"agentd/test/rig"
)

// each fills in a format with every letter in turn.
func each(format, letters string) string {
	var out strings.Builder
	for _, letter := range letters {
		fmt.Fprintf(&out, format, letter)
	}
	return out.String()
}

const goPass = "=== RUN   Test%c\n--- PASS: Test%[1]c (0.00s)\n"

func TestPassesKeepTheirNames(t *testing.T) {
	for format, name := range map[string]string{
		goPass:                                 "Test%c",
		"    --- PASS: TestAll/%c (1.25s)\r\n": "TestAll/%c (1.25s)",
		"tests/test_fee.py::test[a %c] PASSED   [  4%%]\n": "tests/test_fee.py::test[a %c]",
		"test fees::%c ... ok\n":                           "fees::%c",
		"test_%c (fees.Night.test_%[1]c) ... ok\n":         "fees.Night.test_%c",
	} {
		names := strings.TrimSuffix(each(name+", ", "ABCDE"), ", ")
		rig.Equal(t, roster.Fold("first\n"+each(format, "ABCDE")+"last"), "first\n[5 passed: "+names+"]\nlast")
	}
}

func TestWhatDidNotPassStays(t *testing.T) {
	const folded = "[5 passed: TestA, TestB, TestC, TestD, TestE]\n"
	passes := each(goPass, "ABCDE")
	for _, kept := range []string{
		"=== RUN   TestX\n    x_test.go:9: got 1\n--- FAIL: TestX (0.00s)\n",
		"=== RUN   TestX\n    x_test.go:9: no database\n--- SKIP: TestX (0.00s)\n",
		"=== RUN   TestA\npanic: the second time\n",
		"=== RUN   TestX",
	} {
		rig.Equal(t, roster.Fold(passes+kept), folded+kept)
	}
	const hangs = "=== RUN   TestX\n=== PAUSE TestX\n=== CONT  TestX\n"
	rig.Equal(t, roster.Fold(hangs+passes), folded+hangs)
}

func TestOtherOutputIsUntouched(t *testing.T) {
	for _, output := range []string{
		"",
		each(goPass, "ABCD"),
		each("=== RUN   Test%c\n", "ABCDEF"),
		each("=== RUN   Test%c\nsaid\n--- PASS: Test%[1]c (0.00s)\n", "ABCDEF"),
		each("test fees::%c ... FAILED\n", "ABCDEF"),
		each("test_fee.py::test_%c XPASS\n", "ABCDEF"),
		each("test_fee.py::test_%c printed that it PASSED\n", "ABCDEF"),
		each("got: --- PASS: Test%c (0.00s)\n", "ABCDEF"),
	} {
		rig.Equal(t, roster.Fold(output), output)
	}
}
