package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// capped returns agentd with at most 1 GiB of memory and 30 s of processor time.
func capped(p *rig.Project, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-c", `ulimit -d 1048576; ulimit -t 30; exec "$0" "$@"`, rig.Program()}, args...)...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

func endless(start, again string) Reply {
	return Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		block := strings.Repeat(again, 1+1<<16/len(again))
		for _, err := io.WriteString(w, start); err == nil; {
			_, err = io.WriteString(w, block)
		}
	}}
}

// countsForEver never repeats itself, so that it is not stopped as a loop.
func countsForEver(w http.ResponseWriter, _ *http.Request) {
	for n := 0; ; n++ {
		piece := strings.Repeat(fmt.Sprint(n, ","), 500)
		if _, err := fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%q}}]}`+"\n\n", piece); err != nil {
			return
		}
	}
}

func TestWhatAModelBringsPastALimitIsRefused(t *testing.T) {
	deep := strings.Repeat("[", 2<<20)
	for name, c := range map[string]struct {
		reply Reply
		want  string
	}{
		"a huge file":           {Read("huge"), "too_large"},
		"a command's output":    {Bash("head -c 1100M /dev/zero"), "too_large"},
		"a nested command":      {Bash(strings.Repeat("(", 50_000) + "ls" + strings.Repeat(" )", 25_000)), "cannot be parsed"},
		"a long command":        {Bash(strings.Repeat("ls;", 1<<16)), "longer than 100 KiB"},
		"a huge pattern":        {Call("grep_files", "pattern", strings.Repeat("(a{1000})", 1<<14)), "invalid_args"},
		"deep arguments":        {Reply{Calls: []ToolCall{{Name: "read_file", Arguments: `{"path":` + deep}}}, "invalid_args"},
		"a deep event":          {endless(`data: {"choices":`+deep+"\n\n", ":\n"), "cannot read"},
		"an endless reply":      {Reply{Raw: countsForEver}, "limit of 8 MiB"},
		"an endless event":      {endless("data: ", "x"), "8 MiB"},
		"endless calls":         {Read("a").And(slices.Repeat([]Reply{Read("a")}, 300)...), "256 tool calls"},
		"an endless error page": {Reply{Raw: func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(400); endless("", "x").Raw(w, r) }}, "answered 400"},
	} {
		t.Run(name, func(t *testing.T) {
			p := rig.NewProject(t)
			p.Configure(rig.Asking, `permissions.allow = ["head"]`, "model.context_tokens = 10000000")
			rig.Must(t, os.Truncate(p.Write("huge", strings.Repeat("text\n", 9999)), 8<<30))
			p.Model.Play(c.reply)
			output, _ := capped(p, "run", "--json", "go").CombinedOutput()
			rig.Contains(t, string(output[max(len(output)-9999, 0):]), c.want, `"type":"result"`)
		})
	}
}

func TestWhatAnEditorBringsPastALimitIsRefused(t *testing.T) {
	p := rig.NewProject(t)
	for input, want := range map[string]string{"Content-Length: 999999999999\r\n\r\n": "limit is 128 MiB", strings.Repeat("x", 1<<20): "header is too long"} {
		cmd := capped(p, "lsp")
		cmd.Stdin = strings.NewReader(input)
		output, _ := cmd.CombinedOutput()
		rig.Contains(t, string(output), want)
	}

	editor, _ := served(p, capped(p, "lsp"))
	deep := `{"jsonrpc":"2.0","method":"initialized","params":` + strings.Repeat("[", 8<<20) + strings.Repeat("]", 8<<20) + "}"
	_, err := fmt.Fprintf(editor.Conn, "Content-Length: %d\r\n\r\n%s", len(deep), deep)
	rig.Must(t, err)
	rig.Contains(t, fmt.Sprint(editor.Try("workspace/executeCommand", rig.Command{Command: "agentd.ask", Arguments: []any{strings.Repeat("x", 2<<20)}}, nil)), "longer than 1 MiB")
	rig.Equal(t, editor.Complete(), nil)
}

func TestABufferCannotGrowPastItsLimit(t *testing.T) {
	frame := func(method, params string) io.Reader {
		message := `{"jsonrpc":"2.0","method":"` + method + `","params":` + params + "}"
		return strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(message), message))
	}
	input := []io.Reader{frame(`initialize","id":"1`, `{"capabilities":{}}`), frame("textDocument/didOpen", `{"textDocument":{"uri":"untitled:1","text":""}}`)}
	more := strings.Repeat(strings.Repeat("x", 999)+`\n`, 10_000)
	for range 14 {
		input = append(input, frame("textDocument/didChange", `{"textDocument":{"uri":"untitled:1"},"contentChanges":[{"range":{"start":{},"end":{}},"text":"`+more+`"}]}`))
	}
	cmd := capped(rig.NewProject(t), "lsp")
	cmd.Stdin = io.MultiReader(input...)
	output, _ := cmd.CombinedOutput()
	rig.Contains(t, string(output), "grown past the limit of 128 MiB")
}
