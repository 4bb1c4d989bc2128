package files

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// What [Tree.Sources] reads at one go.
const (
	maxSources     = 5000
	maxSourceBytes = 32 << 20
	maxSourceSize  = 1 << 20
)

type source struct {
	path     string
	priority float64
}

// Sources calls each with the name and the text of the files at or below path that
// a search would see. It takes those of a higher priority first, leaves out those of
// none, and reports false if there were more than it reads at one go.
func (t *Tree) Sources(ctx context.Context, path string, priority func(name string) float64, each func(name, text string)) (complete bool, err error) {
	sources, err := t.rankSources(ctx, path, priority)
	if err != nil {
		return false, err
	}
	size := 0
	for i, source := range sources {
		if i == maxSources || size > maxSourceBytes || ctx.Err() != nil {
			return false, ctx.Err()
		}
		target, err := t.Locate(source.path, Reading)
		if err != nil && len(sources) == 1 {
			return false, err
		}
		if err != nil || disk.StampAt(target.Path).Size > maxSourceSize {
			continue
		}
		if file, err := t.overlay.Skim(target); err == nil && file.ReadError() == nil {
			size += len(file.Text)
			each(file.Name, file.Text)
		}
	}
	return true, nil
}

// rankSources returns the files at or below path, from the highest priority down.
func (t *Tree) rankSources(ctx context.Context, path string, priority func(name string) float64) ([]source, error) {
	selected, err := t.selectFiles(path, "")
	if err != nil {
		return nil, err
	}
	if selected.file != "" {
		return []source{{path: path}}, nil
	}
	var sources []source
	selected.walk(ctx, func(dir string, names []string) bool {
		root := paths.Innermost(selected.roots, dir)
		for _, name := range names {
			resolved := filepath.Join(dir, name)
			if rank := priority(paths.Below(root, resolved)); rank > 0 {
				sources = append(sources, source{resolved, rank})
			}
		}
		return true
	})
	slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(b.priority, a.priority) })
	return sources, nil
}
