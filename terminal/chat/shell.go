package chat

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentd/agent"
	"agentd/internal/procgroup"
	"agentd/internal/text"
	"agentd/terminal/styled"
	"agentd/workspace/command/screen"
)

const (
	shellMark = "!"
	leftOut   = "[The middle of the output is left out]"
)

// runShell runs a command of the user's as they would, and keeps its output for their next message.
func (m *model) runShell(line string) {
	const mostForModel = 30 << 10
	if line == "" {
		m.complain(errors.New("name a command, as in: !git status"))
		return
	}
	a, env, folder := m.agent, m.options.Env, m.setup.Folder
	output := newShellOutput()
	m.begin(shellMark+text.Brief(line, 200), func(ctx context.Context) step {
		cmd := shellCommand(ctx, env, line)
		cmd.Dir = folder
		cmd.Stdout = output
		cmd.Stderr = output
		ending := endingOf(ctx, runToEnd(cmd))
		// Secrets are hidden before the cut, since a part of one cannot be recognised.
		printed := output.String()
		shown := text.Ends(strings.TrimRight(a.Redact(folder, printed, line), "\n"), mostForModel, leftOut)
		command := a.Redact(folder, line, printed)
		return func(m *model) {
			m.printShell(command, shown, ending)
			account := text.Join("\n", "# The user ran this in their own shell.", "$ "+command, shown, "# "+ending)
			name := shellMark + text.Brief(command, 40)
			focus := agent.Focus{Name: name, Language: "console", Text: account, Whole: true, First: 1, Last: len(text.Lines(account))}
			m.tray = append(m.tray, attachment{name: name, focus: focus})
		}
	})
	m.job.output = output
	m.job.inFront = true
}

func runToEnd(cmd *exec.Cmd) error {
	cmd.WaitDelay = 200 * time.Millisecond // what it has left running may hold the output open
	kill, err := procgroup.Start(cmd)
	if err != nil {
		return err
	}
	defer kill()
	return cmd.Wait()
}

const succeeded = "exit status 0"

func endingOf(ctx context.Context, err error) string {
	switch {
	case ctx.Err() != nil:
		return "stopped"
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return succeeded
	}
	return err.Error()
}

func (m *model) printShell(command, output, ending string) {
	if ending == succeeded {
		ending = ""
	}
	draw := func(width int, most extent) []string {
		heading := styled.Hang(styled.Magenta.With(styled.Bold).Paint("! "), width, styled.Bold.Span(command), remark(ending))
		return append(heading, outputLines(output, styled.Plain, width, most)...)
	}
	m.print(draw(m.window.room(), extent{output: 20, rowsOfLine: 10})...)
	m.transcript.expand = func(width int) []string { return draw(width, whole) }
}

// A shellOutput keeps the two ends of what a terminal would be left showing. It is safe for concurrent use.
type shellOutput struct {
	textMu     sync.Mutex
	screen     *screen.Screen
	head, tail []byte
	cut        bool
	lastPiece  []byte // as it came, for the live part
}

func newShellOutput() *shellOutput {
	o := &shellOutput{}
	o.screen = screen.New(o.keep, func(line string) string { return line })
	return o
}

func (o *shellOutput) Write(piece []byte) (int, error) {
	const mostLive = 2 << 10
	o.textMu.Lock()
	defer o.textMu.Unlock()
	o.screen.Print(piece)
	o.lastPiece = append(o.lastPiece, piece...)
	o.lastPiece = o.lastPiece[max(len(o.lastPiece)-mostLive, 0):]
	return len(piece), nil
}

// keep takes text that can no longer change. The caller holds textMu.
func (o *shellOutput) keep(lines []byte) {
	const mostOfEnd = 128 << 10
	forHead := min(mostOfEnd-len(o.head), len(lines))
	o.head = append(o.head, lines[:forHead]...)
	o.tail = append(o.tail, lines[forHead:]...)
	if len(o.tail) > mostOfEnd {
		o.tail = o.tail[len(o.tail)-mostOfEnd:]
		o.cut = true
	}
}

// String returns the output of a command that has ended.
func (o *shellOutput) String() string {
	o.textMu.Lock()
	defer o.textMu.Unlock()
	rest := o.screen.Scroll()
	gap := ""
	if o.cut {
		gap = "\n" + leftOut + "\n"
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(o.tail)+rest, "")
}

func (o *shellOutput) lastLines(most int) []string {
	o.textMu.Lock()
	defer o.textMu.Unlock()
	lines := strings.FieldsFunc(ansi.Strip(strings.ToValidUTF8(string(o.lastPiece), "")), func(r rune) bool { return r == '\n' || r == '\r' })
	return lines[max(len(lines)-most, 0):]
}
