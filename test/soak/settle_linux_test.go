package soak

import (
	"slices"
	"strings"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// settle applies a task's work, or takes that back, or discards it, or leaves it for another day.
func (s *isolatedRound) settle(l *life, k *task) {
	choice := []string{"apply", "apply", "apply, undo", "apply, undo", "apply, discard", "apply, undo, discard", "discard", "keep"}[s.random.IntN(8)]
	if !k.hasWorked() {
		choice = "discard" // its cost limit, or the guard, came first
	}
	s.tally["settled: "+choice]++
	if s.random.IntN(3) == 0 {
		l.act(func() { l.buffer.Type("agent's place\n", l.typingAfter("agent's place\n")) })
	}
	before := s.fingerprint() + s.Read("closed.txt")
	for step := range strings.SplitSeq(choice, ", ") {
		switch step {
		case "apply":
			s.apply(l, k)
			rig.Equal(s.t, s.Read(k.workFile()), k.name+"\n")
			rig.Contains(s.t, l.buffer.Text(), k.name+"\n")
		case "undo":
			s.undo(l, k)
			s.checkAbsent(l, k)
			rig.Equal(s.t, s.fingerprint()+s.Read("closed.txt"), before)
		case "discard":
			kept := s.fingerprint()
			l.editor.Execute("agentd.discard", rig.Object{"session": k.session})
			k.hasCopy = false
			rig.Equal(s.t, s.fingerprint(), kept)
		}
		if k.hasCopy {
			s.checkKept(k)
		}
		rig.Contains(s.t, l.buffer.Text(), s.typed...)
	}
}

// apply gets past a conflict with markers, or with the agent's help.
func (s *isolatedRound) apply(l *life, k *task) {
	conflicts := s.tryApply(l, k, false)
	if len(conflicts) == 0 {
		return
	}
	s.checkAbsent(l, k)
	if s.random.IntN(3) == 0 {
		s.tally["conflict: markers"]++
		s.tryApply(l, k, true)
		return
	}
	s.tally["conflict: resolved"]++
	k.model.Play(Bash(`sed -i -E '/^(<{7}|={7}|>{7})/d' ` + strings.Join(conflicts, " ")))
	l.editor.Execute("agentd.resolve", rig.Object{"session": k.session})
	l.awaitEnd("none", k.session)
	s.checkAbsent(l, k)
	rig.Equal(s.t, s.tryApply(l, k, false), []string{})
}

func (s *isolatedRound) tryApply(l *life, k *task, withMarkers bool) (conflicts []string) {
	var applied struct{ Conflicts []string }
	l.try("none", rig.Command{Command: "agentd.apply", Arguments: []any{rig.Object{"session": k.session, "markers": withMarkers}}}, &applied)
	return applied.Conflicts
}

// undo waits for the message that tells of it, since the command is answered at once.
func (s *isolatedRound) undo(l *life, k *task) {
	l.editor.Execute("agentd.undo", rig.Object{"session": k.session})
	rig.Await(s.t, "the undo", func() bool {
		return slices.ContainsFunc(l.editor.Received("window/showMessage"), func(message string) bool {
			return strings.Contains(message, "Undid the apply") && strings.Contains(message, k.name)
		})
	})
}
