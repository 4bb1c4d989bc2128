package agent

import (
	"slices"

	"agentd/agent/session/store"
	"agentd/internal/permission"
)

// everywhere stands in the store for all workspaces.
const everywhere = "*"

// A rememberedGrant is one "Always Allow", with the workspace that it is for.
type rememberedGrant struct {
	permission.Grant
	workspace string
}

func rememberedIn(s *store.Store, dir string) (all []rememberedGrant, err error) {
	for _, workspace := range []string{dir, everywhere} {
		stored, err := s.Grants(workspace)
		if err != nil {
			return nil, err
		}
		for _, g := range stored {
			all = append(all, rememberedGrant{permission.Grant(g), workspace})
		}
	}
	return all, nil
}

func grantsOf(s *store.Store, dir string) (grants []permission.Grant, err error) {
	all, err := rememberedIn(s, dir)
	for _, g := range all {
		grants = append(grants, g.Grant)
	}
	return grants, err
}

// Permissions describes each "Always Allow" that holds in the first folder, in a stable order.
func (a *Agent) Permissions() (descriptions []string, err error) {
	_, all, err := a.remembered()
	for _, g := range all {
		description := g.String()
		if g.workspace == everywhere {
			description += ", in every workspace"
		}
		descriptions = append(descriptions, description)
	}
	return descriptions, err
}

// Revoke forgets the permissions at these indexes of [Agent.Permissions].
func (a *Agent) Revoke(indexes []int) error {
	s, all, err := a.remembered()
	for i := 0; i < len(all) && err == nil; i++ {
		if slices.Contains(indexes, i) {
			err = s.Revoke(all[i].workspace, store.Grant(all[i].Grant))
		}
	}
	return err
}

func (a *Agent) remembered() (*store.Store, []rememberedGrant, error) {
	dir, err := a.folder("")
	if err != nil {
		return nil, nil, err
	}
	s, err := a.openStore()
	if err != nil {
		return nil, nil, err
	}
	all, err := rememberedIn(s, dir)
	return s, all, err
}
