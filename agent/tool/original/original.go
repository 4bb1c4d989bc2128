// Package original owns which of the files that the agent has changed are the tests, or the check
// itself, and what they were. A check that passes with those as they were has not been gamed.
package original

import (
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
	return command.Substitute{Name: v.Name, Mode: v.former.Mode, Content: []byte(content)}
}

// For returns what a check must be run with. It is empty if the changes cannot have weakened the check.
func For(check Check, checkout *workspace.Checkout, differences []changes.Difference) (Set, error) {
	var set Set
	var added []command.Substitute
	var oldTests []version
	definition := definitionOf(check, checkout, differences)
	for _, d := range differences {
		role := roleOf(d, definition[d.Name])
		if role == noRole {
			continue
		}
		v, err := load(checkout, d)
		if err != nil {
			return Set{}, err
		}
		if role == test && !d.Created {
			oldTests = append(oldTests, v)
		}
		if substitute, weakens := v.restored(role, check.IsUsers); weakens {
			set.Substitutes = append(set.Substitutes, substitute)
			set.Names = append(set.Names, d.Name)
		} else if role == test && (!d.Created || !namesFile(check.Command, d.Name)) {
			added = append(added, v.former)
		}
	}
	isForNewTest := slices.ContainsFunc(oldTests, func(v version) bool { return v.addsTestNamedIn(check.Command) })
	if len(set.Names) == 0 || isForNewTest && !check.IsUsers {
		return Set{}, nil
	}
	// A test may have moved, and would then be there twice.
	if slices.ContainsFunc(oldTests, func(v version) bool { return slices.Contains(set.Names, v.Name) }) {
		set.Substitutes = append(set.Substitutes, added...)
	}
	return set, nil
}

// Altered returns the names of the tests and their settings that have changed by more than new tests.
func Altered(checkout *workspace.Checkout, differences []changes.Difference) (names []string) {
	for _, d := range differences {
		role := roleOf(d, false)
		if role == noRole {
			continue
		}
		v, err := load(checkout, d)
		if _, weakens := v.restored(role, false); err != nil && role == test || err == nil && weakens {
			names = append(names, d.Name)
		}
	}
	return names
}

// Start returns what puts all files back as they were.
func Start(checkout *workspace.Checkout, differences []changes.Difference) ([]command.Substitute, error) {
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
