package command

import (
	"fmt"
	"slices"
	"sync"

	"agentd/workspace/command/sandbox"
)

// KeepPortsApart lets the session's servers live beside others that have the same port: see [sandbox.OwnSockets.KeepApart].
func (s *Session) KeepPortsApart() { s.sockets.KeepApart() }

// moves are the ports that a command has been given in place of those that it asked for.
type moves struct {
	movesMu sync.Mutex // no other lock is taken under it
	all     []sandbox.Move
	told    int
}

// Moved is that of a [sandbox.Gate].
func (g *gate) Moved(move sandbox.Move) { g.confinement.moves.add(move) }

// Followed is that of a [sandbox.Gate]. Nobody may ever read what a server in the background has
// printed, so until somebody has, the note also goes with a command that uses the server.
func (g *gate) Followed(move sandbox.Move) {
	if _, isKnown := g.confinement.runner.bounds.Session.knownMoves.Load(move); !isKnown {
		g.Moved(move)
	}
}

func (m *moves) add(move sandbox.Move) {
	m.movesMu.Lock()
	defer m.movesMu.Unlock()
	if !slices.Contains(m.all, move) {
		m.all = append(m.all, move)
	}
}

func (m *moves) news() []sandbox.Move {
	m.movesMu.Lock()
	defer m.movesMu.Unlock()
	untold := m.all[m.told:]
	m.told = len(m.all)
	return untold
}

// MovedPorts returns notes on the servers that have another port than they asked for, since the last call.
func (c *Confinement) MovedPorts() (notes []string) {
	for _, move := range c.moves.news() {
		c.runner.bounds.Session.knownMoves.Store(move, true)
		notes = append(notes, fmt.Sprintf("Port %d was taken, so this run's server is on port %d. This run's commands still reach it at %[1]d; a browser needs %[2]d.", move.Asked, move.Real))
	}
	return notes
}
