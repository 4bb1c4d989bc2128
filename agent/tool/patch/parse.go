// Package patch owns the format of apply_patch, which OpenAI's models are trained on:
//
//	*** Begin Patch
//	*** Add File: new.txt
//	+its line
//	*** Update File: old.py
//	*** Move to: renamed.py
//	@@ def berth():
//	     day = 1
//	-    night = 2
//	+    night = 3
//	*** Delete File: gone.txt
//	*** End Patch
//
// It does no I/O.
package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
)

// An Action is what a patch does to a file.
type Action string

// The actions, as a heading spells them.
const (
	Add    Action = "Add File"
	Update Action = "Update File"
	Delete Action = "Delete File"
)

// A Section is the part of a patch under one heading.
type Section struct {
	Action Action
	Path   string
	MoveTo string // of an update, if it also renames the file
	Hunks  []Hunk // of an update

	added []string // the lines of a new file
}

// Text returns that of a file which is added.
func (s Section) Text() string { return joinLines(s.added) }

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// A Hunk changes one place in a file.
type Hunk struct {
	anchors []string // lines that come before it, such as its class and then its function
	lines   []string // each starts with a space, - or +
	atEnd   bool     // it is at the end of the file
}

const (
	beginMark = "*** Begin Patch"
	endMark   = "*** End Patch"
	endOfFile = "*** End of File"
	moveMark  = "*** Move to:"
)

// Parse returns the sections of a patch. What stands before and after it, such as a code fence or
// the shell's `apply_patch <<EOF`, is passed over.
func Parse(patch string) ([]Section, error) {
	lines := strings.Split(text.LF(patch), "\n")
	begin := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == beginMark })
	if begin < 0 {
		return nil, fmt.Errorf("the patch must start with the line %q, and name each file as in \"*** Update File: PATH\"", beginMark)
	}
	var p parser
	for i := begin; i < len(lines); i++ {
		if err := p.read(lines[i]); err != nil {
			return nil, fmt.Errorf("line %d of the patch (%q) %w", i+1, text.Brief(lines[i], 80), err)
		}
	}
	if p.open {
		return nil, fmt.Errorf("the patch must end with the line %q", endMark)
	}
	if len(p.sections) == 0 {
		return nil, errors.New("the patch names no file")
	}
	for _, s := range p.sections {
		if s.Action == Update && s.MoveTo == "" && !slices.ContainsFunc(s.Hunks, Hunk.changes) {
			return nil, fmt.Errorf("the update of %s has no line that starts with + or -", s.Path)
		}
	}
	return p.sections, nil
}

type parser struct {
	sections []Section
	open     bool // it is between the two marks

	// An empty line lacks its prefix. It counts as one of the file's only if more of them follow.
	emptyLines int
}

// read takes one line. Its error reads on from that line.
func (p *parser) read(line string) error {
	mark := strings.TrimRight(line, " \t")
	switch {
	case !p.open && strings.TrimSpace(line) == beginMark:
		p.open = true
		return nil
	case mark == endMark:
		p.open = false
		return nil
	case line == "":
		p.emptyLines++
		return nil
	}
	emptyLines := p.emptyLines
	p.emptyLines = 0
	if section, ok := parseHeading(mark); ok {
		if section.Path == "" {
			return errors.New("names no file")
		}
		p.sections = append(p.sections, section)
		p.open = true
		return nil
	}
	if !p.open {
		return nil
	}
	if len(p.sections) == 0 {
		return errors.New("must be *** Add File: PATH, *** Update File: PATH or *** Delete File: PATH")
	}
	return p.sections[len(p.sections)-1].read(line, emptyLines)
}

func parseHeading(line string) (Section, bool) {
	for _, action := range []Action{Add, Update, Delete} {
		if path, ok := strings.CutPrefix(line, "*** "+string(action)+":"); ok {
			return Section{Action: action, Path: strings.TrimSpace(path)}, true
		}
	}
	return Section{}, false
}

// read takes a line of the section, which comes after some empty ones.
func (s *Section) read(line string, emptyLines int) error {
	mark := strings.TrimRight(line, " \t")
	switch {
	case strings.HasPrefix(line, `\ No newline`):
		return nil
	case s.Action == Update:
		return s.readUpdate(line, emptyLines)
	case mark == "" || mark == endOfFile || mark == "@@":
		return nil
	case s.Action == Add && line[0] == '+':
		s.added = append(s.added, make([]string, emptyLines)...)
		s.added = append(s.added, line[1:])
		return nil
	case s.Action == Add:
		return errors.New("must start with +, as each line of a new file does")
	case line[0] == '-':
		return nil // it spells out what is deleted
	}
	return errors.New("cannot follow *** Delete File")
}

// lineRanges matches the numbers in the heading of a unified diff's hunk. Models count badly, so they are not used.
var lineRanges = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-\d+(,\d+)? \+\d+(,\d+)?( @@)?`) })

func (s *Section) readUpdate(line string, emptyLines int) error {
	if path, moves := strings.CutPrefix(line, moveMark); moves {
		s.MoveTo = strings.TrimSpace(path)
		return nil
	}
	anchor, isHeading := strings.CutPrefix(line, "@@")
	if len(s.Hunks) == 0 || isHeading && len(s.Hunks[len(s.Hunks)-1].lines) > 0 {
		s.Hunks = append(s.Hunks, Hunk{})
	}
	hunk := &s.Hunks[len(s.Hunks)-1]
	switch {
	case isHeading:
		anchor = lineRanges().ReplaceAllString(strings.TrimSpace(anchor), "")
		if anchor = strings.TrimSpace(strings.TrimSuffix(anchor, "@@")); anchor != "" {
			hunk.anchors = append(hunk.anchors, anchor)
		}
	case strings.TrimSpace(line) == endOfFile:
		hunk.atEnd = true
	case strings.ContainsAny(line[:1], " +-"):
		if len(hunk.lines) > 0 {
			hunk.lines = append(hunk.lines, slices.Repeat([]string{" "}, emptyLines)...)
		}
		hunk.lines = append(hunk.lines, line)
	default:
		return errors.New("must start with a space, +, - or @@")
	}
	return nil
}

// changes reports whether the hunk has more than context.
func (h Hunk) changes() bool { return h.changedUpTo() >= 0 }

// without returns the lines that lack a prefix: without + they are the old text, and without - the new.
func (h Hunk) without(prefix byte) []string {
	var lines []string
	for _, line := range h.lines {
		if line[0] != prefix {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

// changedUpTo returns how many of the old lines come before the context at the hunk's end, or -1
// if it changes nothing.
func (h Hunk) changedUpTo() int {
	upTo := -1
	old := 0
	for _, line := range h.lines {
		if line[0] != '+' {
			old++
		}
		if line[0] != ' ' {
			upTo = old
		}
	}
	return upTo
}
