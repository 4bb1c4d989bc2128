package agent

// An Edit is the whole text of a file before and after a call, for a door that
// shows the two side by side. It is not stored, so a replay has only the diff.
type Edit struct {
	Before, After string
	Created       bool
}

// edit returns what a call's preview or its run has made of a file, or nil.
func (r *Run) edit(j *job) *Edit {
	change := j.call.Change()
	if change == nil {
		return nil
	}
	return &Edit{r.redact(change.Before), r.redact(change.After), change.Created}
}
