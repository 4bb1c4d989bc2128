package script

import (
	"slices"
	"strings"
)

// Destructive says how a command destroys work, or returns "" if it is not known to.
func (c Command) Destructive() string {
	args := c.Args()
	program := c.Program()
	switch {
	case program == "git":
		return c.destructiveGit()
	case program == "rm" && hasFlag(args, "rR", "recursive"):
		return "deletes folders with all that is in them"
	case oneOf(program, "rm shred unlink"),
		program == "find" && slices.Contains(args, "-delete"),
		program == "rsync" && hasFlag(args, "", "delete"):
		return "deletes files"
	case oneOf(program, "dd truncate"), strings.HasPrefix(program, "mkfs"):
		return "overwrites data"
	case oneOf(program, "chmod chown") && hasFlag(args, "R", "recursive"):
		return "changes the rights of a whole tree"
	}
	return ""
}
