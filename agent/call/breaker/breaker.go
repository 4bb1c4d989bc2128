// Package breaker stops a run from calling a tool that keeps breaking.
package breaker

import (
	"maps"
	"slices"
	"time"
)

const (
	maxCooldown = 5 * time.Minute
	keptErrors  = 10
)

// Breakers are the circuits of one run, by name.
//
// A circuit opens after so many faults in a row. Once its cooldown is over it lets
// a call through: a success closes it, and a fault opens it for twice as long.
type Breakers struct {
	failures int
	cooldown time.Duration
	circuits map[string]*circuit
	errors   []string
}

type circuit struct {
	faults   int
	cooldown time.Duration // 0 until it has opened
	until    time.Time
}

// NewBreakers returns circuits that are all closed.
func NewBreakers(failures int, cooldown time.Duration) *Breakers {
	return &Breakers{failures: failures, cooldown: cooldown, circuits: map[string]*circuit{}}
}

// Wait returns how much longer a circuit stays open, or 0 if a call may pass.
func (b *Breakers) Wait(name string) time.Duration {
	if c := b.circuits[name]; c != nil {
		return max(time.Until(c.until), 0)
	}
	return 0
}

// Succeed closes a circuit.
func (b *Breakers) Succeed(name string) { delete(b.circuits, name) }

// Fail counts a fault of the tool itself against its circuit, and reports whether that opened it.
func (b *Breakers) Fail(name, description string) (opened bool) {
	b.errors = append(b.errors, description)
	b.errors = b.errors[max(len(b.errors)-keptErrors, 0):]
	c := b.circuits[name]
	if c == nil {
		c = &circuit{}
		b.circuits[name] = c
	}
	c.faults++
	if opened = c.faults >= b.failures && b.Wait(name) == 0; opened {
		c.cooldown = max(min(2*c.cooldown, maxCooldown), b.cooldown)
	}
	if c.cooldown > 0 {
		c.until = time.Now().Add(c.cooldown)
	}
	return opened
}

// Open returns the names of the open circuits, in order.
func (b *Breakers) Open() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.circuits)), func(name string) bool { return b.Wait(name) == 0 })
}

// Errors returns the last faults, oldest first.
func (b *Breakers) Errors() []string { return b.errors }

// Reset closes every circuit.
func (b *Breakers) Reset() {
	clear(b.circuits)
	b.errors = nil
}
