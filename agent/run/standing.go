package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/internal/text"
	"agentd/workspace"
)

// surveyTime is how long git may take. In a huge repository its status takes seconds, and is then left out.
const surveyTime = 200 * time.Millisecond

// survey starts to look at a checkout. The function that it returns waits for that, and says where
// things stand, which saves the model the steps that every task would begin with.
func (r *Run) survey() (standing func() string) {
	found := make(chan workspace.Survey, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), surveyTime)
		defer cancel()
		found <- r.checkout().Survey(ctx, r.calls.Env.Home)
	}()
	return func() string { return describeSurvey(<-found, time.Now(), r.session.Redact) }
}

// describeSurvey returns under 2 KB. Anyone may have written a name or a commit's subject, so each stays on its line.
func describeSurvey(s workspace.Survey, now time.Time, redact func(string) string) string {
	var b strings.Builder
	list := func(label string, items []string, most int) {
		fmt.Fprintf(&b, "%s: %s\n", label, listWithin(items, most, redact))
	}
	fmt.Fprintf(&b, "\nAs data, where things stood at the start, on %s:\n", now.Format("Mon 2006-01-02"))
	list("Top level", namesAtTop(s), 700)
	if !s.InGit {
		b.WriteString("It is not in git.\n")
		return b.String()
	}
	list("Branch", strings.Fields(s.Branch), 120)
	if s.Unfinished != "" {
		fmt.Fprintf(&b, "A %s is under way.\n", s.Unfinished)
	}
	if s.Compared {
		var modified []string
		for _, m := range s.Modified {
			modified = append(modified, m.State+" "+m.Path)
		}
		list("Not committed", modified, 600)
	}
	if len(s.Commits) > 0 {
		list("Last commits", s.Commits, 320)
	}
	return b.String()
}

// namesAtTop puts hidden files last, as the first to be left out.
func namesAtTop(s workspace.Survey) []string {
	var shown, hidden []string
	for _, entry := range s.Top {
		name := entry.Name
		if entry.Kind == "folder" {
			name += "/"
		}
		if strings.HasPrefix(name, ".") {
			hidden = append(hidden, name)
		} else {
			shown = append(shown, name)
		}
	}
	return slices.Concat(shown, hidden)
}

// listWithin joins as many items as fit in so many bytes, and counts the rest.
func listWithin(items []string, most int, redact func(string) string) string {
	const longest = 100
	if len(items) == 0 {
		return "none"
	}
	var listed []string
	for i, item := range items {
		// First, so that no part of a secret is left where the cut goes through it.
		item = text.Brief(text.Visible(strings.ToValidUTF8(redact(item), "?")), longest)
		if most -= len(item) + len(", "); most < 0 {
			listed = append(listed, fmt.Sprintf("and %d more", len(items)-i))
			break
		}
		listed = append(listed, item)
	}
	return strings.Join(listed, ", ")
}
