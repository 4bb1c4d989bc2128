package terminal

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"agentd/internal/text"
)

// A printedAnswer is the model's text just above the cursor, for as long as it can be erased.
type printedAnswer struct {
	text  strings.Builder
	width int   // of the terminal when it began; 0 if it cannot be erased
	typed int64 // what linesTyped was then
}

// begin notes that an answer starts at the left edge.
func (a *printedAnswer) begin() {
	a.forget()
	a.width, _, _ = term.GetSize(int(os.Stdout.Fd()))
	a.typed = linesTyped.Load()
}

func (a *printedAnswer) add(piece string) {
	if a.width > 0 {
		a.text.WriteString(piece)
	}
}

// forget notes that something else has been printed.
func (a *printedAnswer) forget() { *a = printedAnswer{} }

// erase takes the text off the screen and returns it. It returns "" and erases nothing unless
// it is sure where the text begins, and that this has not scrolled away.
func (a *printedAnswer) erase() string {
	defer a.forget()
	width, height, _ := term.GetSize(int(os.Stdout.Fd()))
	if a.width <= 0 || a.width != width || a.typed != linesTyped.Load() {
		return ""
	}
	shown := text.Visible(a.text.String())
	// Terminals differ on the columns of a character beyond ASCII, so both extremes must agree.
	rows := rowsOf(shown, width, 2)
	if rows > height || rows != rowsOf(shown, width, 0) {
		return ""
	}
	const up, clearRow = "\x1b[A", "\x1b[K"
	fmt.Print("\r" + strings.Repeat(clearRow+up, rows-1) + clearRow)
	return a.text.String()
}

// rowsOf returns how many rows a text takes, if each character beyond ASCII has so many columns.
func rowsOf(shown string, width, beyondASCII int) int {
	const tabStop = 8
	rows, column := 1, 0
	for _, r := range shown {
		columns := 1
		switch {
		case r == '\n':
			rows++
			column = 0
			continue
		case r == '\t': // it never wraps
			column = max(column, min(column+tabStop-column%tabStop, width-1))
			continue
		case r >= utf8.RuneSelf:
			columns = beyondASCII
		}
		if column+columns > width {
			rows++
			column = 0
		}
		column += columns
	}
	return rows
}
