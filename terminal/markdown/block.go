package markdown

import "strings"

// CutBlock returns the start of a text that nothing after it can change, and the rest. That is
// up to a line at the left edge which follows a blank one, outside code. If there is no such
// line yet, the block is all of the text.
func CutBlock(document string) (block, rest string) {
	var open fence
	end := 0
	hasText, afterBlank := false, false
	for line := range strings.Lines(document) {
		isBlank := strings.TrimSpace(line) == ""
		if open == "" && hasText && afterBlank && !isBlank && line[0] != ' ' && line[0] != '\t' {
			break
		}
		open = open.after(line)
		hasText = hasText || !isBlank
		afterBlank = isBlank
		end += len(line)
	}
	return document[:end], document[end:]
}

// A fence is the marks that have opened a block of code, or "" outside one.
type fence string

func (open fence) after(line string) fence {
	line = strings.TrimSpace(line)
	if open != "" {
		if strings.HasPrefix(line, string(open)) && strings.Trim(line, string(open[:1])) == "" {
			return ""
		}
		return open
	}
	line = strings.TrimLeft(line, listMarks)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") { // it is a code span
		return ""
	}
	return fence(line[:len(line)-len(info)])
}

const listMarks = " \t-+*.)0123456789"

// isSlowToParse reports whether a block nests so deeply, or has so many marks, that goldmark
// could take seconds over it.
func isSlowToParse(block string) bool {
	const mostNesting, mostMarks = 24, 3000
	var open fence
	marks := 0
	for line := range strings.Lines(block) {
		inCode := open != ""
		open = open.after(line)
		if inCode {
			continue
		}
		opening := line[:len(line)-len(strings.TrimLeft(line, listMarks+">"))]
		if len(strings.Fields(opening))+strings.Count(opening, ">") > mostNesting {
			return true
		}
		for _, mark := range []string{"*", "_", "[", "`", "<"} {
			marks += strings.Count(line, mark)
		}
	}
	return marks > mostMarks
}
