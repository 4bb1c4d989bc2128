package store

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestRunsThatJoinTheQueueTogetherGetAPlaceEach(t *testing.T) {
	dir := t.TempDir()
	tickets := make([]*Ticket, 8)
	var joining sync.WaitGroup
	for i := range tickets {
		joining.Go(func() {
			var err error
			if tickets[i], err = (&Store{dir: dir}).JoinQueue(); err != nil {
				t.Error(err)
			}
		})
	}
	joining.Wait()
	slices.SortFunc(tickets, func(a, b *Ticket) int { return a.number - b.number })
	expectPlaces := func() {
		t.Helper()
		for place, ticket := range tickets {
			if ahead, err := ticket.Ahead(); ahead != place || err != nil {
				t.Fatalf("%d are ahead of place %d: %v", ahead, place, err)
			}
		}
	}
	expectPlaces()

	tickets[3].Leave()
	_ = tickets[0].lock.Close() // as when its process dies, which leaves the file
	late, err := (&Store{dir: dir}).JoinQueue()
	if err != nil {
		t.Fatal(err)
	}
	tickets = slices.Concat(tickets[1:3], tickets[4:], []*Ticket{late})
	expectPlaces()

	for _, ticket := range tickets {
		ticket.Leave()
	}
	if left, _ := os.ReadDir(filepath.Join(dir, "queue")); len(left) != 1 {
		t.Errorf("more than the door is left: %v", left)
	}
}
