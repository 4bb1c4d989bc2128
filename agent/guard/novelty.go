package guard

// A novelty is the answer to the guard's one question: did a call bring anything new?
type novelty int

const (
	nothing novelty = iota
	neutral         // a check passes in the same words as before, but for other files or in another form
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
	known map[Digest]int      // how often each result, failure and change has come
	last  map[Digest]pastCall // by identity

	edits  int // the new ones
	edited int // the files that those were made to
	moves  int // of the outcome of any check
}

// A pastCall is an observation, and the world that it left.
type pastCall struct {
	Observation
	world world
}

func newMemory() memory { return memory{known: map[Digest]int{}, last: map[Digest]pastCall{}} }

// learn reports whether a fact is new.
func (m *memory) learn(fact Digest) bool {
	m.known[fact]++
	return m.known[fact] == 1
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

	answer := o.identity().With(o.Result)
	isNewAnswer := m.learn(answer)
	// What a compaction has taken from the model is new once more, but not for ever. And a list that
	// has grown shorter is new without a new line.
	says := o.Text == NewText && m.known[answer] <= 2 || undisturbed && isNewAnswer
	byAnswer := nothing
	switch {
	case o.Command != 0 && isRerun && !undisturbed && o.Failed != last.Failed:
		m.learn(o.failure())
		byAnswer = progress
	case o.isFailedCheck(), o.Error:
		byAnswer = progressIf(m.learn(o.failure()))
	case o.Change != 0:
		byAnswer = progressIf(o.Command != 0 && o.Text == NewText)
	case o.Finished:
		// One more look at work that is done tells nothing, in whatever words.
	default:
		byAnswer = progressIf(says || !isRerun && (o.Text == NoText || o.Effect))
	}
	if byAnswer == progress && (o.isFailedCheck() || o.Class == Validation) {
		m.moves++
	}
	isFirstLook := !isRerun || last.world.files != m.world.files
	if byAnswer == nothing && o.isPassedCheck() && isFirstLook && !o.Finished {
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
	if m.learn(o.Files) {
		m.edited++
	}
	return credit
}

func progressIf(isNew bool) novelty {
	if isNew {
		return progress
	}
	return nothing
}
