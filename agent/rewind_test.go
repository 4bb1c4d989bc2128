package agent_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// say follows up in the newest session, or starts the first.
func (h *harness) say(words string, script ...Reply) {
	h.t.Helper()
	req := agent.Request{Prompt: words}
	if h.view != nil {
		req.Session = agent.Last
	}
	h.run(req, script...)
}

// rewind returns what the user is told, and the message that comes back.
func (h *harness) rewind(message int, only string) (told string) {
	h.with(func(a *agent.Agent) {
		rewound, err := a.Rewind(h.t.Context(), "", message, only)
		if told = rewound.Account().String() + "\n> " + rewound.Input; err != nil {
			told = err.Error()
		}
	})
	return told
}

func (h *harness) redo() (told string) {
	h.with(func(a *agent.Agent) {
		redone, err := a.Redo(h.t.Context(), "")
		if told = redone.Account().String(); err != nil {
			told = err.Error()
		}
	})
	return told
}

func (h *harness) opened(id string) (view *present.Presenter) {
	h.with(func(a *agent.Agent) {
		info, err := a.Session(id)
		rig.Must(h.t, err)
		view, err = a.View(info)
		rig.Must(h.t, err)
	})
	return view
}

func paintedShip(t *testing.T) *harness {
	h := newAuto(t)
	h.Write("a.txt", "zero\n\n\n\nend\n")
	h.say("Paint the bow", Edit("a.txt", "zero", "one"))
	h.say("Paint the stern", Bash("sed -i.bak s/one/two/ a.txt; rm a.txt.bak; mkdir d; echo b > d/b.txt"))
	h.say("Paint the mast", Edit("a.txt", "two", "three"))
	return h
}

func TestARewindSparesTheUsersWorkAndSoDoesItsRedo(t *testing.T) {
	h := paintedShip(t)
	spent := h.opened("").Snapshot().Totals.Session
	h.Write("a.txt", "three\n\n\n\nmine\n")
	rig.Contains(t, h.rewind(2, ""), `Rewound the conversation and the files to before "Paint the stern"`, "> Paint the stern")
	rig.Equal(t, []any{h.Read("a.txt"), h.Has("d")}, []any{"one\n\n\n\nmine\n", false})
	rig.Lacks(t, rowsOf(h.opened("")), "mast")
	rig.Equal(t, h.opened("").Snapshot().Totals.Session, spent)

	h.Write("a.txt", "one\n\n\n\nmine again\n")
	rig.Contains(t, h.redo(), "Took back the rewind")
	rig.Equal(t, []any{h.Read("a.txt"), h.Read("d/b.txt")}, []any{"three\n\n\n\nmine again\n", "b\n"})
	rig.Contains(t, h.redo(), "nothing to redo")
	h.say("Paint the deck")
	rig.Contains(t, h.lastRequest("user"), "bow", "stern", "mast", "+mine again")
	rig.Contains(t, h.undo(), "Paint the mast")
}

func TestAfterARewindTheRequestExtendsTheOneFromThen(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "zero\n")
	h.say("first", Edit("a.txt", "zero", "one"))
	h.say("second", Edit("a.txt", "one", "two"))
	then := h.Model.Requests()[2].Texts("")
	h.rewind(2, "")
	h.say("second", Write("a.txt", "other\n"))
	rig.Equal(t, h.Model.Requests()[4].Texts(""), then)
	rig.Worked(t, h.Results()...)
	rig.Contains(t, h.redo(), "has gone on since")
	rig.Contains(t, h.rewind(3, ""), "there is no message 3: the conversation has 2 messages")
}

func TestARewindOfOnlyOnePart(t *testing.T) {
	h := paintedShip(t)
	rig.Lacks(t, h.rewind(3, event.OnlyFiles), "> Paint")
	rig.Contains(t, h.Read("a.txt"), "two")
	h.say("Paint the deck")
	rig.Contains(t, h.lastRequest("user"), "mast", "taken back your changes")

	h.rewind(2, event.OnlyConversation)
	rig.Contains(t, h.Read("a.txt"), "two")
	h.say("Paint the keel", Write("keel", ""))
	rig.Lacks(t, h.lastRequest(""), "stern", "mast")
	rig.Contains(t, h.lastRequest("user"), "still in: a.txt, d/b.txt", "+two")

	// The new second message came after the changes that stayed.
	h.rewind(2, "")
	rig.Equal(t, []bool{h.Has("keel"), h.Has("d/b.txt")}, []bool{false, true})
	h.rewind(1, "")
	rig.Equal(t, []any{h.Read("a.txt"), h.Has("d")}, []any{"zero\n\n\n\nend\n", false})
	h.with(func(a *agent.Agent) {
		_, err := a.Start(t.Context(), agent.Request{Session: agent.Last})
		rig.Contains(t, fmt.Sprint(err), "nothing to go on with")
	})
	rig.Contains(t, h.rewind(1, "all"), `not only "all"`)
}

func TestARewindToAMessageInMidRun(t *testing.T) {
	h := newAuto(t)
	steer := func() {
		h.with(func(a *agent.Agent) {
			_, err := a.Steer("", "use gulls")
			rig.Must(t, err)
		})
	}
	h.say("go", Write("before", ""), Write("skipped", "").After(steer), Write("after", ""))
	rig.Contains(t, h.rewind(2, ""), "> use gulls")
	rig.Equal(t, []bool{h.Has("before"), h.Has("after")}, []bool{true, false})
	h.run(agent.Request{Session: agent.Last})
	rig.Lacks(t, h.lastRequest(""), "gulls")
	rig.Equal(t, h.Model.Requests()[4].WellFormed(), true)
}

func TestARewindReachesBehindASummary(t *testing.T) {
	h := newAuto(t)
	h.Write("long.txt", strings.Repeat("a line of the file\n", 500))
	h.say("first", Read("long.txt"), Say("It has gulls."))
	h.say("second")
	h.run(agent.Request{Session: agent.Last, Compact: true, Prompt: "the birds"}, Say("My notes."))
	rig.Contains(t, h.lastRequest(""), "above all: the birds")
	rig.Contains(t, rowsOf(h.view), "Summarised the conversation")
	h.say("third")
	rig.Contains(t, h.lastRequest(""), "My notes.", "first", "second")
	rig.Lacks(t, h.lastRequest(""), "a line of the file", "the birds")

	h.rewind(2, "")
	h.say("other")
	rig.Contains(t, h.lastRequest(""), "a line of the file", "It has gulls.")
	rig.Lacks(t, h.lastRequest(""), "My notes.")
}

func TestASummaryThatFailsOrSavesNothingLeavesTheConversation(t *testing.T) {
	h := newAuto(t)
	h.say("first", Say("Gulls."))
	h.run(agent.Request{Session: agent.Last, Compact: true}, Say("My long, long notes."))
	rig.Contains(t, rowsOf(h.view), "no shorter")
	h.say("second")
	rig.Contains(t, h.lastRequest("assistant"), "Gulls.")
}

func TestRedoLeavesAFileThatTheUserHasChangedInTheSamePlace(t *testing.T) {
	h := paintedShip(t)
	h.undo()
	h.Write("a.txt", "mine\n\n\n\nend\n")
	rig.Contains(t, h.redo(), "a.txt is left alone")
	rig.Contains(t, h.Read("a.txt"), "mine")
}

func TestAForkGoesItsOwnWay(t *testing.T) {
	h := paintedShip(t)
	first := h.opened("").Snapshot().Session
	var forked agent.Forked
	h.with(func(a *agent.Agent) {
		var err error
		forked, err = a.Fork("", 3)
		rig.Must(t, err)
		info, err := a.Session(agent.Last)
		rig.Must(t, err)
		rig.Equal(t, []any{info.ID, info.Crashed(), forked.Input}, []any{forked.Session, false, "Paint the mast"})
		stats, err := a.Stats(info)
		rig.Must(t, err)
		rig.Equal(t, []int{stats.Steps, stats.Usage.PromptTokens}, []int{0, 0})
	})
	rig.Contains(t, h.undo(), "Paint the mast") // the newest change is still the first session's
	h.say("Paint the deck")
	rig.Contains(t, h.lastRequest("user"), "bow", "stern")
	rig.Lacks(t, h.lastRequest(""), "mast")
	rig.Lacks(t, rowsOf(h.opened(first)), "deck")

	// It has its own hold on what undo needs.
	h.with(func(a *agent.Agent) {
		info, err := a.Session(first)
		rig.Must(t, err)
		_, err = a.Delete(info)
		rig.Must(t, err)
	})
	h.rewind(1, "")
	rig.Contains(t, h.Read("a.txt"), "zero")
}

// Whatever the order of messages, rewinds, undos and redos, the files and the messages are those of a simple list of each.
func TestGoingBackAndForthKeepsFilesAndMessagesInStep(t *testing.T) {
	type world struct{ files, messages []int }
	type setback struct {
		before  world
		blocked bool
		talks   bool
	}
	rig.Check(t, func(r *rapid.T) {
		if rapid.IntRange(0, 7).Draw(r, "sample") != 0 {
			return // each takes several runs
		}
		h := newHarness(t, edits)
		var now world
		var setbacks []setback
		for turn := range 8 {
			action := rapid.SampledFrom([]string{"say", "say", "", event.OnlyFiles, event.OnlyConversation, "undo", "redo", "redo"}).Draw(r, "action")
			before := world{slices.Clone(now.files), slices.Clone(now.messages)}
			switch {
			case action == "say" || turn == 0:
				h.say(fmt.Sprint("message ", turn), Write(fmt.Sprint(turn), ""))
				now = world{append(before.files, turn), append(before.messages, turn)}
				for i := range setbacks {
					setbacks[i].blocked = setbacks[i].talks
					setbacks[i].before.files = append(slices.Clone(setbacks[i].before.files), turn)
				}
			case action == "undo" && len(now.files) > 0:
				h.undo()
				setbacks = append(setbacks, setback{before: before})
				now.files = now.files[:len(now.files)-1]
			case action == "redo":
				h.redo()
				if last := len(setbacks) - 1; last >= 0 && !setbacks[last].blocked {
					now.files = setbacks[last].before.files
					if setbacks[last].talks {
						now.messages = setbacks[last].before.messages
					}
					setbacks = setbacks[:last]
				}
			case action != "undo" && len(now.messages) > 0:
				n := rapid.IntRange(1, len(now.messages)).Draw(r, "message")
				h.rewind(n, action)
				setbacks = append(setbacks, setback{before: before, talks: action != event.OnlyFiles})
				if action != event.OnlyConversation {
					now.files = slices.DeleteFunc(slices.Clone(now.files), func(made int) bool { return made >= before.messages[n-1] })
				}
				if action != event.OnlyFiles {
					now.messages = now.messages[:n-1]
				}
			}
			var seen world
			for made := range turn + 1 {
				if h.Has(fmt.Sprint(made)) {
					seen.files = append(seen.files, made)
				}
			}
			for _, row := range h.opened("").Messages() {
				seen.messages = append(seen.messages, int(row.Text[len(row.Text)-1]-'0'))
			}
			if fmt.Sprint(seen) != fmt.Sprint(now) {
				r.Fatalf("got %v, want %v", seen, now)
			}
		}
	})
}

func TestAFailedRewindAndARedoThatMeetsAConflictCanBeTriedAgain(t *testing.T) {
	h := newAuto(t)
	h.Write("d", "a file\n")
	h.say("go", Bash("rm d; mkdir d; echo x > d/x"))
	h.Write("d/mine", "")
	rig.Contains(t, h.rewind(1, event.OnlyFiles), "rewind again")
	h.sh("rm -r d")
	h.rewind(1, event.OnlyFiles)
	rig.Equal(t, h.Read("d"), "a file\n")

	h = paintedShip(t)
	h.undo()
	h.Write("a.txt", "mine\n\n\n\nend\n")
	rig.Contains(t, h.redo(), "redo again", "is kept in")
	h.Write("a.txt", "two\n\n\n\nend\n")
	h.redo()
	rig.Contains(t, h.Read("a.txt"), "three")
}

func TestTheModelStillHearsOfAnUndoWhoseNoteWasRewound(t *testing.T) {
	h := newAuto(t)
	h.say("first", Bash("touch b"))
	h.say("second")
	h.undo()
	h.rewind(2, "")
	h.say("other")
	rig.Contains(t, h.lastRequest("user"), "taken back earlier changes of yours to: b.")
}

func TestATaskWhoseFilesHaveGoneBackIsNotDone(t *testing.T) {
	h := newAuto(t)
	h.fly(MakePlan("Write a: test -f a"), Write("a", ""), Mark(1, "done"))
	h.undo()
	rig.Equal(t, h.opened("").Plan().Tasks[0].Remark, "skipped")
	h.redo()
	rig.Equal(t, h.opened("").Plan().Tasks[0].Remark, "verified")
}

func TestWhatTheUserWroteInAnInstalledFolderIsKept(t *testing.T) {
	h := newAuto(t)
	h.Write("package.json", "{}")
	h.say("install", Bash("mkdir -p node_modules/x; echo 1 > node_modules/x/i.js; echo 2 > node_modules/x/j.js"))
	rig.Must(t, os.Chtimes(h.Write("node_modules/x/i.js", "my patch\n"), time.Now(), time.Now()))
	rig.Contains(t, h.undo(), "removed node_modules, in which 1 file had been written since")
	rig.Equal(t, h.sh("cat ../state/undone/*/node_modules/x/*"), "my patch\n")
}
