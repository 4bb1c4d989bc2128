package script

import (
	"slices"
	"strings"
)

var (
	shells = []string{"sh", "bash", "dash", "zsh", "ksh"}

	// wrappers run a command that is among their arguments.
	wrappers = []string{
		"builtin", "busybox", "chroot", "command", "doas", "env", "exec", "find", "flock", "ionice", "nice",
		"nohup", "parallel", "setsid", "stdbuf", "sudo", "time", "timeout", "unshare", "watch", "xargs",
	}
)

// plainTimeout reports whether a command is `timeout DURATION PROGRAM …`, with no options.
func (c Command) plainTimeout() bool {
	if c.Words[0].Text != "timeout" || len(c.Words) < 3 || c.Words[1].Dynamic {
		return false
	}
	return !strings.HasPrefix(c.Words[1].Text, "-") && !strings.HasPrefix(c.Words[2].Text, "-")
}

// add records a command, and those that it may run.
func (p *parser) add(c Command) {
	// A plain timeout adds nothing that needs permission.
	for c.plainTimeout() {
		c.Words = c.Words[2:]
	}
	p.record(c)
	if !slices.Contains(wrappers, c.Program()) || c.ReadOnly() {
		return
	}
	// Each wrapper has flags of its own, so take every early word for a program.
	const reach = 32
	for i := 1; i < min(len(c.Words), reach); i++ {
		after := c.Words[i-1].Text
		if c.Program() != "find" || strings.HasPrefix(after, "-exec") || strings.HasPrefix(after, "-ok") {
			p.record(Command{Words: c.Words[i:], Dir: c.Dir, Piped: true, Inner: true})
		}
	}
}

// record adds a command, and the commands of any script that it is given as an argument.
func (p *parser) record(c Command) {
	p.script.Commands = append(p.script.Commands, c)
	source, ok := c.inlineScript()
	if !ok {
		return
	}
	p.depth++
	defer func() { p.depth-- }()
	if c.Static() && p.depth <= maxDepth {
		if err := p.parse(source, []string{c.Dir}); err == nil {
			return
		}
	}
	// A script that cannot be read may be any command.
	unknown := Command{Words: []Word{{Dynamic: true}}, Dir: c.Dir, Inner: true}
	p.script.Commands = append(p.script.Commands, unknown)
}

// inlineScript returns what eval or sh -c is to run.
func (c Command) inlineScript() (source string, ok bool) {
	args := c.Args()
	if c.Program() == "eval" {
		return strings.Join(args, " "), true
	}
	if !slices.Contains(shells, c.Program()) {
		return "", false
	}
	i := slices.IndexFunc(args, func(arg string) bool { return hasShort(arg, "c") })
	if i < 0 || i+1 == len(args) {
		return "", false
	}
	return args[i+1], true
}
