package original

import (
	"regexp"
	"slices"
	"strings"

	"agentd/internal/text"
)

// failureLine is how the common runners name a test that has failed.
var failureLine = regexp.MustCompile(`^(--- FAIL|FAIL(ED)?:? +[^\s(]|ERROR:? |not ok |[✖✕×●] |test .* FAILED|\d+\) )`)

// Failures returns the lines of a check's output that say what has failed, or else its last ones.
func Failures(output string) string {
	const mostNamed, mostOthers, longest = 10, 4, 200
	var named, all []string
	for line := range strings.Lines(output) {
		line = text.Brief(line, longest)
		if line == "" {
			continue
		}
		all = append(all, line)
		if failureLine.MatchString(line) && !slices.Contains(named, line) {
			named = append(named, line)
		}
	}
	switch {
	case len(named) == 0:
		named = all[max(len(all)-mostOthers, 0):]
	case len(named) > mostNamed:
		named = append(named[:mostNamed], "and "+text.Count(len(named)-mostNamed, "more line"))
	}
	return strings.Join(named, "\n")
}
