package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A pool is the money of the attempts at one task. It is a file, so that it outlasts a crash, a day,
// and the deletion of an attempt, and so that attempts which are resumed in several processes still share it.
type pool struct {
	Spent float64            `json:"spent"`
	Held  map[string]float64 `json:"held"` // by session, for a call that is under way
}

// HoldInPool is like [Store.HoldCharge], for the calls of the attempts of one contest.
func (s *Store) HoldInPool(contest, session string, decide func(spent, held float64) float64) error {
	return s.changePool(contest, func(p *pool) {
		var held float64
		for holder, usd := range p.Held {
			if holder != session && s.Running(holder) {
				held += usd
				continue
			}
			p.Spent += usd
			delete(p.Held, holder)
		}
		if usd := decide(p.Spent, held); usd > 0 {
			p.Held[session] = usd
		}
	})
}

// SettleInPool is like [Store.SettleCharge], for those.
func (s *Store) SettleInPool(contest, session string, usd float64) error {
	return s.changePool(contest, func(p *pool) {
		delete(p.Held, session)
		p.Spent += usd
	})
}

// RemovePool forgets what the attempts of a contest have spent.
func (s *Store) RemovePool(contest string) { _ = os.Remove(s.poolPath(contest)) }

func (s *Store) poolPath(contest string) string { return filepath.Join(s.dir, "pools", contest) }

func (s *Store) changePool(contest string, change func(*pool)) error {
	path := s.poolPath(contest)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	door := flock.New(filepath.Join(dir, "door"))
	if err := door.Lock(); err != nil {
		return err
	}
	defer door.Close()

	p := pool{Held: map[string]float64{}}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("what the attempts have spent cannot be read from %s: %w", path, err)
	}
	change(&p)
	if data, err = json.Marshal(p); err != nil {
		return err
	}
	draft := filepath.Join(dir, "draft")
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
