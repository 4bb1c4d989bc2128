// Package sandbox starts a command confined, and holds its writes and its connections
// until they have been ruled on. It is the mechanism, and decides nothing.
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

	"agentd/workspace/paths"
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
	Enclosed       // a network namespace too, and a supervisor that makes each connection
)

// Support is what this machine allows.
type Support struct {
	Level Level
	Trace bool  // a command's writes can be watched
	Why   error // why the next better level cannot be had
}

// A Network is how much of the network a command has.
type Network int

// The networks.
const (
	Open  Network = iota
	Gated         // only the TCP connections that the [Gate] lets through; needs Enclosed
	Cut
)

// NameServer is where a command on a [Gated] network must look names up.
const NameServer = "127.0.0.1"

// A Spec says how to start a command. Paths are real and absolute.
type Spec struct {
	Argv   []string
	Dir    string
	Env    []string
	Output *os.File

	// Both or neither. Without them there is no input, and errors go to Output.
	Input, Errors *os.File

	Level    Level
	Confined bool // if unset, only Shadows, Relocation and Observer apply
	Network  Network

	// Of these, the one with the longest path decides about a file. What none covers is read-only.
	Writable []string
	ReadOnly []string // needs Seatbelt or more
	Hidden   []string
	Caches   []Cache // needs Enclosed; the same for all commands of a [Starter]

	// Each maps a path to what is to appear there.
	Shadows  map[string]string // a file, which can be written if the path can; needs Mounts
	Replaced map[string]string // a file, read-only; needs Mounts
	Links    map[string]string // the text of a symlink, in a hidden folder

	// Relocation shows the command a copy in the original's place, and needs Mounts. All other paths here
	// and in an [Attempt] are the copy's own. It is the same for all commands of a [Starter].
	Relocation paths.Relocation

	Observer Observer // may be nil

	// At the level Enclosed:
	Gate   Gate
	Own    *OwnSockets
	Lookup func(query []byte) (reply []byte) // answers DNS; the same for all commands of a [Starter]
}

// A Cache is a folder whose changes only commands see.
type Cache struct {
	Path    string
	Private string // the folder that takes the changes
	Shared  bool   // what the user has at Path shows through
}

// An Access is what a command can do with a file.
type Access int

// The kinds of access.
const (
	CanRead Access = iota
	CanWrite
	InCache // it can write, but to a private copy
	Unseen
)

// Access returns what a confined command can do with the file at a real path.
func (s *Spec) Access(name string) Access {
	name = s.Relocation.InCopy(name)
	access := CanRead
	longest := 0
	consider := func(kind Access, places ...string) {
		if found := paths.Innermost(places, name); found != "" && len(found) >= longest {
			access = kind
			longest = len(found)
		}
	}
	for _, cache := range s.Caches {
		consider(InCache, cache.Path)
	}
	consider(CanWrite, s.Writable...)
	consider(CanRead, s.ReadOnly...)
	consider(Unseen, s.Hidden...)
	if s.Replaced[name] != "" {
		return CanRead
	}
	return access
}

// pinned returns the folders that a command could move, and must not: a file below one
// would no longer be read-only or hidden under its new name.
func (s *Spec) pinned() (folders []string) {
	for _, name := range slices.Concat(s.ReadOnly, s.Hidden) {
		for dir := path.Dir(name); dir != path.Dir(dir) && s.Access(dir) == CanWrite; dir = path.Dir(dir) {
			if slices.ContainsFunc(s.Writable, func(root string) bool { return strings.HasPrefix(dir, strings.TrimSuffix(root, "/")+"/") }) {
				folders = append(folders, dir)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}

// A Process is a command that has started.
type Process struct {
	// Exited yields the exit status of the command's own process, once. For one that
	// was killed, that is 128 plus the signal's number.
	Exited <-chan int

	// End kills whatever is left of the command, and waits until it is gone.
	End func()
}
