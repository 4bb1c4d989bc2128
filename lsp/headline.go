package lsp

import (
	"strings"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// headline returns a question on one line. Editors cut that at the edge of the screen, so
// a warning comes first, and then a command that is too long for its title.
func headline(q *present.Question) string {
	if q.Kind != event.ApprovalQuestion {
		return q.Title
	}
	line := q.Title
	if q.Details != "" && !q.Diff {
		line = "`" + commandOnOneLine(q.Details) + "` · " + line
	} else if q.Command != "" {
		line = strings.Replace(line, "`"+q.Command+"`", "`"+commandOnOneLine(q.Command)+"`", 1)
	}
	if q.Destructive {
		return "Destructive! " + line
	}
	return line
}

// headlineFrom puts the name of the question's run first, unless that is "".
func headlineFrom(name string, q *present.Question) string {
	return text.Join(": ", name, headline(q))
}

// commandOnOneLine marks a command's line breaks, and cuts a long one in the middle.
func commandOnOneLine(command string) string {
	const eachEnd, gap = 22, " … "
	marked := strings.ReplaceAll(text.Visible(strings.TrimSpace(command)), "\n", " ⏎ ")
	letters := []rune(strings.Join(strings.Fields(marked), " "))
	if len(letters) <= 2*eachEnd+len(gap) {
		return string(letters)
	}
	return string(letters[:eachEnd]) + gap + string(letters[len(letters)-eachEnd:])
}
