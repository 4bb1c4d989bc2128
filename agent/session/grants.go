package session

import (
	"agentd/agent/session/internal/store"
	"agentd/internal/permission"
)

// everywhere stands in the store for all projects.
const everywhere = "*"

// A Grant is one "Always Allow".
type Grant struct {
	permission.Grant
	Everywhere bool // it holds in every project
}

// Grants are the answers that are remembered for one project.
type Grants struct {
	db      *store.Store
	project string
}

// Grants returns those of a project.
func (s *Store) Grants(project string) Grants { return Grants{db: s.db, project: project} }

// List returns the grants that hold in the project, in a stable order.
func (g Grants) List() ([]Grant, error) {
	var all []Grant
	for _, scope := range []string{g.project, everywhere} {
		stored, err := g.db.Grants(scope)
		if err != nil {
			return nil, storeError{err}
		}
		for _, row := range stored {
			all = append(all, Grant{Grant: permission.Grant(row), Everywhere: scope == everywhere})
		}
	}
	return all, nil
}

// Granted is like List, for a caller that does not mind where each holds.
func (g Grants) Granted() ([]permission.Grant, error) {
	all, err := g.List()
	var granted []permission.Grant
	for _, grant := range all {
		granted = append(granted, grant.Grant)
	}
	return granted, err
}

// Add remembers a grant.
func (g Grants) Add(grant Grant) error {
	return asStoreError(g.db.Grant(g.scopeOf(grant), store.Grant(grant.Grant)))
}

// Revoke forgets a grant.
func (g Grants) Revoke(grant Grant) error {
	return asStoreError(g.db.Revoke(g.scopeOf(grant), store.Grant(grant.Grant)))
}

func (g Grants) scopeOf(grant Grant) string {
	if grant.Everywhere {
		return everywhere
	}
	return g.project
}
