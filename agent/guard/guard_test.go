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
	g := guard.New(limits)
	for i, o := range calls {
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
	return guard.Observation{Tool: tool, Class: class, Call: guard.DigestOf(arguments), Result: guard.ResultDigest(result)}
}

func read(name any) guard.Observation {
	o := call("read_file", guard.Exploration, fmt.Sprint(name), fmt.Sprint(name))
	o.Target = o.Call
	return o
}

func test(result string) guard.Observation {
	o := call("bash", guard.Validation, "go test", result)
	o.Failed = true
	return o
}

func edit(from, to any) guard.Observation {
	o := call("edit_file", guard.Mutation, fmt.Sprint(from, " ", to), "Edited")
	o.Change = guard.ChangeDigest("file", fmt.Sprint(from), fmt.Sprint(to))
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
		first: guard.Verdict{Level: guard.Warn, Kind: guard.Repeat, Tool: "bash", Count: 3, Failing: true, Since: 2, New: true},
	})
}

func TestCyclesAreCaughtInTime(t *testing.T) {
	for length := 2; length <= 5; length++ {
		got := judge(limits(), each(10*length, func(i int) []guard.Observation { return rounds(1, read(i%length)) })...)
		rig.Equal(t, []any{got.first.Kind, got.first.Length, got.first.Failing, got.warned[0], got.stuck, len(got.noticed)},
			[]any{guard.Cycle, length, false, 2*length + 1, 5*length + 2, 1})
	}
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
			o.Failed, o.Error, o.Gist = true, true, guard.GistDigest(arguments(i))
			return rounds(1, o)
		})...)
	}
	cosmetic := attempts(func(i int) string { return "Return" + strings.Repeat(`\t `, i) + "x;" })
	rig.Equal(t, []any{cosmetic.first.Kind, cosmetic.warned[0], cosmetic.stuck}, []any{guard.SameError, 3, 7})
	different := attempts(func(i int) string { return strings.Repeat("x", i) })
	rig.Equal(t, []int{different.warned[0], different.stuck}, []int{10, 20})
}

func TestAReplyThatIsRepeatedIsALoop(t *testing.T) {
	got := judge(limits(), each(80, func(i int) []guard.Observation {
		o := read(i % 8)
		o.Step = 1 + i/8
		return rounds(1, o)
	})...)
	rig.Equal(t, []int{got.warned[0], got.stuck}, []int{17, 49})
}

func TestTimesDoNotMakeAResultNew(t *testing.T) {
	for _, format := range []string{"2026-01-02T10:0%d:11.5Z", "ok (0.0%ds)", "in %d ms", "%dµs", "1m%d.5s", "Time: 00:00.04%d", "%d milliseconds", "Elapsed: 0.%d", `"time":17%d`} {
		rig.Equal(t, format+fmt.Sprint(guard.ResultDigest(fmt.Sprintf(format, 1)) == guard.ResultDigest(fmt.Sprintf(format, 7))), format+"true")
	}
	for _, format := range []string{"a.go:10:1%d: undefined", "built %d modules", "%d passed", "got %d"} {
		rig.Equal(t, format+fmt.Sprint(guard.ResultDigest(fmt.Sprintf(format, 1)) == guard.ResultDigest(fmt.Sprintf(format, 7))), format+"false")
	}
}

func TestHonestWorkIsLeftAlone(t *testing.T) {
	for name, calls := range map[string]func(int) []guard.Observation{
		"a test after each edit": func(i int) []guard.Observation { return rounds(1, edit(i, i+1), test("FAIL"), read("file")) },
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
	rig.Equal(t, []any{got.warned[:3], len(got.warned), got.noticed, got.stuck}, []any{[]int{24, 48, 49}, 154, []int{24}, 0})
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

func TestWorkThatIsAllNewIsNeverALoop(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		version := 0
		calls := each(rapid.IntRange(1, 300).Draw(t, "calls"), func(i int) []guard.Observation {
			if rapid.Bool().Draw(t, "reads") {
				return rounds(1, read(i))
			}
			version++
			return rounds(1, edit(version-1, version), test("FAIL"))
		})
		if got := judge(limits(), calls...); got.first.IsLoop() || len(got.blocked) > 0 {
			t.Fatalf("got %+v", got)
		}
	})
}

// BenchmarkObservation covers the digests, the check and the verdict of one call, long
// into a run. That it allocates next to nothing shows that the guard does not grow.
func BenchmarkObservation(b *testing.B) {
	const line = "--- FAIL: TestTotal (0.01s)\n    total_test.go:42: got 10, want 9\n"
	for _, size := range []int{2 << 10, 32 << 10} {
		b.Run(fmt.Sprint(size, " bytes"), func(b *testing.B) {
			g, result, step := guard.New(limits()), strings.Repeat(line, size/len(line)), 0
			b.ReportAllocs()
			for b.Loop() {
				step++
				o := call("bash", guard.Validation, "go test ./...", result)
				o.Step, o.Call = step, o.Call+guard.Digest(step)
				g.Check(o)
				g.Observe(o)
			}
		})
	}
}
