package sandbox

import (
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"

	"agentd/internal/environ"
	"agentd/workspace/command/sandbox/helper"
)

// A Caller is a thread of a command, held in a system call, or one of its ancestors. It is its id.
type Caller int

// NoCaller stands for agentd itself. It has no program, no arguments and no ancestors.
const NoCaller Caller = 0

func (c Caller) file(name string) string { return fmt.Sprintf("/proc/%d/%s", int(c), name) }

// Program returns the real path of the program that it runs.
func (c Caller) Program() string {
	path, _ := os.Readlink(c.file("exe"))
	return path
}

// Dir returns the folder that it works in.
func (c Caller) Dir() string {
	path, _ := os.Readlink(c.file("cwd"))
	return path
}

// Args returns its command line.
func (c Caller) Args() []string { return c.list("cmdline") }

// Getenv returns a variable as it was when the program started.
func (c Caller) Getenv(name string) string { return environ.Get(c.list("environ"), name) }

func (c Caller) list(name string) []string {
	data, _ := os.ReadFile(c.file(name))
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// Lineage yields the caller, and then its ancestors within the command.
func (c Caller) Lineage() iter.Seq[Caller] {
	return func(yield func(Caller) bool) {
		for c > 1 && c.Args()[0] != helper.Name && yield(c) {
			c = Caller(c.status("PPid"))
		}
	}
}

// status returns a number from the kernel's account of the thread, or 0.
func (c Caller) status(field string) int {
	data, _ := os.ReadFile(c.file("status"))
	_, rest, _ := strings.Cut(string(data), "\n"+field+":")
	line, _, _ := strings.Cut(rest, "\n")
	number, _ := strconv.Atoi(strings.TrimSpace(line))
	return number
}
