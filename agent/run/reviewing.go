package run

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
)

// reviewing is the mode of /review. The session gives such a run a fresh context.
type reviewing struct {
	chat
	Review
}

func (v *reviewing) open(_ *Run, start *event.Start, _ bool) ([]session.Record, error) {
	start.Kind = event.Reviewing
	return []session.Record{notice("Under review are %s.", v.Subject)}, nil
}

func (v *reviewing) close(r *Run, result *event.Result) []event.Event {
	const most = 200
	if result.Stop != event.Completed {
		return nil
	}
	found := event.Findings{Findings: []event.Finding{}}
	tree := r.checkout().Files
	for _, finding := range findingsIn(result.Text) {
		content, err := tree.Peek(finding.Path)
		if err != nil || v.Elsewhere || len(found.Findings) == most {
			continue
		}
		finding.Path = tree.Name(finding.Path)
		finding.Line = max(min(finding.Line, len(slices.Collect(text.FileLines(content)))), 1)
		found.Findings = append(found.Findings, finding)
	}
	return []event.Event{found}
}

// findingPattern matches the line that the model is asked to begin a finding with, in the Markdown
// that models dress it in: a bullet or a number, perhaps a severity, the place, and the words.
var findingPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		bullet   = `^\s*(?:[-*+•]|\d+[.)]|#+)?\s*`
		level    = `[*_]*[\[(]?(high|medium|low)`
		before   = `(?:` + level + `[\])]?[*_]*[\s:]+[—–-]?[*_\s]*)?`
		place    = "\\**`?([^`*:]+?):(\\d+)(?:[-–:]\\d+)?[`*_]*"
		gap      = `[\s:,—–-]*`
		after    = `(?:` + level + `[*_]*(?:[\])][*_]*:?|\s*[:—–]|\s-)[*_]*)?` // so "High scores are lost" has no severity
		sentence = `(.*)$`
	)
	return regexp.MustCompile(`(?i)` + bullet + before + place + gap + after + sentence)
})

// findingsIn returns the findings of an answer. The indented lines under one belong to it.
func findingsIn(answer string) []event.Finding {
	var all []event.Finding
	isOpen := false
	for line := range strings.Lines(answer) {
		line = strings.TrimRight(line, " \r\n")
		match := findingPattern().FindStringSubmatch(line)
		isIndented := strings.HasPrefix(line, "  ")
		switch {
		case isOpen && (isIndented || all[len(all)-1].Text == ""):
			last := &all[len(all)-1]
			last.Text = text.Head(text.Join("\n", last.Text, strings.TrimSpace(line)), 2000)
		case match != nil:
			number, _ := strconv.Atoi(match[3])
			all = append(all, event.Finding{Path: strings.TrimSpace(match[2]), Line: number, Severity: strings.ToLower(match[1] + match[4]), Text: strings.TrimSpace(match[5])})
			isOpen = true
		case line != "":
			isOpen = false
		}
	}
	return all
}
