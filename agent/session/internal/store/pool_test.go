package store

import (
	"os"
	"path/filepath"
	"testing"

	"agentd/test/rig"
)

func TestWhatADeadAttemptHeldCountsAsSpent(t *testing.T) {
	s := &Store{dir: t.TempDir()}
	rig.Must(t, os.Mkdir(filepath.Join(s.dir, "locks"), 0o700))
	hold := func(contest, session string, usd float64) (seen []float64) {
		rig.Must(t, s.HoldInPool(contest, session, func(spent, held float64) float64 {
			seen = []float64{spent, held}
			return usd
		}))
		return seen
	}
	die, err := s.Claim("a")
	rig.Must(t, err)
	hold("one", "a", 4)
	rig.Must(t, s.SettleInPool("one", "a", 1))
	hold("one", "a", 2)
	rig.Equal(t, hold("one", "b", 0), []float64{1, 2})
	rig.Equal(t, hold("another", "c", 0), []float64{0, 0})
	die()
	rig.Equal(t, hold("one", "b", 0), []float64{3, 0})
}
