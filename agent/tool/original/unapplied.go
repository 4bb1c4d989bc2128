package original

import (
	"slices"

	"agentd/workspace"
	"agentd/workspace/changes"
)

// Patched returns the installed files that some deltas have changed by hand. They cannot be put back for a
// check, so it says nothing while there are any. A node_modules among the tests is only their data.
func Patched(checkout *workspace.Checkout, deltas []changes.Delta) []string {
	return slices.DeleteFunc(checkout.Changes.Patched(deltas), func(name string) bool { return installedAmongTests().MatchString(name) })
}

// PutBackIgnored adds the ignored files among some differences that were written by hand. An apply
// leaves them in the copy, so the check must do without.
func (s *Set) PutBackIgnored(checkout *workspace.Checkout, differences []changes.Difference) {
	for _, d := range differences {
		if !d.Ignored || !d.IsByHand() || slices.Contains(s.Names, d.Name) {
			continue
		}
		former, err := checkout.Changes.Former(d)
		if err != nil {
			continue // it is too large to be a source
		}
		s.Substitutes = append(s.Substitutes, former)
		s.Names = append(s.Names, d.Name)
	}
}
