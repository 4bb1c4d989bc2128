package terminal

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// longestLine is where Linux cuts what is typed, without a word.
const longestLine = 4095

// typedLines yields the lines of standard input, and is closed at its end. It is
// first called when a line is wanted, so that no input is taken needlessly.
var typedLines = sync.OnceValue(func() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(foregroundInput()); scanner.Scan(); {
			if len(scanner.Text()) == longestLine {
				Complain("that line was not sent, since the terminal cuts lines at 4,095 bytes. Break it up, or put it in a file and name that.")
				continue
			}
			lines <- strings.TrimRight(scanner.Text(), " \t")
		}
	}()
	return lines
})

// readLine prompts for a line. It reports false at the end of input or of ctx.
func readLine(ctx context.Context, prompt string) (string, bool) {
	fmt.Fprint(os.Stderr, prompt)
	select {
	case line, ok := <-typedLines():
		if ok {
			return strings.TrimSpace(line), true
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(os.Stderr)
	return "", false
}

// withRest returns a line with those that follow it at once, as in a paste.
func withRest(first string) string {
	lines := []string{first}
	for open := true; open; {
		var line string
		select {
		case line, open = <-typedLines():
			lines = append(lines, line)
		case <-time.After(100 * time.Millisecond):
			open = false
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
