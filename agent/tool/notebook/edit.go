package notebook

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// Edit returns the file after a change to its text. The change is tried on the cells alone, since a
// traceback repeats their lines; where that finds nothing, on them with their outputs; and at last
// on the JSON, for what is in no cell.
func (n *Notebook) Edit(change func(string) (string, error)) (string, error) {
	var missed error
	for _, shown := range []string{n.show(false), n.show(true)} {
		edited, err := change(shown)
		switch {
		case fault.KindOf(err) == fault.NoMatch:
			missed = err
		case err != nil:
			return "", err
		case edited == shown:
			return n.content, nil
		default:
			return n.withChanged(edited)
		}
	}
	edited, err := change(n.content)
	if fault.KindOf(err) == fault.NoMatch {
		return "", missed
	}
	if err != nil {
		return "", err
	}
	return checked(edited)
}

func (n *Notebook) withChanged(shown string) (string, error) {
	content, err := n.with(shown)
	if err == nil && content == n.content {
		return "", fault.New(fault.InvalidArgs, "that would change no cell. An output changes only when its cell is run")
	}
	return content, err
}

// with returns the file with the cells of a text in the form of Show, or else with that text as its JSON.
func (n *Notebook) with(shown string) (string, error) {
	if strings.HasPrefix(strings.TrimSpace(shown), "{") {
		return checked(shown)
	}
	if !n.readsBack() {
		return "", fault.New(fault.InvalidArgs, "a cell has a line like those that part the cells here, so nothing was changed. Change this notebook with a command")
	}
	drafts, err := parseShown(shown)
	if err != nil {
		return "", err
	}
	return n.encode(drafts), nil
}

func checked(content string) (string, error) {
	if _, err := Parse(content); err != nil {
		return "", fault.New(fault.InvalidArgs, "that would not be a valid notebook (%v), so nothing was changed. Edit its cells as read_file shows them", err)
	}
	return content, nil
}

// readsBack reports whether the text of the cells stands for them and no others.
func (n *Notebook) readsBack() bool {
	for _, c := range n.cells {
		for line := range strings.SplitSeq(c.shownSource(), "\n") {
			if line == outputMark || cellMark().MatchString(line) {
				return false
			}
		}
	}
	return true
}

// A draft is a cell as the model has written it.
type draft struct {
	number int // from 1, or 0 if it gave none
	kind   string
	lines  []string
}

func (d draft) source() string { return strings.Join(d.lines, "\n") }

var cellMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[cell ?(\d*): (code|markdown|raw)\]$`) })

func parseShown(shown string) ([]draft, error) {
	var drafts []draft
	inSource := false
	for line := range strings.SplitSeq(strings.TrimSuffix(text.LF(shown), "\n"), "\n") {
		mark := cellMark().FindStringSubmatch(line)
		switch {
		case mark != nil:
			number, _ := strconv.Atoi(mark[1])
			drafts = append(drafts, draft{number: number, kind: mark[2]})
			inSource = true
		case line == outputMark:
			inSource = false
		case inSource:
			last := &drafts[len(drafts)-1]
			last.lines = append(last.lines, line)
		case line != "" && line != heading && !strings.HasPrefix(line, outputPrefix):
			return nil, fault.New(fault.InvalidArgs, "%q would be in no cell of the notebook. Start each cell with a line [cell: code] or [cell: markdown]", text.Brief(line, 80))
		}
	}
	return drafts, nil
}
