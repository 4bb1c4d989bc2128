package terminal

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"agentd/internal/text"
)

const (
	redrawTime   = 500 * time.Millisecond // between two drawings of the line in a terminal
	reminderTime = 30 * time.Second       // between two lines in a log
	silentTime   = 10 * time.Second       // a model that shows nothing for so long gets the line too
)

// A thoughtLine shows on standard error that the model is at work. In a terminal it is one line
// with the last that the model has thought, and is rewritten in place. A log gets a line now and then.
type thoughtLine struct {
	inPlace  bool
	attended bool // the user can type under the line

	began   time.Time // zero unless the model is at work
	writing bool      // the last that came was text, so the model is likely to be writing a call
	tail    string    // of its reasoning so far
	drawn   time.Time // zero until the line is there
	typed   int64     // what linesTyped was then
}

func newThoughtLine() thoughtLine {
	// Through a pipe, the run's output may reach the same terminal at any time.
	return thoughtLine{inPlace: bool(styleFor(os.Stderr)) && IsTerminal(os.Stdout)}
}

// begin notes that the model has been asked.
func (t *thoughtLine) begin() {
	t.end()
	t.began = time.Now()
}

// giveWay folds the line, for the model's text or for something else. It comes back after a silence.
func (t *thoughtLine) giveWay(toText bool) {
	if t.began.IsZero() {
		return
	}
	writing := t.writing || toText
	t.begin()
	t.writing = writing
}

// add takes the next piece of reasoning.
func (t *thoughtLine) add(piece string) {
	const most = 1000
	if t.began.IsZero() {
		t.begin()
	}
	t.writing = false
	t.tail += piece
	t.tail = t.tail[max(len(t.tail)-most, 0):]
}

// isDue reports whether the line should be drawn now. Only a silence is worth breaking a line of text for.
func (t *thoughtLine) isDue(midLine bool) bool {
	needsSilence := t.tail == "" || midLine
	if t.began.IsZero() || needsSilence && time.Since(t.began) < silentTime {
		return false
	}
	if !t.inPlace {
		return time.Since(t.drawn) >= reminderTime
	}
	return time.Since(t.drawn) >= redrawTime && !t.userIsTyping()
}

// userIsTyping reports whether a message is begun. It may wrap, and then the row above the cursor is part of it.
func (t *thoughtLine) userIsTyping() bool { return t.attended && standardInput().isBegun() }

func (t *thoughtLine) refresh() {
	heading := t.heading("Thinking", "Writing")
	if t.inPlace {
		t.draw(withEndOf(heading, t.tail))
		return
	}
	fmt.Fprintln(os.Stderr, heading+"…")
	t.drawn = time.Now()
}

// end folds the line. It must come before anything else is printed.
func (t *thoughtLine) end() {
	if t.inPlace && t.isAbove() && !t.userIsTyping() {
		t.draw(t.heading("Thought", "Wrote"))
	}
	*t = thoughtLine{inPlace: t.inPlace, attended: t.attended}
}

func (t *thoughtLine) heading(ifThinking, ifWriting string) string {
	verb := ifThinking
	if t.writing {
		verb = ifWriting
	}
	took := time.Since(t.began).Truncate(time.Second)
	if took == 0 {
		return "∴ " + verb
	}
	return "∴ " + verb + " for " + text.Duration(took)
}

// isAbove reports whether the line is the one above the cursor.
func (t *thoughtLine) isAbove() bool { return !t.drawn.IsZero() && t.typed == linesTyped.Load() }

// draw keeps the cursor on the next line, where the user may be typing a message.
func (t *thoughtLine) draw(words string) {
	const (
		saveAndGoUp, goBack = "\x1b7\x1b[A\r\x1b[K", "\x1b8"
		noWrap, wrap        = "\x1b[?7l", "\x1b[?7h" // some characters take two columns
	)
	line := noWrap + styleFor(os.Stderr).paint(faint, words) + wrap
	if t.isAbove() {
		fmt.Fprint(os.Stderr, saveAndGoUp+line+goBack)
	} else {
		fmt.Fprintln(os.Stderr, line)
	}
	t.drawn = time.Now()
	t.typed = linesTyped.Load()
}

// withEndOf returns a heading, and as much of the end of some reasoning as fits the terminal beside it.
func withEndOf(heading, reasoning string) string {
	const usualWidth, mostWidth = 80, 120
	width, _, _ := term.GetSize(int(os.Stderr.Fd()))
	room := max(min(cmp.Or(width, usualWidth), mostWidth)-len(heading)-len(": …"), 0)
	last := []rune(text.Visible(strings.Join(strings.Fields(strings.ToValidUTF8(reasoning, "")), " ")))
	if len(last) > room {
		last = append([]rune("…"), last[len(last)-room:]...)
	}
	return text.Join(": ", heading, string(last))
}
