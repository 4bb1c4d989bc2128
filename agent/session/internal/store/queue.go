package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
)

// The queue is a folder with a file for each run that works or waits, named by a number that is
// higher than any before it. A run keeps its file locked, so the place of one that dies is free at
// once. The lock "door" is held to add a file and to remove that of a dead run, so that nobody takes
// a file for dead between its making and its locking.

// A Ticket is a place in the queue of isolated runs, which all processes share.
type Ticket struct {
	dir    string
	number int
	lock   *flock.Flock
}

// JoinQueue returns the last place in the queue. It is held until [Ticket.Leave], or the death of the process.
func (s *Store) JoinQueue() (*Ticket, error) {
	t := &Ticket{dir: filepath.Join(s.dir, "queue")}
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return nil, err
	}
	err := t.withLive(func(numbers []int) error {
		for _, number := range numbers {
			t.number = max(t.number, number+1)
		}
		t.lock = flock.New(t.pathOf(t.number))
		return t.lock.Lock()
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Ahead returns how many runs came earlier, and still work or wait.
func (t *Ticket) Ahead() (count int, err error) {
	err = t.withLive(func(numbers []int) error {
		for _, number := range numbers {
			if number < t.number {
				count++
			}
		}
		return nil
	})
	return count, err
}

// Leave gives the place up.
func (t *Ticket) Leave() {
	_ = t.lock.Unlock()
	_ = t.withLive(func([]int) error { return nil }) // which removes the file; if it fails, the next to look does
}

func (t *Ticket) pathOf(number int) string { return filepath.Join(t.dir, strconv.Itoa(number)) }

// withLive calls use with the numbers of the tickets that are held, while nobody can take another.
func (t *Ticket) withLive(use func(numbers []int) error) error {
	door := flock.New(filepath.Join(t.dir, "door"))
	if err := door.Lock(); err != nil {
		return fmt.Errorf("the queue of isolated runs cannot be used: %w", err)
	}
	defer door.Close()
	entries, err := os.ReadDir(t.dir)
	if err != nil {
		return err
	}
	var live []int
	for _, entry := range entries {
		number, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if isLocked(t.pathOf(number)) {
			live = append(live, number)
		} else {
			_ = os.Remove(t.pathOf(number))
		}
	}
	return use(live)
}
