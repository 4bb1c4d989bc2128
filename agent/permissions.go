package agent

import (
	"slices"

	"agentd/agent/session"
)

// Permissions describes each "Always Allow" that holds in the first folder, in a stable order.
func (a *Agent) Permissions() ([]string, error) {
	_, all, err := a.grants()
	var descriptions []string
	for _, grant := range all {
		description := grant.String()
		if grant.Everywhere {
			description += ", in every workspace"
		}
		descriptions = append(descriptions, description)
	}
	return descriptions, err
}

// Revoke forgets the permissions at these indexes of [Agent.Permissions].
func (a *Agent) Revoke(indexes []int) error {
	grants, all, err := a.grants()
	if err != nil {
		return err
	}
	for i, grant := range all {
		if !slices.Contains(indexes, i) {
			continue
		}
		if err := grants.Revoke(grant); err != nil {
			return err
		}
	}
	return nil
}

func (a *Agent) grants() (session.Grants, []session.Grant, error) {
	dir, err := a.folder("")
	if err != nil {
		return session.Grants{}, nil, err
	}
	store, err := a.openStore()
	if err != nil {
		return session.Grants{}, nil, err
	}
	grants := store.Grants(dir)
	all, err := grants.List()
	return grants, all, err
}
