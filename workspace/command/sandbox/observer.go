package sandbox

import (
	"context"
	"net/netip"
	"sync"
)

// An Op is a kind of write.
type Op int

// The kinds of write. The first three go through a link.
const (
	Modify Op = iota // content
	Touch            // times
	Chmod
	MakeFolder
	Create // a symlink or a special file
	Link   // a hard link to Path, at To
	Remove
	Rename // from Path to To
)

// An Attempt is a write that a command is about to make. Its paths are real.
type Attempt struct {
	Op        Op
	Path, To  string // for other than Link and Rename, To is Path
	Exclusive bool   // a rename that must not simply replace what is at To
	Caller    Caller
}

// A Ruling is what becomes of an attempt.
type Ruling int

// The rulings.
const (
	Proceed Ruling = iota
	Refuse         // it fails as on a read-only file system
	Busy           // it fails as on a mount point
	Across         // it fails as between two file systems, where programs copy and remove
	Done           // it succeeds without being made; what is then written to an opened file is lost
)

// An Observer hears of each write before it is made, from one goroutine.
//
// The command is held meanwhile, but a program that was written for it could change the path
// after it was read. So only what the mounts forbid is out of any program's reach.
type Observer interface {
	Attempt(context.Context, Attempt) Ruling // the context ends with the command
	Idle()                                   // the command has written nothing for a moment
	Lost()                                   // a write went by whose path could not be read
}

// A Gate rules on the connections of a command, from many goroutines. Those to a socket of
// its session's own do not come before it. The context ends with the command.
type Gate interface {
	// Route returns the address to connect to in place of the one that was asked for. from is
	// the port that the connection will come from. An error is a [syscall.Errno] for the command.
	Route(ctx context.Context, caller Caller, to Destination, from func() uint16) (netip.AddrPort, error)

	// Admits reports whether the command may use the Unix socket at a real path, or the
	// abstract one of a name that starts with @.
	Admits(ctx context.Context, caller Caller, socket string) bool

	// Moved hears that a server of the command's has been given another port, and Followed that
	// a connection of the command's goes to such a server. See [OwnSockets.KeepApart].
	Moved(Move)
	Followed(Move)
}

// A Destination is where a command wants a TCP connection.
type Destination struct {
	netip.AddrPort
	Local  bool // it is on this machine
	Vacant bool // and nothing listens there

	barred bool // it counts as vacant, whoever listens and whatever the user allows
}

// OwnSockets are the sockets that a session's commands have made. The zero value is empty.
type OwnSockets struct {
	identities sync.Map
	ports      ports
}

func (o *OwnSockets) add(identity any) { o.identities.Store(identity, true) }

func (o *OwnSockets) has(identity any) bool {
	_, known := o.identities.Load(identity)
	return known
}
