package run

import "context"

// endUnlessHeld says what follows a final answer: the end, unless a before_stop hook objects.
func (r *Run) endUnlessHeld(ctx context.Context) (sequel, error) {
	objection, err := r.calls.BeforeStop(ctx, r.answer)
	if objection == nil || err != nil {
		return end, err
	}
	return goOn, r.session.Append(objection...)
}
