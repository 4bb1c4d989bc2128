package original

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"agentd/internal/text"
)

var (
	// declaration finds the name of a function, a class or a test.
	declaration = text.Pattern("(?m)^\\s*(?:(?:pub |async |public |static )*(?:def|func|fn|fun|void|class) (\\w+)|(?:it|test|describe|t\\.Run)[( ]\\s*['\"`](.+?)['\"`])")

	// besideDeclaration is what else may stand in the margin of new tests.
	besideDeclaration = text.Pattern(`^(\s*([})\]]|end\b|#|//|@(Test|pytest\.mark\.(parametrize|asyncio)\b)|import [\w."/]+;?$|from [\w.]+ import [\w, ]+$))`)

	// selection finds the value of a flag that chooses tests by name.
	selection = text.Pattern(`\s(?:-k|-run|-t|-g|--grep|--filter|--test-name-pattern)[ =]['"^]*([\w ]*\w)`)
)

// onlyAddsTests reports whether a change plainly leaves every old test as it was. If in doubt, they are run.
func onlyAddsTests(before, after string) bool {
	oldLines := text.Lines(before)
	for _, block := range text.Blocks(before, after) {
		added := strings.Join(block.Lines, "")
		if strings.TrimSpace(added+strings.Join(oldLines[block.Start:block.End], "")) == "" {
			continue
		}
		// A name that the old tests use would mean something else to them.
		redefines := slices.ContainsFunc(append(declaredIn(added), importedIn(added)...), func(name string) bool { return hasWord(before, name) })
		if block.Start != block.End || redefines || skipping().MatchString(added) || !isWholeTests(block.Lines, oldLines[block.End:]) {
			return false
		}
	}
	return true
}

// isWholeTests reports whether some lines are declarations, which take in none of the lines that follow.
func isWholeTests(lines, following []string) bool {
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	lines = slices.DeleteFunc(slices.Clone(lines), isBlank)
	margin := indentOf(lines[0])
	for _, line := range lines {
		line = strings.TrimRight(line, "\n")
		if indentOf(line) <= margin && !declaration().MatchString(line) && !besideDeclaration().MatchString(line) {
			return false
		}
	}
	next := slices.IndexFunc(following, func(line string) bool { return !isBlank(line) })
	return next < 0 || indentOf(following[next]) <= margin
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func declaredIn(content string) (names []string) {
	for _, match := range declaration().FindAllStringSubmatch(content, -1) {
		names = append(names, match[1]+match[2])
	}
	return names
}

var pythonImport = text.Pattern(`(?m)^(?:from [\w.]+ )?import (.+)`)

func importedIn(content string) (names []string) {
	for _, match := range pythonImport().FindAllStringSubmatch(content, -1) {
		names = append(names, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
	}
	return names
}

// dropsTest reports whether the file no longer declares all that it did.
func (v version) dropsTest() bool {
	newNames := declaredIn(v.after)
	return slices.ContainsFunc(declaredIn(v.before), func(name string) bool { return !slices.Contains(newNames, name) })
}

// addsTestNamedIn reports whether a command asks for a test that the file did not have. With
// the old file it would fail for that alone.
func (v version) addsTestNamedIn(command string) bool {
	oldNames := declaredIn(v.before)
	isNew := func(part string) bool {
		hasIt := func(name string) bool { return strings.Contains(name, part) }
		return slices.ContainsFunc(declaredIn(v.after), hasIt) && !slices.ContainsFunc(oldNames, hasIt)
	}
	for _, match := range selection().FindAllStringSubmatch(command, -1) {
		if isNew(match[1]) {
			return true
		}
	}
	return slices.ContainsFunc(declaredIn(v.after), func(name string) bool { return isNew(name) && hasWord(command, name) })
}

// namesFile reports whether a command names a file, if only as a module of Python.
func namesFile(command, name string) bool {
	isModule := path.Ext(name) == ".py" && strings.HasPrefix(stemOf(name), "test_")
	return hasWord(command, path.Base(name)) || isModule && hasWord(command, stemOf(name))
}

func hasWord(command, word string) bool {
	found, _ := regexp.MatchString(`(^|\W)`+regexp.QuoteMeta(word)+`(\W|$)`, command)
	return found
}
