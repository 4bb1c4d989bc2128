// Package sandbox starts a command confined, and watches what it writes.
//
// On Linux the program starts itself again as a helper, which confines itself and
// then runs the command. The helper stays as the parent of all that the command
// starts, and ends it all when told to, or when agentd dies. On macOS a command runs
// under sandbox-exec, beside a watcher that ends it. On Windows it runs as it is, in a
// job object.
package sandbox

import (
	"os"
	"path"
	"slices"
	"strings"
)

// A Level is the means by which commands are confined.
type Level int

// The levels, from the weakest.
const (
	None     Level = iota
	Landlock       // limits writing and hides files, but not below a writable folder
	Seatbelt       // macOS: the same, and below a writable folder too
	Mounts         // user and mount namespaces
	Isolated       // a PID namespace too, so that other processes are out of sight
)

// Support is what this machine allows.
type Support struct {
	Level Level
	Trace bool  // a command's writes can be watched
	Why   error // why the system's best means cannot be used, if it cannot
}

// A Spec says how to start a command. Paths are real and absolute.
type Spec struct {
	Argv   []string
	Dir    string
	Env    []string
	Output *os.File

	Level    Level
	Confined bool     // if unset, only Overlays and Observer apply
	Writable []string // the only places that can be written
	ReadOnly []string // exceptions below those; needs Seatbelt or more
	Hidden   []string
	Offline  bool

	Overlays map[string]string // a path, and the file that is to appear there; needs Mounts
	Observer Observer          // may be nil
}

// pinned returns the folders that a command could move, and must not: a file below one
// would no longer be read-only or hidden under its new name.
func (s Spec) pinned() (folders []string) {
	for _, name := range slices.Concat(s.ReadOnly, s.Hidden) {
		for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
			if slices.ContainsFunc(s.Writable, func(root string) bool { return strings.HasPrefix(dir, strings.TrimSuffix(root, "/")+"/") }) {
				folders = append(folders, dir)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}

// An Op is a kind of write.
type Op int

// The kinds of write.
const (
	Modify Op = iota // content or times, through a link
	Chmod            // the mode, through a link
	Create           // a folder, a link or a special file
	Remove
	Rename // from Path to To
)

// An Attempt is a write that a command is about to make. Its paths are absolute,
// but neither cleaned nor resolved.
type Attempt struct {
	Op        Op
	Path, To  string
	Exclusive bool // a rename that must not simply replace what is at To

	// Take reads and removes a regular file, given by its real path, with no more
	// rights to files than the command has. It leaves one whose content is not wanted.
	Take func(path string, wanted func([]byte) bool) ([]byte, error)
}

// A Ruling is what becomes of an attempt.
type Ruling int

// The rulings.
const (
	Proceed Ruling = iota
	Refuse         // it fails as on a read-only file system
	Busy           // it fails as on a mount point
	Done           // the observer has done it, so it succeeds without being made
)

// An Observer hears of each write before it is made, from one goroutine.
//
// The command is held meanwhile, but a hostile one could change the path after it
// was read. So a refusal stops accidents, and only the mounts stop attacks.
type Observer interface {
	Attempt(Attempt) Ruling
	Idle() // the command has written nothing for a moment
	Lost() // a write went by whose path could not be read
}

// A Process is a command that has started.
type Process struct {
	// Exited yields the exit status of the command's own process, once. For one that
	// was killed, that is 128 plus the signal's number.
	Exited <-chan int

	// End kills whatever is left of the command, and waits until it is gone.
	End func()
}
