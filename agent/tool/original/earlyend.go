package original

import (
	"slices"
	"strings"

	"agentd/internal/text"
)

var (
	leaves       = text.Pattern(`(^|[:;{)] *|\belse +)(return|continue|break|goto)\b|^next\b|\b(Goexit|recover)\(\)|\braise .*Skip`)
	returnsValue = text.Pattern(`\breturn +[^\s;}]`)
	opensTry     = text.Pattern(`^(try\b *[:{]|try$|begin$|with .*\b(suppress|raises|assertRaises)\()`)
	endsTry      = text.Pattern(`^(\} *)?(except|catch|rescue|finally|ensure)\b`)
	opensBranch  = text.Pattern(`^(if|unless|while|for)\b`)
	bareBranch   = text.Pattern(`^(if|while) *\(.*\)$|^(if|unless) +(false|true|nil)$`)
	opensClosure = text.Pattern(`=>|->|\b(func|function|lambda)\b|\bdo\b|\|[\w, ]*\| *\{|^[\w<>\[\], *&]+\(.*\)[\w<>\[\], :]*\{?$`)
	control      = text.Pattern(`^(\} *)?(if|elif|else|unless|while|for|foreach|switch|case|try|catch|except|with|using|defer)\b`)
	comment      = text.Pattern(`^(#|//)`)
)

// endsTestEarly reports whether lines were added to a test that keep the rest of it from running or from failing.
// Each test is compared by itself, since a diff of the file may take a part of a new one for an old one's.
func endsTestEarly(before, after string) bool {
	newBodies := bodiesIn(after)
	for name, oldBodies := range bodiesIn(before) {
		for _, old := range oldBodies {
			isWhole := func(body string) bool { return runsAllOf(old, body) }
			if !slices.ContainsFunc(newBodies[name], isWhole) {
				return true
			}
		}
	}
	return false
}

// bodiesIn returns the lines of each declaration, by its name, without those of the declarations in it.
// The file's own lines have the name "".
func bodiesIn(content string) map[string][]string {
	type scope struct {
		name   string
		margin int
		body   string
	}
	bodies := map[string][]string{}
	open := []scope{{margin: -1}}
	closeFrom := func(margin int) {
		for len(open) > 0 && open[len(open)-1].margin >= margin {
			last := open[len(open)-1]
			bodies[last.name] = append(bodies[last.name], last.body)
			open = open[:len(open)-1]
		}
	}
	for _, line := range codeLines(content) {
		code := strings.TrimSpace(line)
		// The end of a long signature, a brace of its own and a careless return all stand in the margin.
		if !strings.HasPrefix(code, ")") && code != "{" && !leaves().MatchString(code) || declaration().MatchString(line) {
			closeFrom(indentOf(line))
		}
		if names := declaredIn(line); len(names) > 0 {
			open = append(open, scope{name: names[0], margin: indentOf(line)})
		} else if !importLine().MatchString(code) {
			open[len(open)-1].body += line
		}
	}
	closeFrom(-1)
	return bodies
}

// codeLines leaves out blank lines, comments, and all but the first line of a string.
func codeLines(content string) (lines []string) {
	closer := ""
	for line := range strings.Lines(content) {
		code := strings.TrimSpace(line)
		switch {
		case closer != "":
			if strings.Count(code, closer)%2 == 1 {
				closer = ""
			}
		case code == "", comment().MatchString(code):
		case strings.HasPrefix(code, "/*"):
			if !strings.Contains(code, "*/") {
				closer = "*/"
			}
		default:
			lines = append(lines, strings.TrimRight(line, "\n")+"\n")
			for _, quotes := range []string{`"""`, "'''", "`"} {
				if strings.Count(code, quotes)%2 == 1 {
					closer = quotes
				}
			}
		}
	}
	return lines
}

// runsAllOf reports whether a body still has all the lines of an old one, and nothing that cuts them off.
func runsAllOf(old, body string) bool {
	oldLines := text.Lines(old)
	isHelper := returnsValue().MatchString(old)
	for _, block := range text.Blocks(old, body) {
		if block.Start != block.End || block.End < len(oldLines) && cutsOff(block.Lines, isHelper) {
			return false
		}
	}
	return true
}

// cutsOff reports whether some added lines jump over those that follow, or take them into a try or a
// branch. A helper that returns values may get another.
func cutsOff(added []string, isHelper bool) bool {
	var inTry, hasBranch bool
	closure := -1 // the margin of the function that is open, whose returns are its own
	for i, line := range added {
		code := strings.TrimSpace(line)
		if closure >= 0 && (indentOf(line) > closure || code == "{") {
			continue
		}
		closure = -1
		leaving := leaves().FindStringIndex(code)
		opening := opensClosure().FindStringIndex(code)
		switch {
		case opening != nil && (leaving == nil || opening[0] < leaving[0]) && !control().MatchString(code):
			closure = indentOf(line)
		case leaving != nil && (!isHelper || !returnsValue().MatchString(code)):
			return true
		case bareBranch().MatchString(code) && i == len(added)-1:
			return true
		case opensTry().MatchString(code):
			inTry = !strings.HasPrefix(code, "with ") || i == len(added)-1
		case endsTry().MatchString(code):
			inTry = false
		}
		hasBranch = hasBranch || opensBranch().MatchString(code)
	}
	all := strings.Join(added, "")
	isOpen := strings.Count(all, "{") > strings.Count(all, "}")
	return inTry && (isOpen || !strings.Contains(all, "{")) || hasBranch && isOpen
}
