// Package mcp owns the user's MCP servers: their processes, their connections and logins, and
// the lists of what they offer.
//
// Those lists are remembered on disk, so that a server need not be started before it is
// called. One that fails is ended, and started anew for the next call.
//
// The order of the mutexes is Pool.serversMu, Server.stateMu, tail.keptMu. None is nested in
// another, but [Pool.Close] holds the first while it waits for goroutines that take the others.
package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agentd/agent/config"
	"agentd/workspace/paths"
)

// firstListTime is how long a run waits for servers that have never been seen. The tools
// of a slower one are offered from the step at which they are known.
const firstListTime = 750 * time.Millisecond

// A Pool holds servers from one run to the next. The zero Pool is ready, and safe for
// concurrent use.
type Pool struct {
	serversMu sync.Mutex
	servers   map[string]*Server // by serverID
}

// A Place is what servers are started for.
type Place struct {
	Dir string
	Env config.Env
	Key string // the model's, which no server may get

	Relocation paths.Relocation // if they are to work in a copy of Dir
}

// Servers returns those of some settings, in order of name. It starts none.
func (p *Pool) Servers(settings map[string]config.MCP, place Place) (all []*Server) {
	p.serversMu.Lock()
	defer p.serversMu.Unlock()
	if p.servers == nil {
		p.servers = map[string]*Server{}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		own := settings[name]
		if !own.IsOn() {
			continue
		}
		id := serverID(name, own, place.Dir)
		if p.servers[id] == nil {
			catalogFile := filepath.Join(place.Env.StateDir(), "mcp", id+".json")
			p.servers[id] = newServer(name, own, place, catalogFile)
		}
		all = append(all, p.servers[id])
	}
	return all
}

// serverID is a digest of all that a server is started from, so that a change of settings
// gives a new server with a catalog of its own.
func serverID(name string, settings config.MCP, dir string) string {
	data, _ := json.Marshal([]any{name, settings, dir})
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}

// Prepare starts, side by side, the servers whose tools are unknown or were listed long
// ago. It waits a moment for those that have never been tried.
func Prepare(ctx context.Context, servers []*Server) {
	var first []<-chan struct{}
	for _, s := range servers {
		if ready, isFirst := s.prepare(); isFirst {
			first = append(first, ready)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, firstListTime)
	defer cancel()
	for _, ready := range first {
		select {
		case <-ready:
		case <-ctx.Done():
		}
	}
}

// Close ends every server.
func (p *Pool) Close() {
	p.serversMu.Lock()
	defer p.serversMu.Unlock()
	var closing sync.WaitGroup
	for _, s := range p.servers {
		closing.Go(s.close)
	}
	closing.Wait()
}
