// Package roster shortens the output of a test runner that gives each passing test a line or two.
// A model is billed for those lines again at every step, and needs only the names.
package roster

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// leastFolded is the fewest passes in a row that are worth a line of their own.
const leastFolded = 5

// passLines has the line by which each runner reports a pass. Its first group is the test's
// name, and a second is how long it took, unless that was no time.
var passLines = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^ *--- PASS: (\S+)(?: \(0\.00s\)|( \([\d.]+s\)))$`),   // go test -v
		regexp.MustCompile(`^(\S+::[^\s[]+(?:\[.*\])?) PASSED(?: +\[ *\d+%\])?$`), // pytest -v
		regexp.MustCompile(`^test (\S+) \.\.\. ok$`),                              // cargo test
		regexp.MustCompile(`^\w+ \(([\w.]+\.test\w*)\) \.\.\. ok$`),               // unittest -v
	}
})

// startLine is how go test says that a test starts, pauses or goes on.
var startLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^=== (?:RUN|PAUSE|CONT|NAME) +(\S+)$`) })

// An entry is a line that says only that a test has started or has passed.
type entry struct {
	line, test string
	passed     bool
	took       string
}

func parse(line string) (entry, bool) {
	bare := strings.TrimRight(line, "\r\n")
	if groups := startLine().FindStringSubmatch(bare); groups != nil {
		return entry{line: line, test: groups[1]}, true
	}
	for _, pattern := range passLines() {
		if groups := pattern.FindStringSubmatch(bare); groups != nil {
			return entry{line: line, test: groups[1], passed: true, took: strings.Join(groups[2:], "")}, true
		}
	}
	return entry{}, false
}

// Fold puts each run of passing tests on one line, which names them all. Every other line stays
// as it is, and so does the start of a test that printed something or did not pass.
func Fold(output string) string {
	var out strings.Builder
	var run []entry
	for line := range strings.Lines(output) {
		if e, ok := parse(line); ok {
			run = append(run, e)
			continue
		}
		writeRun(&out, run)
		run = nil
		out.WriteString(line)
	}
	writeRun(&out, run)
	return out.String()
}

func writeRun(out *strings.Builder, run []entry) {
	var names []string
	passed := map[string]bool{}
	for _, e := range run {
		if e.passed {
			names = append(names, e.test+e.took)
			passed[e.test] = true
		}
	}
	if len(names) < leastFolded {
		for _, e := range run {
			out.WriteString(e.line)
		}
		return
	}
	fmt.Fprintf(out, "[%d passed: %s]\n", len(names), strings.Join(names, ", "))
	for i, e := range run {
		// A test that has only started may be the one that hangs. A start at the end heads what follows.
		if !e.passed && (!passed[e.test] || i == len(run)-1) {
			out.WriteString(e.line)
		}
	}
}
