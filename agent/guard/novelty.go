package guard

// A novelty is the answer to the guard's one question: did a call bring anything new?
type novelty int

const (
	nothing novelty = iota
	neutral         // a check still passes after a change
	credit          // a new edit, which the next check may show to have been none
	progress
)

// A world is all that a call's result may depend on, as far as the guard can tell.
type world struct {
	files   Digest // all of the agent's changes, joined
	outside Digest // counts what others changed, and the agent's commands beyond the files
	waits   Digest // counts those on purpose, during which anything may happen
}

// A memory is what has come so far, to which each call is compared.
type memory struct {
	world world
	known map[Digest]bool     // the results, failures and changes
	last  map[Digest]pastCall // by identity

	edits int // the new ones
	moves int // of the outcome of any check
}

// A pastCall is an observation, and the world that it left.
type pastCall struct {
	Observation
	world world
}

func newMemory() memory { return memory{known: map[Digest]bool{}, last: map[Digest]pastCall{}} }

// learn reports whether a fact is new.
func (m *memory) learn(fact Digest) bool {
	isNew := !m.known[fact]
	m.known[fact] = true
	return isNew
}

// essence returns a call without what only seems new about it.
func (m *memory) essence(o Observation) Observation {
	last, isRerun := m.last[o.identity()]
	if o.isFailedCheck() && o.Change != 0 && (isRerun || !o.Edit) {
		// Such as a report, which each run writes anew. Only the first time may that matter to other calls.
		o.Change = 0
		o.Effect = true
	}
	if !isRerun || o.Command == 0 || last.world != m.world || last.Failed != o.Failed {
		return o
	}
	// Nothing has happened that could have moved its outcome.
	refiltered := o.Call != last.Call
	if o.Failed && (refiltered || o.Shape == last.Shape) || refiltered && o.Text == SeenText {
		o.Result = last.Result
		o.Text = SeenText
	}
	return o
}

// weigh takes in a call, and says what it has brought.
func (m *memory) weigh(o Observation) novelty {
	last, isRerun := m.last[o.identity()]
	undisturbed := isRerun && last.world == m.world
	byChange := m.weighChange(o)
	if o.Effect && o.Change == 0 && !isRerun { // only the first time, or a loop of such calls would never show
		m.world.outside++
	}
	m.last[o.identity()] = pastCall{o, m.world}

	differs := m.learn(o.identity().With(o.Result))
	says := o.Text == NewText || undisturbed && differs // the second may be a list that has grown shorter
	byAnswer := nothing
	switch {
	case o.Command != 0 && isRerun && !undisturbed && o.Failed != last.Failed:
		m.learn(o.failure())
		byAnswer = progress
	case o.isFailedCheck(), o.Error:
		byAnswer = progressIf(m.learn(o.failure()))
	case o.Change != 0:
		byAnswer = progressIf(o.Command != 0 && o.Text == NewText)
	case o.Command != 0 && o.Finished:
		// One more look at work that is done tells nothing, in whatever words.
	default:
		byAnswer = progressIf(says || !isRerun && (o.Text == NoText || o.Effect))
	}
	if byAnswer == progress && (o.isFailedCheck() || o.Class == Validation) {
		m.moves++
	}
	if byAnswer == nothing && o.Class == Validation && !o.Failed && isRerun && last.world.files != m.world.files {
		byAnswer = neutral
	}
	return max(byChange, byAnswer)
}

// weighChange says what a call has brought by what it did to the files.
func (m *memory) weighChange(o Observation) novelty {
	if o.Change == 0 {
		return nothing
	}
	isNew := m.learn(m.world.files.With(o.Change))
	m.world.files ^= o.Change
	if !o.Edit {
		return progressIf(isNew)
	}
	// The same edit can lead somewhere else each time, as when it makes a file grow.
	if firstTime := m.learn(o.Call); !firstTime || !isNew {
		return nothing
	}
	m.edits++
	return credit
}

func progressIf(isNew bool) novelty {
	if isNew {
		return progress
	}
	return nothing
}
