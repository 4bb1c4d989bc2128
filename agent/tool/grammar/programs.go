package grammar

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// These languages are parsed by the user's own interpreter, which runs nothing of the text. Where
// there is none, or it fails for another reason, the text counts as valid.

// pythonCheck names the version, since the project may use a newer one.
const pythonCheck = `
import sys
try:
    compile(sys.stdin.buffer.read().decode("utf-8", "replace"), "file", "exec", dont_inherit=True)
except SyntaxError as e:
    sys.exit("line %s: %s, says Python %d.%d" % (e.lineno, ascii(e.msg)[1:-1], *sys.version_info[:2]))
`

func parsePython(ctx context.Context, content string, find Finder) error {
	// -I and -S keep it from loading anything of the project's or the user's.
	complaint := complaintOf(ctx, find, content, "python3", "-I", "-S", "-W", "ignore", "-c", pythonCheck)
	if !strings.HasPrefix(complaint, "line ") {
		return nil
	}
	return errors.New(strings.TrimSpace(complaint))
}

var nodesComplaint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\[stdin\]:(\d+).*\nSyntaxError: ([^\r\n]+)`) })

// parseJavaScript takes a module or a script, since the name of a file does not say which it is.
func parseJavaScript(ctx context.Context, content string, find Finder) error {
	var mistake error
	furthest := 0
	for _, kind := range []string{"module", "commonjs"} {
		found := nodesComplaint().FindStringSubmatch(complaintOf(ctx, find, content, "node", "--input-type="+kind, "--check"))
		if found == nil {
			return nil
		}
		// The kind that gets further is the one that was meant.
		if line, _ := strconv.Atoi(found[1]); line > furthest {
			furthest = line
			mistake = atLine(line, found[2])
		}
	}
	return mistake
}

// complaintOf runs a program on some input, away from the project, and returns what it says if it fails.
func complaintOf(ctx context.Context, find Finder, input, name string, args ...string) string {
	const patience = 10 * time.Second
	program, env := find(name)
	if program == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = filepath.Dir(program)
	// NODE_OPTIONS can name a file of the project's to load first.
	cmd.Env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "NODE_") })
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = time.Second
	_, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return string(exit.Stderr)
	}
	return ""
}
