package sandbox

import (
	"sync"
	"sync/atomic"
)

// A Move says that a session's server has another port than the one that it asked for.
type Move struct{ Asked, Real uint16 }

// ports are the fixed TCP ports that a session's commands have bound.
type ports struct {
	apart atomic.Bool // see [OwnSockets.KeepApart]

	// portsMu is held from the choice of a port until it is bound. No other lock is taken under it.
	portsMu sync.Mutex
	moved   map[uint16]uint16 // from the asked port to the real one; it outlasts the server
	claims  map[uint16]*claim // by the real port
}

// A claim tells the runs of all processes that a port is taken, also before anything listens on it.
type claim struct {
	socket  int
	holders map[any]bool // the commands that have bound the port, and have not ended
}

// KeepApart has the session's servers live beside those of the user and of other runs, from now on.
// One that asks for a port which is taken gets another, and the session's connections follow it there.
func (o *OwnSockets) KeepApart() { o.ports.apart.Store(true) }
