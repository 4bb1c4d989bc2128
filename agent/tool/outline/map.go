package outline

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"agentd/internal/text"
)

// Priority guesses from its name alone how much a file matters: 0 if it is not
// source code, and little if it is a test or someone else's.
func Priority(name string) float64 {
	if languageOf(name) == nil {
		return 0
	}
	steps := strings.Split(strings.ToLower(name), "/")
	base := strings.TrimSuffix(steps[len(steps)-1], path.Ext(name))
	in := func(folders ...string) bool {
		return slices.ContainsFunc(steps[:len(steps)-1], func(step string) bool { return slices.Contains(folders, step) })
	}
	ends := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(base, ending) })
	}
	priority := 1 / (1 + 0.1*float64(len(steps)))
	switch {
	case in("vendor", "node_modules", "third_party", "testdata", "fixtures", "dist", "generated"), ends(".min", ".pb", ".gen", "_gen", "_pb2"):
		return priority / 100
	case in("test", "tests", "__tests__", "examples", "benches", "benchmark", "benchmarks"), strings.HasPrefix(base, "test_"), ends("_test", ".test", ".spec", ".bench", ".test-d"):
		return priority / 10
	case in("internal", "scripts", "docs"):
		return priority / 2
	case isFrontDoor(name), slices.Contains([]string{"main", "app", "__main__"}, base):
		return priority * 2
	}
	return priority
}

// isFrontDoor reports whether a file is the one through which a package is imported.
func isFrontDoor(name string) bool {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return stem == "index" || stem == "lib" || stem == "__init__"
}

// A Map collects files.
type Map struct {
	Conceal func(string) string // hides the secrets in a signature that is about to be cut

	files []*file
	uses  map[string]*usage // by identifier
}

type file struct {
	name    string
	symbols []symbol
	score   float64
}

type usage struct {
	files, declared int
	last            *file
	atFrontDoor     bool // a package's front door mentions it
}

// Add takes in one file.
func (m *Map) Add(name, source string) {
	f := &file{name: name}
	if l := languageOf(name); l != nil {
		f.symbols = l.symbols(source)
	}
	m.files = append(m.files, f)
	frontDoor := isFrontDoor(name)
	for word := range strings.FieldsFuncSeq(source, func(r rune) bool { return !text.IsWordPart(r) }) {
		if u := m.usage(word); u.last != f {
			u.files++
			u.last = f
			u.atFrontDoor = u.atFrontDoor || frontDoor
		}
	}
	for i, s := range f.symbols {
		m.usage(s.name).declared++
		// These are copied so that the source can go.
		f.symbols[i].name = strings.Clone(s.name)
		f.symbols[i].signature = m.shorten(s.signature)
		f.symbols[i].holder = "" // only the export rules need it
	}
}

// shorten returns a copy of a signature that fits a line.
func (m *Map) shorten(signature string) string {
	const longest = 120
	if len(signature) > longest {
		signature = m.Conceal(signature)
	}
	return strings.Clone(text.Brief(signature, longest))
}

func (m *Map) usage(word string) *usage {
	u := m.uses[word]
	if u == nil {
		if m.uses == nil {
			m.uses = map[string]*usage{}
		}
		u = &usage{}
		m.uses[strings.Clone(word)] = u
	}
	return u
}

// rank scores each symbol by the other files that mention it, and each file by its
// best symbols. A name that many declare, or that is a plain word, says little. What a package
// offers at its front door says most.
func (m *Map) rank() {
	for _, f := range m.files {
		var scores []float64
		for i := range f.symbols {
			s := &f.symbols[i]
			u := m.uses[s.name]
			s.score = math.Sqrt(float64(max(u.files-u.declared, 0))+0.1) / float64(u.declared)
			isOffered := s.exported && !s.member && u.atFrontDoor
			if !isOffered && s.name == strings.ToLower(s.name) && !strings.Contains(s.name, "_") {
				s.score /= 3
			}
			if s.member {
				s.score /= 2
			}
			if !s.exported {
				s.score /= 4
			}
			if isOffered {
				s.score *= 3
			}
			if s.isValue() {
				s.score /= 3
			}
			scores = append(scores, -s.score)
		}
		slices.Sort(scores)
		f.score = 0.1
		for _, score := range scores[:min(len(scores), 8)] {
			f.score -= score
		}
		f.score *= Priority(f.name)
	}
	slices.SortFunc(m.files, func(a, b *file) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.name, b.name)) })
}

// Render returns the map in at most budget bytes, the most important file first.
// complete says whether every file was added.
func (m *Map) Render(budget int, complete bool) string {
	const footer, leastShare = 160, 400
	if len(m.files) == 0 {
		return "[No source files in a language that repo_map knows. Use list_directory]"
	}
	m.rank()
	var b strings.Builder
	shown := 0
	scoreLeft := 0.0
	for _, f := range m.files {
		scoreLeft += f.score
	}
	for _, f := range m.files {
		left := budget - footer - b.Len()
		// What a file does not use of its share goes to those after it.
		byCount := 3 * left / (len(m.files) - shown + 2)
		byScore := int(float64(left) * f.score / max(scoreLeft, f.score+0.001))
		scoreLeft -= f.score
		block := f.render(min(left, max(leastShare, byCount, byScore)))
		if len(block) > left || left < leastShare/2 {
			break
		}
		b.WriteString(block)
		shown++
	}
	if more := text.Count(len(m.files)-shown, "less important file"); !complete {
		fmt.Fprintf(&b, "[Over %s are left out. Give a folder as path to see its own]\n", more)
	} else if shown < len(m.files) {
		fmt.Fprintf(&b, "[Left out: %s. Give a folder as path to see its own]\n", more)
	}
	return b.String()
}

// render returns the file with as many of its best symbols as fit: the exported ones and then the
// others, each in the order of their lines.
func (f *file) render(budget int) string {
	const numbering, note = 12, 24
	best := slices.Clone(f.symbols)
	slices.SortStableFunc(best, func(a, b symbol) int {
		return cmp.Or(trueFirst(a.exported, b.exported), cmp.Compare(b.score, a.score))
	})
	size := len(f.name) + note
	for i, s := range best {
		if size += len(s.signature) + numbering; size > budget {
			best = best[:i]
			break
		}
	}
	slices.SortFunc(best, func(a, b symbol) int {
		return cmp.Or(trueFirst(a.listedFirst, b.listedFirst), cmp.Compare(a.line, b.line))
	})
	var b strings.Builder
	b.WriteString(f.name + "\n")
	for _, s := range best {
		if s.member {
			s.signature = "  " + s.signature
		}
		fmt.Fprintf(&b, "  %d: %s\n", s.line, s.signature)
	}
	if len(best) < len(f.symbols) {
		fmt.Fprintf(&b, "  and %d more\n", len(f.symbols)-len(best))
	}
	return b.String()
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
