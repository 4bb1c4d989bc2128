package notebook

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"agentd/internal/text"
)

const (
	heading      = "[A notebook. Edit its cells as they are shown. A line [cell: code] or [cell: markdown] starts a new one]"
	outputMark   = "[output]"
	outputPrefix = ">"

	maxOutput = 1500 // bytes for each cell
)

type output struct {
	Text      multiline                  `json:"text"`
	Data      map[string]json.RawMessage `json:"data"`
	Error     string                     `json:"ename"`
	Value     string                     `json:"evalue"`
	Traceback []string                   `json:"traceback"`
}

// Show returns the cells as text, each with the start and the end of its output.
func (n *Notebook) Show() string { return n.show(true) }

func (n *Notebook) show(withOutput bool) string {
	var b strings.Builder
	b.WriteString(heading + "\n")
	for i, c := range n.cells {
		fmt.Fprintf(&b, "[cell %d: %s]\n%s\n", i+1, c.Kind, c.shownSource())
		if !withOutput || len(c.Outputs) == 0 {
			continue
		}
		b.WriteString(outputMark + "\n")
		for _, line := range text.Lines(c.shownOutput()) {
			fmt.Fprintf(&b, "%s %s\n", outputPrefix, strings.TrimRight(line, "\r\n"))
		}
	}
	return b.String()
}

// inlineData matches the bytes of a picture that has been pasted into a cell.
var inlineData = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`base64,[A-Za-z0-9+/]{200,}=*`) })

func markFor(data string) string {
	return fmt.Sprintf("base64,[data %.4x]", sha256.Sum256([]byte(data)))
}

func (c cell) shownSource() string {
	return inlineData().ReplaceAllStringFunc(text.LF(string(c.Source)), markFor)
}

func (c cell) shownOutput() string {
	var parts []string
	for _, o := range c.Outputs {
		parts = append(parts, strings.TrimSuffix(ansi.Strip(o.words()), "\n"))
	}
	whole := inlineData().ReplaceAllStringFunc(strings.Join(parts, "\n"), markFor)
	return text.Ends(whole, maxOutput, "[Cut. The file has all of this output]")
}

// words returns an output's plain text, and names the other forms that it has.
func (o output) words() string {
	if o.Error != "" {
		return text.Join("\n", o.Error+": "+o.Value, strings.Join(o.Traceback, "\n"))
	}
	plain := o.Text
	var others []string
	for _, kind := range slices.Sorted(maps.Keys(o.Data)) {
		if kind != "text/plain" || json.Unmarshal(o.Data[kind], &plain) != nil {
			others = append(others, "["+kind+"]")
		}
	}
	return text.Join("\n", string(plain), strings.Join(others, " "))
}
