//go:build unix

package shell

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"agentd/test/rig"
)

// runIn returns what a script prints, and its status.
func runIn(t *testing.T, shell, source string) string {
	cmd := exec.Command(shell, "-c", source)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	printed, _ := cmd.CombinedOutput()
	return fmt.Sprint(string(printed), cmd.ProcessState.ExitCode())
}

// checkPipes expects failures as "command=status", with a "!" after one that decides.
func checkPipes(t *testing.T, shell string, scripts map[string]string) {
	rig.Need(t, shell)
	const prelude = "fail() { echo one; return 37; }\n"
	for source, want := range scripts {
		logged, log := logPipes(prelude+source, dialectOf(shell), t.TempDir())
		if got, plain := runIn(t, shell, logged), runIn(t, shell, prelude+source); got != plain {
			t.Errorf("%s: %q gives %q, and without the log %q", shell, source, got, plain)
		}
		var found []string
		if log != nil {
			for _, f := range log.failures() {
				found = append(found, fmt.Sprint(f.Command, "=", f.Status))
				if f.Decides {
					found = append(found, "!")
				}
			}
			log.remove()
		}
		if got := strings.Join(found, ""); got != want {
			t.Errorf("%s: %q has the failures %q, want %q", shell, source, got, want)
		}
	}
}

func TestFailuresBeforeAPipe(t *testing.T) {
	for _, shell := range []string{"bash", "sh"} {
		checkPipes(t, shell, map[string]string{
			"fail | tail -5":                                    "fail=37!",
			"false|tail # why":                                  "false=1!",
			"fail | head -1":                                    "fail=37!",
			"cd . && fail 2>&1 |\n tail":                        "fail=37!",
			"fail | tee log >/dev/null; cat log":                "fail=37",
			"fail 2>&1 | grep -v one | tail":                    "fail=37!",
			"fail | tail; echo done $?":                         "fail=37!",
			"fail | tail && echo next":                          "fail=37!",
			"fail | tail || true":                               "fail=37",
			"fail | grep -c one":                                "fail=37",
			"set -e; fail | tail; echo after":                   "fail=37!",
			"set -e; { false; echo no; } | cat":                 "{ false; echo no; }=1!",
			"(exit 3) | cat":                                    "(exit 3)=3!",
			"{ fail | cat; } > log 2>&1; cat log":               "fail=37",
			"for i in é b; do fail | cat; done":                 "fail=37",
			"if true; then fail | cat; fi":                      "fail=37!",
			"sh <<EOF | cat\nexit 4\nEOF\necho x":               "sh=4!",
			"fail | cat - /dev/fd/3 3<<EOF\nx\nEOF":             "fail=37!",
			"fail \\\n  a | \\\n  cat":                          "fail \\\n  a=37!",
			"2>&1 A=b fail | cat":                               "A=b fail=37!",
			"trap 'echo bye' EXIT; fail | cat":                  "fail=37!",
			"grep x nothing 2>&1 | wc -l":                       "grep x nothing=2!",
			"true | fail":                                       "",
			"if fail | grep -q two; then echo; fi":              "",
			"! fail | grep two":                                 "",
			"echo $(fail | cat)":                                "",
			"false; echo $? | cat":                              "",
			"yes | head -1":                                     "",
			"yes | cat | sed 1q":                                "",
			"trap '' PIPE; yes 2>&1 | head -1":                  "",
			"echo a > f; grep x f | wc -l":                      "",
			"echo a > f; LC_ALL=C env grep x f | wc":            "",
			"echo a > f; echo f | xargs grep x | wc":            "",
			"echo a > f; diff f /dev/null | tail -1":            "",
			"for f in a; do [ -d $f ] && echo $f; done | sort":  "",
			"echo a | { read x; echo $x; } | cat; echo \"-$x\"": "",
		})
	}
	checkPipes(t, "bash", map[string]string{
		"fail |& tail":                                 "fail=37!",
		"fail | tail; echo ${PIPESTATUS[@]}":           "fail=37!",
		"set -o pipefail; fail | tail":                 "fail=37!",
		"TIMEFORMAT=; time fail | tail":                "fail=37!",
		"nonesuch 2>&1 | tail":                         "nonesuch=127!",
		"set -x; fail 2>&1 | { cat; } 2>/dev/null >&2": "fail=37",
		"shopt -s lastpipe; fail | read x; echo $x":    "",
	})
}

func TestAClosedPipeIsNoFailure(t *testing.T) {
	rig.Need(t, "python3")
	rig.Need(t, "node")
	checkPipes(t, "sh", map[string]string{
		`python3 -c 'while 1: print(1)' 2>&1 | head -1`:                           "",
		`node -e 'setInterval(() => process.stdout.write("1\n"))' 2>&1 | head -1`: "",
		`python3 -c 'exit(1)' | head -1`:                                          `python3 -c 'exit(1)'=1!`,
	})
}
