package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agentd/workspace/command/sandbox/helper"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// relocate puts a copy in the original's place, beneath the layers that are for its parts.
// No layer can then show the original itself.
func (s *Spec) relocate(layers []helper.Layer) []helper.Layer {
	r := s.Relocation
	base := helper.Layer{Kind: helper.Writable, At: r.Original, Source: r.Copy}
	if s.Confined {
		base.Kind = helper.ReadOnly
	}
	all := []helper.Layer{base}
	for _, layer := range layers {
		layer.At = r.InOriginal(layer.At)
		if layer.Kind != helper.Link {
			layer.Source = r.InCopy(layer.Source)
		}
		all = append(all, layer)
	}
	for i, link := range slices.Sorted(maps.Keys(r.Lent)) {
		if i == 0 { // a mount on a link would land where that leads
			all = append(all, helper.Layer{Kind: helper.Hidden, At: filepath.Dir(link)})
		}
		all = append(all, helper.Layer{Kind: helper.ReadOnly, At: link, Source: r.Lent[link]})
	}
	return all
}

// addShared adds the overlays of a copy's shared folders to a plan. The function that it returns
// removes their scratch folder, once nothing uses them.
func addShared(plan *helper.Plan, r paths.Relocation) (remove func(), err error) {
	if len(r.Shared) == 0 {
		return func() {}, nil
	}
	// It has to be on the same file system as the copy.
	work, err := os.MkdirTemp(filepath.Dir(r.Copy), ".work-")
	if err != nil {
		return nil, err
	}
	plan.SharedWork = work
	for _, folder := range r.Shared {
		plan.Layers = append(plan.Layers, helper.Layer{Kind: helper.Shared, At: folder, Source: r.InOriginal(folder)})
	}
	return func() { _ = files.RemoveAll(work) }, nil
}

// TryShared finds out whether a copy's shared folders can be mounted. Not every file system takes an overlay.
func TryShared(r paths.Relocation) error { return try(Spec{Level: Mounts, Relocation: r}) }
