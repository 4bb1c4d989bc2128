package terminal

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/present"
	"agentd/internal/text"
)

// A Screen prints a session for a person: its text as it comes, and a line for each call.
type Screen struct {
	style    style
	replay   bool // it is a stored session, so both sides of it are printed, and all on standard output
	unfolded bool // a replay has the model's reasoning in full
	wait     waitLine
	thought  thoughtLine
	recast   present.Recast
	answer   printedAnswer

	out       strings.Builder // what one patch comes to
	midLine   bool            // the model's text has not ended its line
	openCalls []present.Row   // those without a result; only the first has been printed
	plan      *present.Plan   // as it was last
	planning  bool
	question  *present.Question
}

// NewScreen returns a screen for a live run.
func NewScreen() *Screen {
	return &Screen{style: styleFor(os.Stdout), thought: newThoughtLine(), plan: &present.Plan{}}
}

// Print implements [Printer].
func (s *Screen) Print(e event.Event, patch present.Patch) error {
	if !s.replay {
		s.followModel(e)
	}
	unseen, wasReasoning := s.recast.Follow(e)
	if wasReasoning {
		unseen = s.takeBackAnswer() + unseen
	}
	if patch.IsEmpty() {
		return nil
	}
	if tightened, ok := e.(event.Tightened); ok { // there is no status line to show it in
		s.line(faint, fmt.Sprintf("· Approval is %q from here on.", tightened.Approval))
	}
	var troubles []string
	for _, change := range patch.Changes {
		if trouble := troubleIn(change.Row, patch.Session); trouble != "" && !s.replay {
			s.endLine()
			s.answer.forget()
			troubles = append(troubles, trouble)
		} else {
			s.row(change, patch)
		}
	}
	if _, isThought := e.(event.Reasoning); !isThought {
		s.say(patch.Append)
	}
	if patch.Plan != nil {
		s.planNews(patch.Plan)
	}
	if patch.Status != nil {
		s.status(patch.Status)
	}

	s.wait.clear()
	if s.out.Len() > 0 || len(troubles) > 0 {
		_, isText := e.(event.Text)
		s.thought.giveWay(isText)
	}
	if unseen != "" && !s.replay {
		s.thought.add(unseen)
	}
	_, err := os.Stdout.WriteString(s.out.String())
	s.out.Reset()
	for _, trouble := range troubles {
		Complain(trouble)
	}
	if !s.replay {
		s.wait.show(patch)
		s.tick()
	}
	return err
}

// followModel keeps track of whether the model is at work.
func (s *Screen) followModel(e event.Event) {
	switch e := e.(type) {
	case event.Step:
		s.thought.begin()
	case event.Countdown:
		s.thought.end()
		if e.Seconds == 0 {
			s.thought.begin()
		}
	case event.Retry, event.Spending, event.ToolCall, event.Question, event.Result:
		s.thought.end()
	}
}

// tick keeps the live line going while no event comes.
func (s *Screen) tick() {
	if s.wait.width > 0 || !s.thought.isDue(s.midLine) {
		return
	}
	if s.midLine && s.thought.drawn.IsZero() {
		fmt.Fprintln(os.Stderr) // not on standard output, where a pipe must get the text as it was said
		s.midLine = !s.thought.inPlace
	}
	s.answer.forget()
	s.thought.refresh()
}

// takeBackAnswer erases text that has turned out to be reasoning, and returns it. What cannot be erased is marked.
func (s *Screen) takeBackAnswer() (erased string) {
	if s.thought.inPlace && !s.thought.userIsTyping() {
		erased = s.answer.erase()
	}
	if erased == "" {
		s.line(faint, "∴ "+present.WasReasoning)
	}
	s.midLine = false
	return erased
}

// Say prints a line of agentd's own, faintly.
func (s *Screen) Say(words string) { fmt.Println(s.style.paint(faint, words)) }

// Prompt prints a task that the user did not type.
func (s *Screen) Prompt(task string) { fmt.Printf("\n%s\n", s.style.paint(bold, "> "+task)) }

var toneColours = map[present.Tone]colour{present.Faint: faint, present.Success: faint, present.Warning: yellow, present.Error: yellow}

func (s *Screen) row(change present.Change, patch present.Patch) {
	row := change.Row
	switch row.Kind {
	case present.PromptRow:
		s.prompt(row)
	case present.AnswerRow:
		if change.Before == nil {
			s.endLine()
			s.answer.begin()
			s.say(row.Text)
		}
		if row.Remark != "" {
			s.line(faint, "["+row.Remark+"]")
		}
	case present.ReasoningRow:
		s.endLine()
		if s.replay && change.Before == nil {
			s.reasoning(row)
		}
	case present.CallRow:
		s.call(change)
	case present.ChoiceRow:
		if s.replay {
			s.line(yellow, "  "+cmp.Or(row.Question.Choice, "(no answer)"))
		}
	case present.RetryRow:
		s.endLine()
		if s.replay {
			s.note(row)
		}
	case present.ReportRow:
		s.line(plain, "\n"+row.Report())
	case present.EndingRow:
		if row.Ending.Stop == event.Completed {
			s.proposal(row)
			s.line(faint, row.Outcome()+" (session "+patch.Session+")")
			s.nextSteps(row, patch.Session)
		} else if s.replay {
			s.line(yellow, cmp.Or(troubleIn(row, patch.Session), row.Outcome()))
		}
	default:
		s.note(row)
	}
}

// reasoning prints that of a stored session, where it comes in one piece.
func (s *Screen) reasoning(row present.Row) {
	if !s.unfolded {
		s.line(faint, row.Sign+" "+text.Brief(row.Text, 70))
		return
	}
	s.line(faint, row.Sign+" Thought:")
	s.out.WriteString(s.style.indent(text.Lines(row.Text), faint, false))
}

func (s *Screen) note(row present.Row) {
	s.line(toneColours[row.Tone], text.Join(" ", row.Sign, row.String()))
}

func (s *Screen) prompt(row present.Row) {
	mark := "> "
	if row.Steers {
		mark = "↳ "
	} else if !s.replay {
		return // the user has just typed it
	}
	s.line(bold, mark+row.Text)
	if len(row.About) > 0 {
		s.line(bold, "  about "+strings.Join(row.About, ", "))
	}
}

// status prints a question of a stored session. In a live one, the keyboard asks it.
func (s *Screen) status(status *present.Status) {
	s.planning = status.Planning
	q := status.Question
	if q == s.question {
		return
	}
	s.question = q
	if q == nil {
		return
	}
	s.endLine()
	if s.replay {
		s.line(yellow, "? "+q.Text())
		s.out.WriteString(s.style.details(q))
	}
}

// planNews prints a new plan whole, and otherwise the tasks that have changed.
func (s *Screen) planNews(now *present.Plan) {
	before := s.plan
	s.plan = now
	if len(now.Tasks) == 0 {
		return
	}
	if s.planning { // it is printed whole at the end
		return
	}
	s.endLine()
	if now.Goal != before.Goal || len(now.Tasks) < len(before.Tasks) {
		s.out.WriteString(s.style.indent(text.Lines(now.String()), plain, false))
		return
	}
	colours := map[plan.Status]colour{plan.Done: green, plan.Skipped: yellow}
	for _, task := range now.Tasks {
		if !slices.Contains(before.Tasks, task) {
			fmt.Fprintf(&s.out, "    %s  %s\n", s.style.paint(colours[task.Status], task.Line), s.style.paint(faint, now.Progress))
		}
	}
}

func (s *Screen) say(piece string) {
	if piece != "" {
		s.out.WriteString(s.style.paint(plain, piece))
		s.answer.add(piece)
		s.midLine = !strings.HasSuffix(piece, "\n")
	}
}

func (s *Screen) endLine() {
	if s.midLine {
		s.out.WriteByte('\n')
		s.midLine = false
	}
}

func (s *Screen) line(c colour, words string) {
	s.endLine()
	s.answer.forget()
	s.out.WriteString(s.style.paint(c, words) + "\n")
}
