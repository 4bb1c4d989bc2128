package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// typedLines yields the lines of standard input, and is closed at its end. It is
// first called when a line is wanted, so that no input is taken needlessly.
var typedLines = sync.OnceValue(func() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(foregroundInput()); scanner.Scan(); {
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
		case <-time.After(30 * time.Millisecond):
			open = false
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
