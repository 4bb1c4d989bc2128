package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// importPattern matches a line of imports in the usual languages, or one of Go's within brackets.
var importPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:(?:import|use|using|#include)\s|from \S+ import\s|(?:\S+ )?"[^" ]+"\s*$)`)
})

// sortedImports returns the block in which after has the first imports of before in another order, if it has.
func sortedImports(before, after []string) (Block, bool) {
	start, end := importsIn(before)
	newStart, newEnd := importsIn(after)
	block := Block{Start: start, End: end, Lines: after[newStart:newEnd]}
	for block.Start < block.End && len(block.Lines) > 0 && before[block.Start] == block.Lines[0] {
		block.Start++
		block.Lines = block.Lines[1:]
	}
	for block.Start < block.End && len(block.Lines) > 0 && before[block.End-1] == block.Lines[len(block.Lines)-1] {
		block.End--
		block.Lines = block.Lines[:len(block.Lines)-1]
	}
	old := before[block.Start:block.End]
	reordered := !SameButLayout(strings.Join(old, ""), strings.Join(block.Lines, ""))
	return block, reordered && slices.Equal(inOrder(old), inOrder(block.Lines))
}

// importsIn returns the first run of lines of imports, with the blank ones among them.
func importsIn(lines []string) (start, end int) {
	const deepest = 100 // into a file that its imports start
	start = slices.IndexFunc(lines[:min(len(lines), deepest)], importPattern().MatchString)
	if start < 0 {
		return 0, 0
	}
	for i := start; i < len(lines); i++ {
		if importPattern().MatchString(lines[i]) {
			end = i + 1
		} else if !isBlankLine(lines[i]) {
			break
		}
	}
	return start, end
}

// inOrder returns the gists of some imports, with the lines sorted and the names within each too.
func inOrder(imports []string) []string {
	var sorted []string
	for _, line := range imports {
		if tokens := Lines(gistOf(line).tokens); len(tokens) > 0 {
			slices.Sort(tokens)
			sorted = append(sorted, strings.Join(tokens, ""))
		}
	}
	slices.Sort(sorted)
	return sorted
}
