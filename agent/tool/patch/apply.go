package patch

import (
	"fmt"
	"slices"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// Apply returns content with some hunks made in it, or an error unless each has just one place.
// restore is given each line of a hunk, and returns what it stands for.
func Apply(content string, hunks []Hunk, restore func(string) (string, error)) (string, error) {
	hunks, err := restored(hunks, restore)
	if err != nil {
		return "", err
	}
	if content == "" && !slices.ContainsFunc(hunks, Hunk.hasOld) {
		var lines []string
		for _, h := range hunks {
			lines = append(lines, h.without('-')...)
		}
		return joinLines(lines), nil
	}

	// A patch cannot say how a file ends, so the last line has an ending only while it is worked on.
	newline := endingOf(content)
	unended := !strings.HasSuffix(text.LF(content), "\n")
	if unended {
		content += newline
	}
	lines := slices.Collect(text.FileLines(content))
	placed, err := place(lines, hunks)
	if err != nil {
		return "", err
	}
	grown := 0
	for _, p := range placed {
		start := p.start + grown
		end := start + len(p.without('+'))
		made, err := p.rewrite(lines[start:end], newline)
		if err != nil {
			return "", err
		}
		grown += len(made) - (end - start)
		lines = slices.Replace(lines, start, end, made...)
	}
	content = strings.Join(lines, "")
	if unended {
		content = strings.TrimSuffix(content, newline)
	}
	return content, nil
}

func restored(hunks []Hunk, restore func(string) (string, error)) ([]Hunk, error) {
	hunks = slices.Clone(hunks)
	for i, h := range hunks {
		hunks[i].lines = nil
		for _, line := range h.lines {
			meant, err := restore(line[1:])
			if err != nil {
				return nil, err
			}
			for part := range strings.SplitSeq(text.LF(meant), "\n") {
				hunks[i].lines = append(hunks[i].lines, line[:1]+part)
			}
		}
	}
	return hunks, nil
}

// endingOf returns the ending of the first line.
func endingOf(content string) string {
	first := content[:strings.IndexByte(content, '\n')+1]
	switch {
	case strings.HasSuffix(first, "\r\n"):
		return "\r\n"
	case first == "" && strings.Contains(content, "\r"):
		return "\r"
	}
	return "\n"
}

func (h Hunk) hasOld() bool { return len(h.without('+')) > 0 }

// rewrite returns the lines that take the place of those that the hunk was found at. text.Replace keeps
// the file's own endings, indentation and characters. The newline in front holds it to whole lines.
func (h Hunk) rewrite(found []string, newline string) ([]string, error) {
	made, _, err := text.Replace(newline+strings.Join(found, ""), "\n"+joinLines(h.without('+')), "\n"+joinLines(h.without('-')), false)
	if err != nil {
		return nil, fault.New(fault.NoMatch, "a hunk is indented unlike these lines of the file. Copy them exactly:\n%s", strings.Join(found, ""))
	}
	return slices.Collect(text.FileLines(made))[1:], nil
}

// A placement is a hunk with the index of the line at which it starts.
type placement struct {
	Hunk
	start int
}

// next returns the first line at which the hunk that follows can start. The two may share context.
func (p placement) next() int {
	if !p.changes() {
		return p.start + 1
	}
	return p.start + p.changedUpTo()
}

// place finds where each hunk goes, and returns them in the order of the file.
//
// A hunk that fits in several places is settled by its order among the others, as when two that
// are alike change two places that are alike. That is so if putting each as early as it can go gives
// the same as putting each as late. The first place that fits would be a guess, and often the wrong function.
func place(lines []string, hunks []Hunk) ([]placement, error) {
	file := newFile(lines)
	starts := make([][]int, len(hunks))
	for i, h := range hunks {
		if starts[i] = file.find(h); len(starts[i]) == 0 {
			return nil, errNoMatch(i, h, lines)
		}
	}
	early := earliest(hunks, starts)
	if early == nil {
		return inAnyOrder(hunks, starts)
	}
	limit := len(lines)
	for i, p := range slices.Backward(early) {
		fitsLater := func(start int) bool { return start > p.start && placement{p.Hunk, start}.next() <= limit }
		if slices.ContainsFunc(starts[i], fitsLater) && p.changes() {
			return nil, errAmbiguous(i, starts[i])
		}
		limit = p.start
	}
	return early, nil
}

// earliest puts each hunk at its first place after the one before, or returns nil if one has none.
func earliest(hunks []Hunk, starts [][]int) []placement {
	var placed []placement
	from := 0
	for i, h := range hunks {
		at, _ := slices.BinarySearch(starts[i], from)
		if at == len(starts[i]) {
			return nil
		}
		placed = append(placed, placement{h, starts[i][at]})
		from = placed[i].next()
	}
	return placed
}

// inAnyOrder is for hunks that are not in the order of the file. Each must then be unique by itself.
func inAnyOrder(hunks []Hunk, starts [][]int) ([]placement, error) {
	var placed []placement
	for i, h := range hunks {
		if len(starts[i]) > 1 {
			return nil, errAmbiguous(i, starts[i])
		}
		placed = append(placed, placement{h, starts[i][0]})
	}
	slices.SortStableFunc(placed, func(a, b placement) int { return a.start - b.start })
	for i := 1; i < len(placed); i++ {
		if placed[i].start < placed[i-1].next() {
			return nil, fault.New(fault.InvalidArgs, "two hunks overlap at line %d. Make them one", placed[i].start+1)
		}
	}
	return placed, nil
}

func errNoMatch(index int, h Hunk, lines []string) error {
	if !h.hasOld() {
		return fault.New(fault.NoMatch, "the line after @@ of hunk %d is not in the file. Give the hunk lines of context", index+1)
	}
	// Where the lines are missing, text.Replace tells which come nearest.
	_, _, err := text.Replace(strings.Join(lines, ""), joinLines(h.without('+')), "", false)
	return fault.New(fault.NoMatch, "hunk %d is not in the file. %v", index+1, err)
}

func errAmbiguous(hunk int, starts []int) error {
	var numbers []string
	for _, start := range starts {
		numbers = append(numbers, fmt.Sprint(start+1))
	}
	return fault.New(fault.Ambiguous, "hunk %d fits at lines %s. Give it more lines of context, or the first line of its function after @@",
		hunk+1, text.Brief(strings.Join(numbers, ", "), 200))
}
