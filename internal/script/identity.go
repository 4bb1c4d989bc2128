package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Canonical returns the script in a form that is the same however it is spaced,
// quoted or commented.
func (s *Script) Canonical() string {
	// Where the parts do not hold all that it says, only its text tells it from another.
	dynamic := slices.ContainsFunc(s.Commands, func(c Command) bool { return !c.Static() })
	if s.Err != nil || len(s.Opaque) > 0 || strings.Contains(s.Source, "<<") || dynamic {
		return s.Dir + "\x00" + s.Source
	}
	var b strings.Builder
	for _, c := range s.Commands {
		b.WriteString(c.Dir + "\x00" + c.String() + "\n")
	}
	for _, r := range s.Redirects {
		b.WriteString(r.Target.Text + "\n")
	}
	return b.String() + strings.Join(s.operators, " ")
}

// Target returns what an exploring script looks at, if it is a search: the pattern.
func (s *Script) Target() string {
	if len(s.Commands) > 0 && oneOf(s.Commands[0].Program(), "grep egrep fgrep rg") {
		pattern, _ := s.Commands[0].Search()
		return pattern
	}
	return ""
}

// Unfiltered is like Canonical, but leaves out the commands at the end that only show the
// output of the rest, and those that say something before or after it.
func (s *Script) Unfiltered() string {
	if s.Err != nil || s.RedirectsToFile() || strings.Contains(s.Source, "<<") {
		return s.Canonical()
	}
	core := Script{Source: s.Source, Dir: s.Dir, Commands: s.Commands, Redirects: s.Redirects, Opaque: s.Opaque}
	for len(core.Commands) > 1 {
		last := core.Commands[len(core.Commands)-1]
		isFilter := last.purpose() == Explore && last.Piped && last.Program() != "xargs"
		if last.Inner || !isFilter && last.purpose() != Glue {
			break
		}
		core.Commands = core.Commands[:len(core.Commands)-1]
	}
	for len(core.Commands) > 1 && core.Commands[0].Program() == "echo" && !core.Commands[1].Piped {
		core.Commands = core.Commands[1:]
	}
	return core.Canonical()
}

// OnlyFile returns the file that an exploring script reads, if that is just one.
func (s *Script) OnlyFile() string {
	var found []string
	for _, c := range s.Commands {
		reads := c.Reads()
		if len(reads.Sweeps) > 0 || reads.NamesOnly || c.Program() == "git" {
			return ""
		}
		for _, path := range reads.Paths {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				found = append(found, filepath.Clean(path))
			}
		}
	}
	if found = slices.Compact(found); len(found) != 1 {
		return ""
	}
	return found[0]
}
