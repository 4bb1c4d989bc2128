package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// In a profile for sandbox-exec, the last rule that matches wins. What is denied first are
// the ways to have a process outside the sandbox act: Apple events, `open`, launchd, `defaults`.
const baseRules = `(version 1)
(allow default)
(deny appleevent-send lsopen job-creation user-preference-write file-mount file-unmount)
(deny signal)
(allow signal (target self) (target same-sandbox))
(deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (regex #"^/dev/fd/") (regex #"^/dev/ttys"))
`

// Names are looked up through mDNSResponder's socket.
const offlineRules = `(deny network*)
(allow network-bind network-inbound (local ip "localhost:*") (local unix-socket))
(allow network-outbound (remote ip "localhost:*") (remote unix-socket))
(deny network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
`

// A profile is a Spec in the language of sandbox-exec. Paths are its parameters, so that
// no file's name can be read as a rule.
type profile struct {
	rules strings.Builder
	paths []string
}

// profileArguments returns the arguments for sandbox-exec that come before the command.
func profileArguments(spec Spec) []string {
	var p profile
	p.rules.WriteString(baseRules)
	if spec.Network == Cut {
		p.rules.WriteString(offlineRules)
	}
	p.add("allow file-write*", "(subpath %s)", spec.Writable)
	p.add("deny file-write*", "(subpath %s)", spec.ReadOnly)
	p.add("deny file-read* file-write*", "(subpath %s)", spec.Hidden)
	p.add("deny network-outbound", "(remote unix-socket (subpath %s))", spec.Hidden)
	p.add("deny file-write-unlink", "(literal %s)", slices.Concat(spec.Writable, spec.pinned()))

	args := []string{"-p", p.rules.String()}
	for i, name := range p.paths {
		args = append(args, fmt.Sprintf("-DP%d=%s", i, name))
	}
	return append(args, "--")
}

// add writes a rule for each path. One rule for all would, with no path, hold everywhere.
func (p *profile) add(action, filter string, paths []string) {
	for _, name := range paths {
		i := slices.Index(p.paths, name)
		if i < 0 {
			i, p.paths = len(p.paths), append(p.paths, name)
		}
		fmt.Fprintf(&p.rules, "(%s "+filter+")\n", action, fmt.Sprintf(`(param "P%d")`, i))
	}
}
