//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestProfile(t *testing.T) {
	const odd = `/w/a") (allow default) %s`
	args := profileArguments(Spec{Writable: []string{"/w"}, ReadOnly: []string{"/w/sub/.git"}, Hidden: []string{odd}})
	rig.Equal(t, strings.TrimPrefix(args[1], baseRules), `(allow file-write* (subpath (param "P0")))
(deny file-write* (subpath (param "P1")))
(deny file-read* file-write* (subpath (param "P2")))
(deny network-outbound (remote unix-socket (subpath (param "P2"))))
(deny file-write-unlink (literal (param "P0")))
(deny file-write-unlink (literal (param "P3")))
`)
	rig.Equal(t, args[2:], []string{"-DP0=/w", "-DP1=/w/sub/.git", "-DP2=" + odd, "-DP3=/w/sub", "--"})
	rig.Equal(t, profileArguments(Spec{Network: Cut}), []string{"-p", baseRules + offlineRules, "--"})
}

// A script stands in for sandbox-exec: it runs the trial, and then takes back what a sandbox
// would have stopped, but for one thing.
func TestTheProbeTrustsOnlyWhatItSees(t *testing.T) {
	const run = `while [ "$1" != -- ]; do shift; done; shift; "$@"; `
	const outside, moved, kept, copied = "rm outside; ", "mv open/moved open/in; ", "rm open/in/kept/file; ", ": > open/copy; "
	for script, why := range map[string]string{
		run + outside + moved + kept + copied: "",
		run + moved + kept + copied:           "write outside its folder",
		run + outside + copied:                "move a read-only folder",
		run + outside + moved + copied:        "write to a read-only folder",
		run + outside + moved + kept:          "read a hidden file",
		"exit 0":                              "did not let a command work",
		"echo 'sandbox_apply: Operation not permitted' >&2; exit 71": "sandbox_apply: Operation not permitted",
	} {
		program := filepath.Join(t.TempDir(), "sandbox-exec")
		rig.Must(t, os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700))
		support := seatbelt(program).probe()
		if why == "" {
			rig.Equal(t, support, Support{Level: Seatbelt})
		} else {
			rig.Equal(t, support.Level, None)
			rig.Contains(t, fmt.Sprint(support.Why), why)
		}
	}
	rig.Contains(t, fmt.Sprint(seatbelt("/no/sandbox-exec").probe().Why), "/no/sandbox-exec")
}

func TestTheRealSandboxExecHolds(t *testing.T) {
	if runtime.GOOS != "darwin" {
		t.Skip("it needs macOS")
	}
	rig.Equal(t, Probe(), Support{Level: Seatbelt})
}
