package text

import "strings"

// A Block is lines that take the place of those from Start to End, counted from 0.
type Block struct {
	Start, End int
	Lines      []string
}

// Growth returns how many lines the block adds.
func (b Block) Growth() int { return len(b.Lines) - (b.End - b.Start) }

// Blocks is like [LineEdits], and counts in lines.
func Blocks(before, after string) []Block {
	var blocks []Block
	line := 0
	offset := 0
	for _, e := range LineEdits(before, after) {
		start := line + strings.Count(before[offset:e.Start], "\n")
		line = start + len(Lines(before[e.Start:e.End]))
		offset = e.End
		blocks = append(blocks, Block{Start: start, End: line, Lines: Lines(e.New)})
	}
	return blocks
}

// ApplyBlocks returns a text with some blocks, which are in order, put in.
func ApplyBlocks(before string, blocks []Block) string {
	lines := Lines(before)
	var after []string
	done := 0
	for _, block := range blocks {
		after = append(after, lines[done:block.Start]...)
		after = append(after, block.Lines...)
		done = block.End
	}
	return strings.Join(append(after, lines[done:]...), "")
}

// Overlaps reports whether a block replaces any of the lines from start to end, or lies between two
// of them. Where those are no lines, it must have lines on both sides.
func (b Block) Overlaps(start, end int) bool { return b.Start < end && start < b.End }
