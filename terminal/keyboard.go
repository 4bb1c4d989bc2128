package terminal

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/agent/session"
	"agentd/internal/text"
)

// repeatWindow is how long after an answer another counts as a doubled key. No question is
// shown in that time, so none can be answered unseen.
const repeatWindow = 750 * time.Millisecond

// A keyboard gives a run what is typed in the terminal. A line is an answer only if it was
// begun while the question was on screen. Any other is a message that steers the run.
type keyboard struct {
	run       *agent.Run
	lines     <-chan string // nil if there is no more input
	question  *present.Question
	composing bool     // the next line was begun before the question was shown
	late      []string // typed when the run was just over
	tray      *tray
	commands  *commands // nil outside a conversation

	answered   *present.Question // the last that a choice was made for
	answeredAt time.Time
}

func (k *keyboard) ask(q *present.Question) {
	begun := k.catchUp()
	style := styleFor(os.Stderr)
	fmt.Fprintf(os.Stderr, "%s\n%s", style.paint(yellow, "? "+q.Title), style.details(q))
	if q.Reason != "" {
		fmt.Fprintln(os.Stderr, "  "+style.paint(faint, q.Reason))
	}
	if q.Prefix != "" {
		fmt.Fprintln(os.Stderr, "  "+style.paint(faint, "To always allow other words, type them after the 2: 2 "+text.Visible(q.Prefix)))
	}
	k.question = q
	k.composing = begun != ""
	k.prompt()
	if k.composing {
		fmt.Fprintf(os.Stderr, "\n  %s\n↳ %s", style.paint(faint, "Finish your message first, or erase it with Ctrl+U. The question stays open."), text.Visible(begun))
	}
}

// catchUp deals with all that is typed before a question is shown. It returns the line that
// is being typed, if there is one.
func (k *keyboard) catchUp() (begun string) {
	k.question = nil
	justAnswered := k.inRepeatWindow()
	for k.lines != nil && k.inRepeatWindow() {
		select {
		case line, ok := <-k.lines:
			k.typed(line, ok)
		case <-time.After(repeatWindow - time.Since(k.answeredAt)):
		}
	}
	if k.lines == nil {
		return ""
	}
	k.steer(withRest("")) // a paste may still be coming in
	whole, begun := standardInput().takeTyped()
	k.steer(strings.TrimSpace(strings.Join(whole, "\n")))
	if strings.TrimSpace(begun) == "" || justAnswered && k.wouldAnswerAgain(begun) {
		standardInput().dropBegun()
		return ""
	}
	return begun
}

func (k *keyboard) inRepeatWindow() bool { return time.Since(k.answeredAt) < repeatWindow }

func (k *keyboard) wouldAnswerAgain(line string) bool {
	return ChoiceNamed(k.answered.Choices, strings.TrimSpace(line)) != ""
}

// chosen notes that the open question has had its choice.
func (k *keyboard) chosen() {
	k.answered = k.question
	k.answeredAt = time.Now()
	k.question = nil
}

func (k *keyboard) prompt() {
	for i, choice := range k.question.Choices {
		fmt.Fprintf(os.Stderr, "  %s %s", styleFor(os.Stderr).paint(bold, fmt.Sprintf("[%d]", i+1)), choice)
	}
	fmt.Fprint(os.Stderr, " > ")
	if k.lines == nil {
		k.typed("", false)
	}
}

// withdraw ends the prompt of a question that was closed in another way.
func (k *keyboard) withdraw() {
	if k.question != nil {
		k.question = nil
		fmt.Fprintln(os.Stderr)
	}
}

// typed takes a line, or the end of the input.
func (k *keyboard) typed(line string, ok bool) {
	q := k.question
	if !ok {
		k.lines = nil
		if q != nil {
			k.withdraw()
			k.run.Stop() // nobody can answer any more, and a closed terminal is not a no
		}
		return
	}
	switch {
	case q == nil && k.inRepeatWindow() && k.wouldAnswerAgain(line):
		k.answeredAt = time.Now() // the keys may go on repeating
	case q == nil:
		k.steer(withRest(line))
	case k.composing && standardInput().wasEmptied() && ChoiceNamed(q.Choices, strings.TrimSpace(line)) != "":
		k.answer(q, line) // other words are the message, typed anew
	case k.composing:
		k.steer(withRest(line))
		k.ask(q)
	default:
		k.answer(q, line)
	}
}

func (k *keyboard) answer(q *present.Question, line string) {
	prefix, allowsPrefix := strings.CutPrefix(strings.TrimSpace(line), "2 ")
	switch choice := ChoiceNamed(q.Choices, strings.TrimSpace(line)); {
	case allowsPrefix && q.Prefix != "":
		if err := k.run.AllowPrefix(q.ID, prefix); err != nil {
			fmt.Fprintf(os.Stderr, "  %s.\n", text.Visible(err.Error()))
			k.prompt()
			return
		}
		k.chosen()
	case choice != "":
		k.chosen()
		_ = k.run.Answer(q.ID, choice)
	case len(strings.Fields(line)) > 1 && q.Guidance: // one word is more likely a slip
		k.guide(q, withRest(line))
	default:
		fmt.Fprintf(os.Stderr, "  Type a number from 1 to %d, and press Enter.\n", len(q.Choices))
		k.prompt()
	}
}

// guide answers a question in words. What only attaches a file or is a command leaves it open.
func (k *keyboard) guide(q *present.Question, typed string) {
	words := k.commands.takeInMidRun(k.tray.take(typed))
	if words == "" {
		k.prompt()
		return
	}
	k.question = nil
	_ = k.run.Guide(q.ID, words, k.tray.files...)
	k.tray.empty()
}

func (k *keyboard) steer(typed string) {
	message := k.commands.takeInMidRun(k.tray.take(typed))
	if message == "" {
		return
	}
	err := k.run.Steer(message, k.tray.files...)
	switch {
	case err == nil:
		k.tray.empty()
	case errors.Is(err, session.ErrNotRunning) || errors.Is(err, session.ErrStore):
		k.late = append(k.late, message)
	default:
		k.tray.empty()
		Complain("that was not sent: " + err.Error())
	}
}

// ChoiceNamed returns the choice that was typed by its number or its name, or "".
func ChoiceNamed(choices []string, typed string) string {
	typed = strings.ToLower(typed)
	if n, err := strconv.Atoi(typed); err == nil && 1 <= n && n <= len(choices) {
		return choices[n-1]
	}
	if word, ok := map[string]string{"y": "allow", "yes": "allow", "n": "deny", "no": "deny"}[typed]; ok {
		typed = word
	}
	matches := slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return !strings.HasPrefix(strings.ToLower(c), typed) })
	// "always" means Always Allow, though a longer choice starts with that.
	if len(matches) == 0 || typed == "" || slices.ContainsFunc(matches, func(c string) bool { return !strings.HasPrefix(c, matches[0]) }) {
		return ""
	}
	return matches[0]
}
