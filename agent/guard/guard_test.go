package guard_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agentd/agent/config"
	"agentd/agent/guard"
	"agentd/test/rig"
)

func limits() guard.Limits {
	settings, _, _ := config.Load(config.Sources{})
	return settings.Guard.Limits()
}

// A judgement says at which calls, counted from 1, the guard did what.
type judgement struct {
	warned, noticed, blocked []int
	stuck                    int
	first                    guard.Verdict
}

func judge(limits guard.Limits, calls ...guard.Observation) (j judgement) {
	g, seen := guard.New(limits), guard.Seen{}
	for i, o := range calls {
		if o.Text == guard.NewText {
			o.Text = seen.Add(o.Call, fmt.Sprint(o.Result))
		}
		if o.Step == 0 {
			o.Step = i + 1
		}
		v := g.Check(o)
		if o.Blocked = v.Level >= guard.Block; o.Blocked {
			g.Observe(o)
			j.blocked = append(j.blocked, i+1)
		} else if v = g.Observe(o); v.Level > guard.Fine {
			j.warned = append(j.warned, i+1)
		}
		if v.New {
			j.noticed = append(j.noticed, i+1)
		}
		if j.first.Level == guard.Fine {
			j.first = v
		}
		if v.Level == guard.Stuck {
			j.stuck = i + 1
			break
		}
	}
	return j
}

func call(tool string, class guard.Class, arguments, result string) guard.Observation {
	o := guard.Observation{Tool: tool, Class: class, Call: guard.DigestOf(arguments), Result: guard.DigestOf(result)}
	if tool == "bash" && class != guard.Status {
		o.Command = o.Call
	}
	return o
}

func read(name any) guard.Observation {
	o := call("read_file", guard.Exploration, fmt.Sprint(name), fmt.Sprint(name))
	o.Target = o.Call
	return o
}

func test(result string) guard.Observation {
	o := call("bash", guard.Validation, "go test", result)
	o.Failed, o.Shape = true, o.Result
	return o
}

func edit(from, to any) guard.Observation {
	o := call("edit_file", guard.Mutation, fmt.Sprint(from, " ", to), "Edited")
	o.Change = guard.ChangeDigest("file", fmt.Sprint(from), fmt.Sprint(to))
	o.Edit = true
	return o
}

func each(n int, calls func(i int) []guard.Observation) (all []guard.Observation) {
	for i := range n {
		all = append(all, calls(i)...)
	}
	return all
}

func rounds(n int, calls ...guard.Observation) []guard.Observation { return slices.Repeat(calls, n) }

func TestARepeatEscalates(t *testing.T) {
	got := judge(limits(), append([]guard.Observation{read("other")}, rounds(20, test("FAIL"))...)...)
	rig.Equal(t, got, judgement{
		warned: []int{4, 5, 6}, noticed: []int{4}, blocked: []int{7, 8}, stuck: 8,
		first: guard.Verdict{Level: guard.Warn, Kind: guard.Repeat, Tool: "bash", Count: 3, Failing: true, Since: 2, New: true, Steps: 2},
	})
}

func TestACycleOfAnyLengthIsCaught(t *testing.T) {
	for length := 2; length <= 60; length++ {
		got := judge(limits(), each(10*length, func(i int) []guard.Observation { return rounds(1, read(i%length)) })...)
		warnedBy := length + 10
		if length <= 5 {
			warnedBy = 2*length + 1
		}
		if len(got.noticed) != 1 || got.noticed[0] > warnedBy || got.stuck == 0 || got.stuck > min(5*length+2, length+16) {
			t.Errorf("a cycle of %d: got %+v", length, got)
		}
	}
}

func TestEditsAreProgressOnCredit(t *testing.T) {
	futile := func(between ...guard.Observation) judgement {
		return judge(limits(), each(150, func(i int) []guard.Observation {
			for k := range between {
				between[k] = read(fmt.Sprint(i, k))
			}
			return slices.Concat(between, rounds(1, edit(i, i+1), test("FAIL")))
		})...)
	}
	got := futile()
	rig.Equal(t, []any{got.first.Kind, got.warned[0], got.stuck, got.blocked}, []any{guard.SameFailure, 2 * 6, 2 * 16, []int(nil)})
	got = futile(make([]guard.Observation, 8)...)
	rig.Equal(t, []int{got.warned[0], got.stuck}, []int{10 * 6, 10 * 20})
}

func TestACycleThatOutgrowsTheContextIsCaught(t *testing.T) {
	g := guard.New(limits())
	step := 1
	for ; step < 200; step++ {
		o := read(step % 16) // all of its text is new each time
		o.Step = step
		if g.Observe(o).Level == guard.Stuck {
			break
		}
	}
	rig.Equal(t, step, 2*16+15)
}

func TestTheSameEdit(t *testing.T) {
	got := judge(limits(), each(30, func(i int) []guard.Observation {
		o := edit(i, i+1)
		o.Call = 1
		return rounds(1, o, read(i))
	})...)
	rig.Equal(t, []any{got.first.Kind, got.warned[0], got.blocked[0], got.stuck}, []any{guard.SameEdit, 5, 11, 13})
}

func TestDearStepsAreCaughtSooner(t *testing.T) {
	stale := func(cost float64) judgement {
		return judge(limits(), each(30, func(i int) []guard.Observation {
			o := read(i)
			o.Text, o.Cost, o.Budget = guard.SeenText, cost, 1
			return rounds(1, o)
		})...)
	}
	for cost, want := range map[float64][]int{0.001: {10, 15}, 0.051: {4, 8}, 0.3: {3, 6}} {
		got := stale(cost)
		rig.Equal(t, []int{got.warned[0], got.stuck}, want)
	}
	rig.Contains(t, stale(0.3).first.String(), "3 steps that brought nothing new", "$0.90")
}

func TestToAndFro(t *testing.T) {
	pause := call("bash", guard.Other, "sleep 2", "")
	pause.Waited = 2 * time.Second
	for _, round := range [][]guard.Observation{
		{edit("a", "b"), edit("b", "a")},
		{edit("a", "b"), edit("b", "c"), edit("c", "a")},
		{edit("a", "b"), read("b"), test("1"), edit("b", "a"), read("a"), test("2")},
		{edit("a", "b"), edit("b", "a"), pause},
	} {
		got := judge(limits(), rounds(10, round...)...)
		rig.Equal(t, []any{got.first.Kind, got.warned[0] <= 3*len(round), 0 < got.stuck && got.stuck <= 7*len(round)}, []any{guard.ToAndFro, true, true})
	}
	respelled := each(20, func(i int) []guard.Observation {
		o := edit(i%2, 1-i%2)
		o.Call += guard.Digest(i)
		return rounds(1, o)
	})
	rig.Equal(t, judge(limits(), respelled...).stuck, 13)
}

func TestTheSameError(t *testing.T) {
	attempts := func(arguments func(int) string) judgement {
		return judge(limits(), each(30, func(i int) []guard.Observation {
			o := call("edit_file", guard.Other, arguments(i), "no match")
			o.Failed, o.Error, o.Gist = true, true, guard.GistDigest(arguments(i), false)
			return rounds(1, o)
		})...)
	}
	cosmetic := attempts(func(i int) string { return "Return" + strings.Repeat(`\t `, i) + "x;" })
	rig.Equal(t, []any{cosmetic.first.Kind, cosmetic.warned[0], cosmetic.stuck}, []any{guard.SameError, 3, 7})
	different := attempts(func(i int) string { return strings.Repeat("x", i) })
	rig.Equal(t, []int{different.warned[0], different.stuck}, []int{10, 16})
}

func TestAReplyThatIsRepeatedIsALoop(t *testing.T) {
	got := judge(limits(), each(80, func(i int) []guard.Observation {
		o := read(i % 8)
		o.Step = 1 + i/8
		return rounds(1, o)
	})...)
	rig.Equal(t, []int{got.warned[0], got.stuck}, []int{17, 49})
}

func TestHonestWorkIsLeftAlone(t *testing.T) {
	for name, calls := range map[string]func(int) []guard.Observation{
		"a failure that moves": func(i int) []guard.Observation { return rounds(1, edit(i, i+1), test(fmt.Sprint(i)), read("file")) },
		"red, then green": func(i int) []guard.Observation {
			return rounds(1, edit(2*i, 2*i+1), test("FAIL"), edit(2*i+1, 2*i+2), call("bash", guard.Validation, "go test", "ok"))
		},
		"a refactoring": func(i int) []guard.Observation {
			return rounds(1, edit(i, i+1), call("bash", guard.Validation, "go test", "ok"))
		},
		"a try that is taken back": func(i int) []guard.Observation {
			back := edit(i, "start")
			back.Call = 1
			return rounds(1, edit("start", i), test(fmt.Sprint(i)), back)
		},
		"a program that advances its data": func(i int) []guard.Observation {
			o := call("bash", guard.Other, "migrate", "one step")
			o.Change = edit(i, i+1).Change
			return rounds(1, o, test("not yet"))
		},
		"polling": func(i int) []guard.Observation {
			o := read("log")
			o.Result = guard.Digest(i)
			return rounds(1, o)
		},
		"a test after each install": func(i int) []guard.Observation {
			o := call("bash", guard.Other, fmt.Sprint("install ", i), "ok")
			o.Effect = true
			return rounds(1, o, test("FAIL"))
		},
	} {
		rig.Equal(t, name+fmt.Sprint(judge(limits(), each(100, calls)...).warned), name+"[]")
	}
}

func TestWaitingIsAllowedForAWhile(t *testing.T) {
	wait := call("bash", guard.Other, "sleep 30; gh run view", "running")
	wait.Waited = 30 * time.Second
	got := judge(limits(), rounds(60, wait)...)
	rig.Equal(t, []int{got.warned[0], got.stuck}, []int{32, 36})
}

func TestLongExploration(t *testing.T) {
	reads := each(200, func(i int) []guard.Observation { return rounds(1, read(i)) })
	got := judge(limits(), reads...)
	rig.Equal(t, []any{got.warned[:3], len(got.warned), got.noticed, got.stuck}, []any{[]int{24, 48, 49}, 154, []int(nil), 0})
	rig.Equal(t, judge(limits(), slices.Concat(reads[:23], rounds(1, test("ok")), reads[23:46])...).warned, nil)
}

func TestLookingAtTheSameThing(t *testing.T) {
	got := judge(limits(), each(5, func(i int) []guard.Observation {
		o := read(i)
		o.Target = 1
		return rounds(1, o)
	})...)
	rig.Equal(t, []any{got.warned, got.first.Kind}, []any{[]int{5}, guard.SameTarget})

	status := call("bash", guard.Status, "git status", "clean")
	apart := each(3, func(i int) []guard.Observation {
		return append(each(6, func(k int) []guard.Observation { return rounds(1, read(10*i+k)) }), status)
	})
	got = judge(limits(), apart...)
	rig.Equal(t, []any{got.warned, got.first.Kind}, []any{[]int{21}, guard.SameStatus})
}

func TestLimitsForOneTool(t *testing.T) {
	l := limits()
	l.Tools = map[string]guard.Loop{"read_file": {Repeats: 10, Limit: 12}}
	got := judge(l, rounds(20, read("a"))...)
	rig.Equal(t, []int{got.warned[0], got.blocked[0]}, []int{10, 13})
	rig.Equal(t, judge(l, rounds(20, test("FAIL"))...).warned[0], 3)
}

// Whatever else the steps do, and whatever they cost.
func TestARunInWhichEveryStepBringsSomethingNewIsNeverStopped(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		l := limits()
		l.Repeats = rapid.IntRange(2, 6).Draw(t, "repeats")
		l.Limit = rapid.IntRange(2, 8).Draw(t, "limit")
		version, fresh := 0, 0
		somethingNew := func() guard.Observation {
			fresh++
			switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); kind {
			case 0:
				return read(fresh)
			case 1:
				return test(fmt.Sprint("failure ", fresh))
			case 2:
				return call("poll", guard.Exploration, "job", fmt.Sprint(fresh))
			case 3:
				o := call("bash", guard.Other, fmt.Sprint("close ", fresh), "ok")
				o.Effect = true
				return o
			default:
				version++
				o := edit(version-1, version)
				if kind == 5 {
					o.Tool, o.Call, o.Command, o.Edit, o.Text = "bash", 1, 1, false, guard.SeenText
				}
				return o
			}
		}
		calls := each(rapid.IntRange(1, 300).Draw(t, "steps"), func(i int) (step []guard.Observation) {
			for range rapid.IntRange(0, 2).Draw(t, "stale") {
				step = append(step, rapid.SampledFrom([]guard.Observation{read("a"), read("b"), call("bash", guard.Validation, "vet", "ok")}).Draw(t, "call"))
			}
			step = slices.Insert(step, rapid.IntRange(0, len(step)).Draw(t, "place"), somethingNew())
			for k := range step {
				step[k].Step, step[k].Budget = i+1, 1
				step[k].Cost = rapid.Float64Range(0, 1).Draw(t, "cost")
			}
			return step
		})
		if got := judge(l, calls...); got.stuck > 0 {
			t.Fatalf("got %+v", got)
		}
	})
}

// BenchmarkObservation covers the digests, the check and the verdict of one call, long into a run.
func BenchmarkObservation(b *testing.B) {
	const line = "--- FAIL: TestTotal (0.01s)\n    total_test.go:42: got 10, want 9\n"
	for _, size := range []int{2 << 10, 32 << 10} {
		b.Run(fmt.Sprint(size, " bytes"), func(b *testing.B) {
			g, result, step := guard.New(limits()), strings.Repeat(line, size/len(line)), 0
			seen := guard.Seen{}
			b.ReportAllocs()
			for b.Loop() {
				step++
				said := guard.WithoutNoise(result, "go test ./...")
				o := call("bash", guard.Validation, fmt.Sprint("go test ", step), said)
				o.Step, o.Text = step, seen.Add(0, said)
				g.Check(o)
				g.Observe(o)
			}
		})
	}
}
