package lsp_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// spread is a formatter that puts the body of each block on a line of its own, and trims lines.
func spread(text string) string {
	text = regexp.MustCompile(`\{(\w+)\}`).ReplaceAllString(text, "{\n  $1;\n}")
	return regexp.MustCompile(` +\n`).ReplaceAllString(text, "\n")
}

const untidy = "old {x} \nkeep\nend\n"

func TestTheSaveThatFollowsAnEditIsTheAgents(t *testing.T) {
	for _, takeBack := range []string{"agentd.revert", "agentd.undo"} {
		t.Run(takeBack, func(t *testing.T) {
			imports := func(text string) string { return "import y\n" + spread(text) }
			p, e := start(t, rig.EditorOptions{Plugin: true, Formats: imports})
			b := open(p, e, "a", untidy)
			results := e.Complete(Read("a"), Edit("a", "end", "if {y}\nend"))
			rig.Contains(t, results[1], "reformatted", "+  y;")
			rig.Lacks(t, lastRequest(p, "user"), "has changed")
			rig.Equal(t, pending(e), "a:0-4:old {x} a:5-8:")
			e.Execute(takeBack)
			rig.Await(t, "the original", func() bool { return p.Read("a") == untidy && pending(e) == "" })
			rig.Equal(t, b.Text(), untidy)
		})
	}
}

func TestWithoutAPluginOnlyTheLayoutOfASaveIsTheAgents(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Formats: spread})
	open(p, e, "a", untidy)
	e.Complete(Edit("a", "end", "if {y}\nend"))
	rig.Equal(t, pending(e), "a:0-3:old {x} a:4-7:")

	typesToo := func(text string) string { return "typed\n" + spread(text) }
	p, e = start(t, rig.EditorOptions{Formats: typesToo})
	open(p, e, "a", untidy)
	e.Complete(Edit("a", "end", "if {y}\nend"))
	rig.Equal(t, pending(e), "a:5-8:")
}

func TestARevertIsToldOnceAndTheUsersTypingToo(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")
	e.Complete(Read("a"), Edit("a", "1", "one"))
	b.Type("9", "nine")
	e.Execute("agentd.revert")
	rig.Await(t, "the revert", func() bool { return p.Rows("inbox") == 1 })
	e.AwaitState(e.Execute("agentd.resume", "go on").Session, "ended")
	told := lastRequest(p, "user")
	rig.Contains(t, told, "The user has changed a since you saw it", "+nine")
	rig.Equal(t, strings.Count(told, "one\n"), 1)
}

func TestTheNoteOfARevertShowsNoSecretThatWasTypedBesideIt(t *testing.T) {
	const token = "ghp_0123456789abcdefghijABCDEFGHIJ012345"
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a", "1\n2\n")
	e.Complete(Edit("a", "1", "one"))
	b.Type("2", token)
	e.Execute("agentd.revert")
	rig.Await(t, "the revert", func() bool { return p.Rows("inbox") == 1 })
	e.AwaitState(e.Execute("agentd.resume", "go on").Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "reverted", "[secret:")
	rig.Lacks(t, lastRequest(p, ""), token)
}

func TestUndoNamesARunningSessionByItsTask(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	p.Model.Play(Write("a", "text"), silence)
	e.Execute("agentd.ask", "Write it down")
	rig.Await(t, "the second step", func() bool { return len(p.Model.Requests()) == 2 })
	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", `\"Write it down\" is still running`)
}

// The agent edits, the user types, saves through a formatter, keeps hunks and restarts the editor, in any
// order. To revert all then leaves the typing and what was kept, and nothing else.
func TestAReviewSurvivesAnyInterleaving(t *testing.T) {
	var rounds sync.WaitGroup
	for seed := range 24 {
		rounds.Go(func() { t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { interleaveReview(t, seed) }) })
	}
	rounds.Wait()
}

func interleaveReview(t *testing.T, seed int) {
	const places = 6
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	options := rig.EditorOptions{Plugin: seed%2 == 0}
	if seed%3 > 0 {
		options.Formats = spread
	}
	// Each place has room for a block of the agent's, and a line of the user's right below it.
	var added, kept, typed [places]bool
	expected := func() string {
		var b strings.Builder
		for i := range places {
			fmt.Fprintf(&b, "top%d\n", i)
			if kept[i] {
				fmt.Fprintf(&b, "if {agent%d}\n", i)
			}
			if typed[i] {
				fmt.Fprintf(&b, "do {user%d}\n", i)
			}
			fmt.Fprintf(&b, "end%d\n", i)
		}
		return b.String()
	}
	p, e := start(t, options)
	b := open(p, e, "a", expected())
	for range 25 {
		i := random.IntN(places)
		switch action := random.IntN(6); {
		case action < 2 && !added[i]:
			added[i] = true
			e.Complete(Edit("a", fmt.Sprintf("top%d\n", i), fmt.Sprintf("top%d\nif {agent%[1]d} \n", i)))
		case action == 2 && !typed[i]:
			typed[i] = true
			b.Type(fmt.Sprint("end", i), fmt.Sprintf("do {user%d}\nend%[1]d", i))
		case action == 3:
			b.Type(b.Text(), spread(b.Text()))
			e.Save(b)
		case action == 4 && added[i] && !kept[i]:
			kept[i] = true
			e.Execute("agentd.keep", rig.Object{"uri": b.URI, "range": b.RangeOf(fmt.Sprint("agent", i))})
		case action == 5:
			e.Crash()
			e = newEditor(p, options)
			b = e.OpenText(b.URI, b.Text())
		}
	}
	if added != kept {
		e.Execute("agentd.revert")
		rig.Await(t, "the revert", func() bool { return p.Rows("inbox") > 0 })
	}
	rig.Equal(t, []string{spread(b.Text()), pending(e)}, []string{spread(expected()), ""})
}
