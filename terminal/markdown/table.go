package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"agentd/terminal/styled"
)

const (
	columnGap       = "  "
	narrowestColumn = 8
)

// A cell is the text at one place of a table.
type cell []styled.Span

// withTable draws the lines of a paragraph that has a table, and reports whether it has.
func withTable(source []string, width int) ([]string, bool) {
	rule := slices.IndexFunc(source, isRule)
	if rule < 1 || len(splitRow(source[rule-1])) != len(splitRow(source[rule])) {
		return nil, false
	}
	rows := [][]cell{cellsOf(source[rule-1], styled.Bold)}
	for _, line := range source[rule+1:] {
		rows = append(rows, cellsOf(line, styled.Plain))
	}
	before := Render(strings.Join(source[:rule-1], "\n"), width)
	if widths, fits := columnWidths(rows, width); fits {
		return paragraphs(before, grid(rows, widths)), true
	}
	return paragraphs(before, records(rows, width)), true
}

func isRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}

func splitRow(line string) []string {
	const escapedBar = "\x00"
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, escapedBar)
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), escapedBar, "|")
	}
	return parts
}

func cellsOf(line string, style styled.Style) []cell {
	var cells []cell
	for _, part := range splitRow(line) {
		d := document(part)
		if paragraph, ok := d.parse().FirstChild().(*ast.Paragraph); ok {
			cells = append(cells, d.inline(paragraph, style))
		} else { // such as "-" or "#"
			cells = append(cells, cell{style.Span(part)})
		}
	}
	return cells
}

// columnWidths narrows the widest columns until the table fits, and reports whether it can.
func columnWidths(rows [][]cell, width int) ([]int, bool) {
	var widths []int
	for _, row := range rows {
		for i, c := range row {
			if i == len(widths) {
				widths = append(widths, 2) // the least that is wrapped to
			}
			widths[i] = max(widths[i], min(styled.Width(styled.Line(c...)), width))
		}
	}
	total := len(columnGap) * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	for ; total > width; total-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= narrowestColumn {
			return nil, false
		}
		widths[widest]--
	}
	return widths, true
}

func grid(rows [][]cell, widths []int) []string {
	rule := make([]cell, len(widths))
	for i, width := range widths {
		rule[i] = cell{styled.Faint.Span(strings.Repeat("─", width))}
	}
	var lines []string
	for _, row := range slices.Insert(rows, 1, rule) {
		lines = append(lines, gridRow(row, widths)...)
	}
	return lines
}

func gridRow(row []cell, widths []int) []string {
	var lines []string
	left := 0
	for i, c := range row {
		for y, part := range styled.Wrap(widths[i], c...) {
			if y == len(lines) {
				lines = append(lines, "")
			}
			lines[y] += strings.Repeat(" ", max(left-styled.Width(lines[y]), 0)) + part
		}
		left += widths[i] + len(columnGap)
	}
	return lines
}

// records draws a table that is too wide as one paragraph for each row.
func records(rows [][]cell, width int) []string {
	heading := rows[0]
	var lines []string
	for _, row := range rows[1:] {
		var record []string
		for i, c := range row {
			if i < len(heading) {
				c = slices.Concat(heading[i], cell{styled.Plain.Span(": ")}, c)
			}
			record = append(record, styled.Wrap(width, c...)...)
		}
		lines = paragraphs(lines, record)
	}
	return lines
}

// EndsInTable reports whether the last lines of a block are a table, which more rows may widen.
func EndsInTable(block string) bool {
	var open fence
	inTable := false
	for line := range strings.Lines(strings.TrimSpace(block)) {
		open = open.after(line)
		line = strings.TrimSpace(line)
		inTable = open == "" && line != "" && (inTable || isRule(line))
	}
	return inTable
}
