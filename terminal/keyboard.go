package terminal

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/internal/text"
)

// A keyboard gives a run what is typed in the terminal: an answer while a question is
// open, and otherwise a message that steers it.
type keyboard struct {
	run      *agent.Run
	lines    <-chan string // nil if there is no more input
	question *present.Question
	late     []string // typed when the run was just over
}

func (k *keyboard) ask(q *present.Question) {
	if k.lines != nil {
		k.steer(withRest("")) // what was typed before the question was shown is not its answer
	}
	style := styleFor(os.Stderr)
	fmt.Fprintf(os.Stderr, "%s\n%s", style.paint(yellow, "? "+q.Title), style.indent(text.Lines(q.Details), plain, q.Diff))
	if q.Reason != "" {
		fmt.Fprintln(os.Stderr, "  "+style.paint(faint, q.Reason))
	}
	if q.Prefix != "" {
		fmt.Fprintln(os.Stderr, "  "+style.paint(faint, "To always allow other words, type them after the 2: 2 "+text.Visible(q.Prefix)))
	}
	k.question = q
	k.prompt()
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
	if q == nil {
		k.steer(withRest(line))
		return
	}
	prefix, allowsPrefix := strings.CutPrefix(strings.TrimSpace(line), "2 ")
	switch choice := pick(q.Choices, strings.TrimSpace(line)); {
	case allowsPrefix && q.Prefix != "":
		if err := k.run.AllowPrefix(q.ID, prefix); err != nil {
			fmt.Fprintf(os.Stderr, "  %s.\n", text.Visible(err.Error()))
			k.prompt()
			return
		}
		k.question = nil
	case choice != "":
		k.question = nil
		_ = k.run.Answer(q.ID, choice)
	case len(strings.Fields(line)) > 1 && q.Guidance: // one word is more likely a slip
		k.question = nil
		_ = k.run.Guide(q.ID, withRest(line))
	default:
		fmt.Fprintf(os.Stderr, "  Type a number from 1 to %d, and press Enter.\n", len(q.Choices))
		k.prompt()
	}
}

func (k *keyboard) steer(message string) {
	if message != "" && k.run.Steer(message) != nil {
		k.late = append(k.late, message)
	}
}

// pick returns the choice that was typed by its number or its name, or "".
func pick(choices []string, typed string) string {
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
