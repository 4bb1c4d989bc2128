package draft

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"agentd/internal/text"
)

// ErrNumbered means that a text has read_file's line numbers in a way that cannot be mended.
var ErrNumbered = errors.New("the text has read_file's line numbers, such as 12|, which are not part of the file")

// sourceExtensions are of files whose every line never starts with a number and a bar, as a table's may.
const sourceExtensions = ".c .cc .cjs .cpp .cs .css .dart .ex .go .h .hpp .html .ipynb .java .js .json .jsx .kt .lua .mjs .php .pl .py .r .rb .rs " +
	".scala .scss .sh .sql .svelte .swift .tf .toml .ts .tsx .vue .xml .yaml .yml .zig"

// A numbered is a text taken as read_file shows one.
type numbered struct {
	bare     string // without the numbers
	first    int    // the first number
	count    int    // of the lines that have one
	complete bool   // every line that is not blank has one
	copied   int    // the lines that are the file's without their number, and not with it
	native   bool   // the file has such lines of its own, beside the copied ones
}

func numberedIn(written, file string) numbered {
	if !strings.Contains(written, "|") {
		return numbered{bare: written}
	}
	inFile := map[string]bool{}
	native := false
	for _, line := range text.Lines(file) {
		inFile[strings.TrimSpace(line)] = true
		_, _, isNumbered := cutNumber(line)
		native = native || isNumbered
	}
	n := numbered{complete: true}
	var bare strings.Builder
	for _, line := range text.Lines(written) {
		number, rest, ok := cutNumber(line)
		bare.WriteString(rest)
		if !ok {
			n.complete = n.complete && strings.TrimSpace(line) == ""
			continue
		}
		if n.count == 0 {
			n.first = number
		}
		n.count++
		if own := strings.TrimSpace(rest); own != "" && inFile[own] && !inFile[strings.TrimSpace(line)] {
			n.copied++
		}
	}
	n.bare = bare.String()
	n.complete = n.complete && n.count > 0
	n.native = native && n.copied == 0
	return n
}

// cutNumber takes "12|" from the start of a line.
func cutNumber(line string) (number int, rest string, ok bool) {
	digits, rest, found := strings.Cut(line, "|")
	if !found || digits == "" || digits[0] < '1' || digits[0] > '9' {
		return 0, line, false
	}
	number, err := strconv.Atoi(digits)
	if err != nil {
		return 0, line, false
	}
	return number, rest, true
}

func isSource(name string) bool {
	return slices.Contains(strings.Fields(sourceExtensions), strings.ToLower(path.Ext(name)))
}

// isPartlyCopied reports whether a text mixes lines as read_file showed them with lines of the model's own.
// A few among many are a quotation, as in a test of such output.
func (n numbered) isPartlyCopied(written string) bool {
	return !n.complete && n.copied > 0 && 2*n.count >= len(text.Lines(written))
}

// Unnumber returns what is to be the whole text of a file, without read_file's line numbers.
func Unnumber(name, file, written string) (string, error) {
	n := numberedIn(written, file)
	switch {
	case n.isPartlyCopied(written):
		return "", ErrNumbered
	case !n.complete || n.native || n.copied == 0 && !isSource(name):
		return written, nil
	case n.first != 1 && file != "":
		return "", ErrNumbered // it is a part of the file, and would replace the whole
	}
	return n.bare, nil
}

// UnnumberEdit is like Unnumber, for the two texts of a replacement.
func UnnumberEdit(name, file, old, repl string) (bareOld, bareRepl string, err error) {
	if !strings.Contains(old+repl, "|") {
		return old, repl, nil
	}
	file = text.LF(file)
	numberedOld := numberedIn(old, file)
	numberedRepl := numberedIn(repl, file)
	before, _, isThere := strings.Cut(file, text.LF(old))
	if !isThere && numberedOld.count > 0 && strings.Contains(file, text.LF(numberedOld.bare)) {
		return numberedOld.bare, numberedRepl.bare, nil
	}
	if numberedRepl.isPartlyCopied(repl) {
		return "", "", ErrNumbered
	}
	if !numberedRepl.complete || numberedRepl.native {
		return old, repl, nil
	}
	margin := before[strings.LastIndexByte(before, '\n')+1:]
	startsLine := isThere && strings.TrimSpace(margin) == ""
	hasOwnNumber := startsLine && numberedRepl.first == strings.Count(before, "\n")+1 && strings.HasPrefix(numberedRepl.bare, margin)
	if numberedRepl.copied > 0 || hasOwnNumber || isSource(name) && numberedRepl.count > 2 {
		if startsLine {
			old = margin + old // a numbered line is whole, and brings its own indentation
		}
		return old, numberedRepl.bare, nil
	}
	return old, repl, nil
}
