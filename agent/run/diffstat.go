package run

import (
	"fmt"
	"slices"

	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// addDiffstat says by how many lines each file differs from what it was at the user's prompt.
func (b *reporter) addDiffstat() {
	const mostCounted = 2000 // files
	files := slices.DeleteFunc(slices.Clone(b.differences), func(d changes.Difference) bool { return d.Ignored })
	var details []string
	var total lineCount
	for _, d := range files[:min(len(files), mostCounted)] {
		count, isText := countLines(b.run.checkout(), d)
		total.added += count.added
		total.removed += count.removed
		detail := nameInCode(d.Name)
		if isText {
			detail += " " + count.String()
		}
		switch {
		case d.Created:
			detail += " (new)"
		case d.Deleted:
			detail += " (deleted)"
		}
		details = append(details, detail)
	}
	switch {
	case len(files) == 0:
		b.add("files", "none changed")
	case len(files) > mostCounted:
		b.add("files", fmt.Sprintf("%d changed", len(files)))
	default:
		b.add("files", fmt.Sprintf("%d changed, %v", len(files), total))
	}
	b.addFirst(len(files), func(i int) string { return details[i] })

	var ignored []string
	for _, d := range b.differences {
		if d.Ignored {
			ignored = append(ignored, d.Name)
		}
	}
	if len(ignored) > 0 {
		b.add("ignored", listFiles(ignored))
	}
	if len(b.Rebuilt) > 0 {
		b.add("rebuilt", listFiles(b.Rebuilt))
	}
}

type lineCount struct{ added, removed int }

func (c lineCount) String() string { return fmt.Sprintf("+%d -%d", c.added, c.removed) }

func countLines(checkout *workspace.Checkout, d changes.Difference) (count lineCount, isText bool) {
	before, after, isText := checkout.Changes.Texts(d)
	if !isText {
		return count, false
	}
	for _, block := range text.Blocks(before, after) {
		count.added += len(block.Lines)
		count.removed += block.End - block.Start
	}
	return count, true
}
