package terminal

import (
	"strings"

	"agentd/agent/present"
	"agentd/agent/tool"
	"agentd/internal/text"
)

const (
	mostDiffLines   = 200
	mostOutputLines = 8
	mostLineBytes   = 400
)

// call prints a call as it begins, and what is worth seeing of its result. Of calls that run side
// by side, each waits for the results of those before it, so the last line names what the run waits for.
func (s *Screen) call(change present.Change) {
	if change.Before == nil {
		s.openCalls = append(s.openCalls, change.Row)
		if len(s.openCalls) == 1 {
			s.heading(change.Row)
		}
		return
	}
	if len(s.openCalls) == 0 { // it began in a run that was killed
		s.heading(change.Row)
		s.result(change.Row)
		return
	}
	s.result(change.Row)
	s.openCalls = s.openCalls[1:] // results come in order
	if len(s.openCalls) > 0 {
		s.heading(s.openCalls[0])
	}
}

func (s *Screen) heading(row present.Row) {
	s.endLine()
	verb := s.style.paint(cyan, "• "+text.Brief(row.Call.Verb, 40))
	s.out.WriteString(text.Join(" ", verb, s.style.paint(plain, row.Text)) + "\n")
}

func (s *Screen) result(row present.Row) {
	lines, c := worthSeeing(row)
	for i, line := range lines {
		if len(line) > mostLineBytes {
			lines[i] = text.Head(line, mostLineBytes) + "…"
		}
	}
	s.out.WriteString(s.style.indent(lines, c, row.Call.Diff != ""))
}

// worthSeeing returns a diff, a failure, or the end of a command's output. What the agent merely read is left out.
func worthSeeing(row present.Row) ([]string, colour) {
	call := row.Call
	lines := text.Lines(call.Output)
	switch {
	case call.Diff != "":
		lines = text.Lines(call.Diff)
		if call.NamesItsFile() {
			lines = lines[min(2, len(lines)):]
		}
		if more := len(lines) - mostDiffLines; more > 0 {
			lines = append(lines[:mostDiffLines], " ["+text.Count(more, "more line")+"]")
		}
		return lines, faint
	case call.Refused && call.ExitCode != nil: // its check has failed
		return endOf(lines[1:]), red
	case call.Refused:
		why, _, _ := strings.Cut(call.Output, "\n")
		return []string{text.Join(": ", row.Remark, why)}, red
	case call.State == present.CallSkipped || call.State == present.CallUnfinished:
		return []string{row.Remark}, faint
	case call.Kind == tool.Runs || call.Kind == tool.Watches:
		return endOf(lines), faint
	}
	return nil, faint
}

func endOf(lines []string) []string {
	earlier := len(lines) - mostOutputLines
	if earlier <= 1 {
		return lines
	}
	return append([]string{"[" + text.Count(earlier, "earlier line") + "]"}, lines[earlier:]...)
}
