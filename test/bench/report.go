package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

// A measure is a figure of which less is better.
type measure struct {
	title  string
	target float64 // how many times agentd's figure the better peer's should be; 0 for none
	of     func(round) float64
}

var measures = []measure{
	{"start to first request, ms", 10, func(r round) float64 { return r.start }},
	{"own time per read step, ms", 50, func(r round) float64 { return r.read }},
	{"own time per command step, ms", 10, func(r round) float64 { return r.command }},
	{"own time for all steps, ms", 0, func(r round) float64 { return r.total }},
	{"peak memory, MiB", 5, func(r round) float64 { return r.memory.sum }},
	{"  of the largest process", 0, func(r round) float64 { return r.memory.largest }},
	{"first request, KB", 6, func(r round) float64 { return r.request }},
}

const method = `
Rounds: %d, of %d reads and then %d commands, against a scripted model, on %d CPUs (%s).
A figure is the median of the rounds, with the lowest and the highest. The ratio is the better
peer's median over agentd's. Own time runs from a reply's sending to the next request's last
byte; per step, a round's figure is the median of its steps. Peak memory is the sum of the peak
resident sizes (VmHWM) of all of a contestant's processes that are alive after the last step:
shared pages count in each, and commands that have ended do not count.
`

func report(w io.Writer, results []result, o options) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	row := func(title string, cell func(result) string, rest ...string) {
		cells := []string{title}
		for _, r := range results {
			cells = append(cells, cell(r))
		}
		fmt.Fprintln(table, strings.Join(append(cells, rest...), "\t"))
	}
	row("", func(r result) string { return r.name }, "ratio", "target")
	row("version", func(r result) string { return r.version }, "", "")
	row("commands in a sandbox", func(r result) string { return map[bool]string{true: "yes", false: "no"}[r.sandboxed] }, "", "")
	for _, m := range measures {
		ratio, verdict := m.compare(results)
		row(m.title, m.spread, ratio, verdict)
	}
	if o.calls > 0 {
		row("calls, repeating one", func(r result) string { return r.repeats.String() }, "", "")
		row("calls, alternating two", func(r result) string { return r.alternating.String() }, "", "")
	}
	table.Flush()
	fmt.Fprintf(w, method, o.rounds, reads, steps-reads, runtime.NumCPU(), runtime.GOARCH)
}

func (m measure) values(r result) (values []float64) {
	for _, figures := range r.rounds {
		values = append(values, m.of(figures))
	}
	return values
}

func (m measure) spread(r result) string {
	values := m.values(r)
	return fmt.Sprintf("%s (%s-%s)", number(median(values)), number(slices.Min(values)), number(slices.Max(values)))
}

// compare sets agentd against whichever peer is better by this measure.
func (m measure) compare(results []result) (ratio, verdict string) {
	if m.target > 0 {
		verdict = fmt.Sprintf("%gx", m.target)
	}
	if len(results) < 2 || results[0].name != "agentd" {
		return "", verdict
	}
	better := slices.MinFunc(results[1:], func(a, b result) int { return cmp.Compare(median(m.values(a)), median(m.values(b))) })
	times := median(m.values(better)) / median(m.values(results[0]))
	switch {
	case times < m.target:
		verdict += " MISSED"
	case m.target > 0:
		verdict += " met"
	}
	// Rounded down, so that a miss never reads as the target.
	return fmt.Sprintf("%.1fx %s", math.Floor(times*10)/10, better.name), verdict
}

func (l loop) String() string {
	if l.capped {
		return fmt.Sprintf("no stop in %d (the cap)", l.calls)
	}
	return fmt.Sprintf("%d, then exit status %d", l.calls, l.status)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// number has three digits, or all that stand before the point.
func number(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}
