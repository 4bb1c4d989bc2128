package session

import (
	"slices"
	"time"

	"agentd/workspace/changes"
)

// ReviewStates returns the state of each file under review in a folder, by real path.
func (s *Store) ReviewStates(folder string) (map[string][]byte, error) {
	reviews, err := s.db.Reviews(folder)
	states := map[string][]byte{}
	for _, review := range reviews {
		states[review.Path] = review.State
	}
	return states, asStoreError(err)
}

// ReviewState returns that of one file, or nil.
func (s *Store) ReviewState(path string) ([]byte, error) {
	reviews, err := s.db.Review(path)
	if len(reviews) == 0 {
		return nil, asStoreError(err)
	}
	return reviews[0].State, nil
}

// SetReviewState keeps a file's state with a session.
func (s *Store) SetReviewState(path, id string, state []byte) error {
	return asStoreError(s.db.SetReview(path, id, state))
}

// RemoveReviewState ends the review of a file.
func (s *Store) RemoveReviewState(path string) error { return asStoreError(s.db.RemoveReview(path)) }

// An Unreviewed is a change that was made with no editor to review it, as in a terminal.
type Unreviewed struct {
	Deltas []changes.Delta
	Made   time.Time
}

// Recall passes on, in order, those of a session's changes that stand and that no review has had.
// Each is passed on only once, or a hunk that the user has kept would come back.
func (s *Store) Recall(id string, review func([]Unreviewed) error) error {
	through, err := s.db.Recalled(id)
	if err != nil {
		return storeError{err}
	}
	stored, log, err := s.changesOf(id)
	if err != nil {
		return err
	}
	var all []Unreviewed
	for _, place := range log.standing() {
		deltas := slices.DeleteFunc(log[place].(Change).Deltas, func(d changes.Delta) bool { return d.Reviewed })
		if record := stored[place]; record.ID > through && len(deltas) > 0 && !log[place].(Change).Inherited {
			all = append(all, Unreviewed{Deltas: deltas, Made: time.UnixMilli(record.Time)})
		}
	}
	if len(all) == 0 {
		return nil
	}
	if err := review(all); err != nil {
		return err
	}
	return asStoreError(s.db.SetRecalled(id, stored[len(stored)-1].ID))
}
