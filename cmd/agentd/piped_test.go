package main

import (
	"os"
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestStandardInputIsTheTaskOrComesWithIt(t *testing.T) {
	p := rig.NewProject(t)
	asked := func() string {
		requests := p.Model.Requests()
		return strings.Join(requests[len(requests)-1].Texts("user"), "|")
	}
	for _, c := range []struct{ input, args, want string }{
		{"\ufefffix it\r\nnow\r\n", "run", "fix it\nnow"}, {"fix it", "run -", "fix it"}, {"", "run fix it", "fix it"},
		{"a diff\n", "run review", "review\n\nThis came with the task:\n```\na diff\n```"},
	} {
		rig.Equal(t, []any{typing(p, c.input, strings.Fields(c.args)...).status, asked()}, []any{0, c.want})
	}
	for input, want := range map[string]string{strings.Repeat("x", 2<<20): "more than 1 MiB", "\x00\x01\x02": "not text", "\n\n": "say what to do"} {
		got := typing(p, input, "run")
		rig.Equal(t, got.status, 2)
		rig.Contains(t, got.stderr, want)
	}

	silent, open, err := os.Pipe()
	rig.Must(t, err)
	defer silent.Close()
	defer open.Close()
	cmd := p.Command("run", "go on")
	cmd.Stdin = silent
	output, err := cmd.CombinedOutput()
	rig.Must(t, err)
	rig.Contains(t, string(output), "nothing came on standard input", "completed")
}
