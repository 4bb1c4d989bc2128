// Package original owns which of the files that the agent has changed are the tests, or the check
// itself, and what they were. A check that passes with those as they were has not been gamed.
package original

import (
	"cmp"
	"fmt"
	"slices"

	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/command"
)

// A Check is a command that says whether work is done.
type Check struct {
	Command string
	IsUsers bool // it is auto.check, and the model did not choose it
}

// A Set is what to put in place of some files, to run a check as it was.
type Set struct {
	Substitutes []command.Substitute
	Names       []string // of those that make it necessary
}

// A version is a changed file, before and after.
type version struct {
	changes.Difference
	former        command.Substitute
	before, after string // "" where it is no text
	isText        bool
}

func load(checkout *workspace.Checkout, d changes.Difference) (version, error) {
	former, err := checkout.Changes.Former(d)
	if err != nil {
		return version{}, fmt.Errorf("%s: %w", d.Name, err)
	}
	present, _ := checkout.Changes.Present(d) // what cannot be read counts as empty
	v := version{Difference: d, former: former}
	v.before, _, v.isText = text.Decode(former.Content)
	v.after, _, _ = text.Decode(present.Content)
	v.before = text.LF(v.before)
	v.after = text.LF(v.after)
	return v, nil
}

// with returns the file as it is now, but for a part.
func (v version) with(content string) command.Substitute {
	return command.Substitute{Name: v.Name, Mode: cmp.Or(v.former.Mode, 0o644), Content: []byte(content)}
}

// For returns what a check must be run with. It is empty if the changes cannot have weakened the check.
func For(check Check, checkout *workspace.Checkout, differences []changes.Difference) (Set, error) {
	var set Set
	var tests []version
	definition := definitionOf(check, checkout, differences)
	sources := comingAndGoing(differences)
	for _, d := range differences {
		role := roleOf(d, definition[d.Name])
		if role == noRole {
			continue
		}
		v, err := load(checkout, d)
		if err != nil {
			return Set{}, err
		}
		if role == test {
			tests = append(tests, v)
		}
		if substitute, weakens := v.restored(role, check.IsUsers, sources); weakens {
			set.Substitutes = append(set.Substitutes, substitute)
			set.Names = append(set.Names, d.Name)
		}
	}
	if len(set.Names) == 0 || isOnlyForNewTests(check, tests) {
		return Set{}, nil
	}
	// New tests may need what is put back, and one that has moved would be there twice.
	for _, v := range tests {
		if !slices.Contains(set.Names, v.Name) && (!v.Created || !namesFile(check.Command, v.Name)) {
			set.Substitutes = append(set.Substitutes, v.former)
		}
	}
	return set, nil
}

// isOnlyForNewTests reports whether a check asks for tests that were not there, and so says nothing of those that were.
func isOnlyForNewTests(check Check, tests []version) bool {
	asksForNew := false
	for _, v := range tests {
		isNamed := namesFile(check.Command, v.Name)
		switch {
		case v.Created:
			asksForNew = asksForNew || isNamed
		case !check.IsUsers && v.addsTestNamedIn(check.Command) && !v.dropsTest():
			asksForNew = true
		case isNamed:
			return false
		}
	}
	return asksForNew
}

// Altered returns the names of the tests and their settings that have changed by more than additions, or that skip more.
// The settings of other tools have honest reasons to change, and only a run of the check can tell.
func Altered(checkout *workspace.Checkout, differences []changes.Difference) (names []string) {
	for _, d := range differences {
		role := roleOf(d, false)
		if role == noRole || role == launcher {
			continue
		}
		v, err := load(checkout, d)
		if err != nil {
			if role == test {
				names = append(names, d.Name)
			}
			continue
		}
		if _, weakens := v.restored(role, false, nil); weakens && v.takesAway(role) {
			names = append(names, d.Name)
		}
	}
	return names
}

// WithoutTests returns the differences of the files that are no tests, and reports whether there were others.
func WithoutTests(differences []changes.Difference) (code []changes.Difference, hasTests bool) {
	for _, d := range differences {
		if role := roleOf(d, false); role == test || role == settings {
			hasTests = true
		} else {
			code = append(code, d)
		}
	}
	return code, hasTests
}

// Former returns what puts some files back as they were.
func Former(checkout *workspace.Checkout, differences []changes.Difference) ([]command.Substitute, error) {
	var all []command.Substitute
	for _, d := range differences {
		former, err := checkout.Changes.Former(d)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		all = append(all, former)
	}
	return all, nil
}
