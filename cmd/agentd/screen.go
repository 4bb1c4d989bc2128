package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"agentd/agent"
	"agentd/internal/text"
)

// A screen prints a run for a person: its text as it comes, and a line for each call.
type screen struct {
	out     io.Writer
	style   style
	replay  bool // it is a stored session, so both sides of it are printed
	wait    waitLine
	midLine bool       // the model's text has not ended its line
	call    string     // the id of the call that was printed last
	plan    agent.Plan // as it was printed last
}

func newScreen(out *os.File) *screen { return &screen{out: out, style: styleFor(out)} }

func (s *screen) print(event agent.Event) error {
	if _, silent := event.(agent.Spending); silent {
		return nil
	}
	s.wait.clear(event)
	var b strings.Builder
	line := func(c colour, format string, args ...any) {
		b.WriteString(s.style.paint(c, fmt.Sprintf(format, args...)) + "\n")
	}
	if _, isText := event.(agent.Text); !isText && s.midLine {
		s.midLine = false
		b.WriteByte('\n')
	}
	trouble := ""
	switch e := event.(type) {
	case agent.Text:
		s.midLine = !strings.HasSuffix(e.Text, "\n")
		b.WriteString(s.style.paint(plain, e.Text))
	case agent.Start:
		if s.plan = (agent.Plan{}); e.Auto != nil {
			line(faint, "%v", e.Auto)
		}
	case agent.Turn:
		if e.Number > 1 {
			line(faint, "── %v", e)
		}
	case agent.Plan:
		b.WriteString(s.planNews(e))
	case agent.Steering:
		line(bold, "↳ %s", e.Text)
	case agent.Notice:
		line(faint, "%s", text.Brief(e.Text, 400))
	case agent.Report:
		line(plain, "\n%s", e.Text)
	case agent.ToolCall:
		b.WriteString(s.callLine(e.ID, e.Tool, e.Subject))
	case agent.ToolResult:
		b.WriteString(s.result(e))
	case agent.Undo:
		line(faint, "%s", e)
	case agent.Rollback:
		line(faint, "↶ %s", e.Reason)
	case agent.Explanation:
		line(faint, "Asked why, the model said: %s", e.Text)
	case agent.Compaction:
		line(faint, "%v", e)
	case agent.Warning:
		trouble = e.Text
	case agent.Result:
		if e.Stop != agent.Completed {
			trouble = explainStop(e)
		} else {
			line(faint, "%s (session %s)", e.Summary(), e.Session)
		}
	}
	if s.replay {
		switch e := event.(type) {
		case agent.Prompt:
			line(bold, "> %s", strings.TrimSuffix(e.Text+"\n  about "+e.About, "\n  about "))
		case agent.Question:
			line(yellow, "? %s", e.Text)
			b.WriteString(s.style.indent(text.Lines(e.Details), plain, e.Diff))
		case agent.Answer:
			line(yellow, "  %s", cmp.Or(e.Choice, "(no answer)"))
		}
		if trouble != "" {
			line(yellow, "%s", trouble)
		}
	}
	_, err := io.WriteString(s.out, b.String())
	s.wait.show(event)
	if trouble != "" && !s.replay {
		complain(trouble)
	}
	return err
}

// planNews returns a new plan whole, and otherwise the tasks that have changed.
func (s *screen) planNews(plan agent.Plan) string {
	before := s.plan
	if s.plan = plan; plan.Goal != before.Goal || len(plan.Tasks) < len(before.Tasks) {
		return s.style.indent(text.Lines(plan.String()), plain, false)
	}
	var b strings.Builder
	for _, task := range plan.Tasks {
		if !slices.Contains(before.Tasks, task) {
			progress, _, _ := strings.Cut(plan.Progress(), ":")
			fmt.Fprintf(&b, "    %s  %s\n", s.style.paint(map[string]colour{"done": green, "skipped": yellow}[task.Status], task.String()), s.style.paint(faint, progress))
		}
	}
	return b.String()
}

func (s *screen) callLine(id, tool, subject string) string {
	s.call = id
	return s.style.paint(cyan, "• "+text.Brief(tool, 40)) + strings.TrimRight(" "+s.style.paint(plain, subject), " ") + "\n"
}

// result returns what is worth seeing of a result: a diff, a failure, or the end
// of a command's output. What the agent merely read is left out.
func (s *screen) result(e agent.ToolResult) string {
	const diffLines, outputLines = 200, 8
	outcome, _, _ := strings.Cut(e.Text, "\nprogress_guard_warning: ")
	lines, c := text.Lines(outcome), faint
	switch {
	case e.Diff != "":
		if lines = text.Lines(e.Diff); len(lines) > diffLines {
			lines = append(lines[:diffLines], " ["+text.Count(len(lines)-diffLines, "more line")+"]")
		}
	case e.Error == "check_failed" && len(lines) > 1:
		lines, c = lines[max(len(lines)-outputLines, 1):], red
	case e.Error != "":
		lines, c = lines[:1], red
	case e.Tool != "bash" && e.Tool != "process" && e.Tool != "auto.check":
		return ""
	case len(lines) > outputLines+1:
		lines = append([]string{"[" + text.Count(len(lines)-outputLines, "earlier line") + "]"}, lines[len(lines)-outputLines:]...)
	}
	for i, line := range lines {
		if len(line) > 400 {
			lines[i] = text.Head(line, 400) + "…"
		}
	}
	heading := ""
	if s.call != e.ID { // calls ran side by side
		heading = s.callLine(e.ID, e.Tool, e.Subject)
	}
	return heading + s.style.indent(lines, c, e.Diff != "")
}
