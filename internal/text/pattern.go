package text

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled when it is first used. A package's variables are
// set at each start of the program, and so also for each command in the sandbox.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
