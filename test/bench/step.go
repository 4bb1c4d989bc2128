package main

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentd/internal/scripted"
)

// A step is one thing that the model wants done, whatever tools it has.
type step interface {
	kind() kind

	// call returns the step as a call of a contestant's own tool.
	call(tools toolset) scripted.Reply

	// follow does the step in the bench's own copy of the project, and returns what the
	// model must learn from it.
	follow(p project) []fact
}

// A project holds the text of each file by its path.
type project map[string]string

// A fact is some pieces of text that must stand together in one line of a result.
type fact []string

func (f fact) in(result string) bool {
	for line := range strings.Lines(result) {
		lacks := func(piece string) bool { return !strings.Contains(line, piece) }
		if !slices.ContainsFunc(f, lacks) {
			return true
		}
	}
	return false
}

// A list asks what the project's top folder holds.
type list struct{}

func (list) kind() kind                        { return searchResults }
func (list) call(tools toolset) scripted.Reply { return tools.list() }

func (list) follow(p project) (facts []fact) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		top, _, _ := strings.Cut(name, "/")
		facts = append(facts, fact{top})
	}
	return facts
}

// A search asks for the lines that match, in the files whose name fits the glob, if there is one.
type search struct{ pattern, glob string }

func (search) kind() kind                          { return searchResults }
func (s search) call(tools toolset) scripted.Reply { return tools.search(s) }

func (s search) follow(p project) (facts []fact) {
	pattern := regexp.MustCompile(s.pattern)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if fits, _ := path.Match(s.glob, path.Base(name)); !fits && s.glob != "" {
			continue
		}
		for i, line := range strings.Split(p[name], "\n") {
			if pattern.MatchString(line) {
				facts = append(facts, fact{name}, fact{strconv.Itoa(i+1) + ":", strings.TrimSpace(line)})
			}
		}
	}
	return facts
}

// A read asks for the lines from first to last, or without them for the whole file.
type read struct {
	path        string
	first, last int
}

func (r read) whole() bool { return r.first == 0 }
func (r read) count() int  { return r.last - r.first + 1 }

func (read) kind() kind                          { return readResults }
func (r read) call(tools toolset) scripted.Reply { return tools.read(r) }

func (r read) follow(p project) (facts []fact) {
	lines := strings.Split(p[r.path], "\n")
	if !r.whole() {
		lines = lines[r.first-1 : r.last]
	}
	for _, line := range lines {
		facts = append(facts, fact{line})
	}
	return facts
}

// An edit replaces whole lines that stand once in a file.
type edit struct{ path, old, new string }

func (edit) kind() kind                          { return editResults }
func (e edit) call(tools toolset) scripted.Reply { return tools.edit(e) }

func (e edit) follow(p project) []fact {
	p[e.path] = strings.Replace(p[e.path], e.old, e.new, 1)
	return nil
}

// patch returns the edit in the format of OpenAI's apply_patch, with no more context than old has.
func (e edit) patch() string {
	hunk := marked("-", e.old) + marked("+", e.new)
	if before, after, kept := strings.Cut(e.new, e.old); kept {
		hunk = marked("+", before) + marked(" ", e.old) + marked("+", after)
	}
	return fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n%s*** End Patch", e.path, hunk)
}

// A create makes a new file.
type create struct{ path, text string }

func (create) kind() kind                          { return editResults }
func (c create) call(tools toolset) scripted.Reply { return tools.create(c) }

func (c create) follow(p project) []fact {
	p[c.path] = c.text
	return nil
}

func (c create) patch() string {
	return fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n%s*** End Patch", c.path, marked("+", c.text))
}

// marked puts a mark before each line.
func marked(mark, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(mark + line)
	}
	return out.String()
}

// A command is a line for the shell, and what the model needs of its output.
type command struct {
	line  string
	needs []string
}

func (command) kind() kind                          { return commandResults }
func (c command) call(tools toolset) scripted.Reply { return tools.run(c.line) }

func (c command) follow(project) (facts []fact) {
	for _, need := range c.needs {
		facts = append(facts, fact{need})
	}
	return facts
}
