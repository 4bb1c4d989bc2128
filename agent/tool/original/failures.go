package original

import (
	"slices"
	"strings"

	"agentd/internal/text"
)

// failureLine is how the common runners name a test that has failed.
var failureLine = text.Pattern(`^(--- FAIL|FAIL(ED)?:? +[^\s(]|ERROR:? |not ok |[✖✕×●] |test .* FAILED|\d+\) )|\berror( TS\d+|\[E\d+\])?:`)

var noTests = text.Pattern(`no tests ran in |No tests? (files )?found|NO TESTS RAN`)

// HadNoTests reports whether a check has failed only since the project had no tests.
func HadNoTests(output string) bool {
	return noTests().MatchString(output) && !strings.Contains(output, "ERROR")
}

// NotRunAgain begins the output of a check whose result was kept.
const NotRunAgain = "[Not run again, since nothing has changed. This is its last result]\n"

// Failures returns the lines of a check's output that say what has failed, or else its last ones.
func Failures(output string) string {
	const mostNamed, mostOthers, longest = 10, 4, 200
	var named, all []string
	for line := range strings.Lines(strings.Replace(output, NotRunAgain, "", 1)) {
		line = text.Brief(line, longest)
		if line == "" || strings.HasPrefix(line, "npm notice") {
			continue
		}
		all = append(all, line)
		if failureLine().MatchString(line) && !slices.Contains(named, line) {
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
