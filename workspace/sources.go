package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"agentd/workspace/files"
)

// Sources calls each with the name and the text of the files at or below path that
// a search would see. It takes those of a higher priority first, leaves out those of
// none, and reports false if there were more than it reads at one go.
func (v *View) Sources(ctx context.Context, path string, priority func(name string) float64, each func(name, text string)) (complete bool, err error) {
	const maxFiles, maxBytes, maxFile = 5000, 32 << 20, 1 << 20
	type source struct {
		resolved string
		priority float64
	}
	var sources []source
	if path != "" {
		entry, err := v.Stat(path)
		if err != nil {
			return false, err
		}
		if entry.Kind != "folder" {
			sources = []source{{resolved: path}}
		}
	}
	if sources == nil {
		selected, err := v.selectFiles(path)
		if err != nil {
			return false, err
		}
		selected.walk(ctx, func(dir string, names []string) bool {
			for _, name := range names {
				resolved := filepath.Join(dir, name)
				if p := priority(files.Below(files.Innermost(selected.roots, dir), resolved)); p > 0 {
					sources = append(sources, source{resolved, p})
				}
			}
			return true
		})
	}
	slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(b.priority, a.priority) })
	size := 0
	for i, source := range sources {
		if i == maxFiles || size > maxBytes || ctx.Err() != nil {
			return false, ctx.Err()
		}
		t, err := v.locate(source.resolved, reading)
		if err != nil && len(sources) == 1 {
			return false, err
		}
		if err != nil || stampAt(t.resolved).size > maxFile {
			continue
		}
		if s, err := v.ws.skim(t); err == nil && s.readable() == nil {
			size += len(s.text)
			each(s.name, s.text)
		}
	}
	return true, nil
}
