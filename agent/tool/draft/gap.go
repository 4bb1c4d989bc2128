package draft

import (
	"slices"
	"strings"

	"agentd/internal/text"
)

// leastGap is how many lines must be gone before a comment of any wording is taken to stand for them.
const leastGap = 8

// Gap is like [Placeholder] for a text that replaces a whole file, in which the model has not quoted
// what goes. No list has all the wordings, so it goes by place: it returns a new comment that is
// left where many lines were, if that ends the file or speaks of what stays.
func Gap(name, before, after string) (line string, lost int) {
	had := substance(before, nil)
	hadLines := strings.Split(had, "\n")
	for _, edit := range text.LineEdits(had, substance(after, nil)) {
		removed := text.Lines(had[edit.Start:edit.End])
		added := strings.Split(strings.TrimSuffix(edit.New, "\n"), "\n")
		code := slices.DeleteFunc(removed, func(line string) bool { return isComment(name, line) })
		if len(code)-len(added) < leastGap {
			continue
		}
		for i, line := range added {
			endsFile := edit.End == len(had) && i == len(added)-1
			isAlone := i == len(added)-1 || !isComment(name, added[i+1])
			if isComment(name, line) && !slices.Contains(hadLines, line) && (endsFile || isAlone && speaksOfStaying(line)) {
				return line, len(code)
			}
		}
	}
	return "", 0
}

// isComment judges a trimmed line. In Markdown, # starts a heading.
func isComment(name, line string) bool {
	marks := []string{"<!--"}
	if !isMarkdown(name) {
		marks = append(marks, "//", "/*", "{/*", "# ", "-- ")
	}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

func speaksOfStaying(comment string) bool {
	const mostWords = 12 // a longer one explains something
	words := " " + wordsOf(strings.ToLower(comment)) + " "
	return strings.Count(words, " ") <= mostWords && text.Mentions(words, " unchanged ", " untouched ", " unmodified ", " no changes ", " as they are ", " as before ", " rest of ", " snip ", " omitted ", " elided ")
}
