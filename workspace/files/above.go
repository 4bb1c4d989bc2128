package files

import (
	"path/filepath"
	"slices"

	"agentd/workspace/git"
)

// Above returns the folders of a project's repository that hold a real folder, from the top of
// the work tree down to the folder's parent.
func (b *Boundary) Above(folder string) []string {
	repository, found := git.FindProject(folder, b.env.Home())
	if !found {
		return nil
	}
	var above []string
	for dir := folder; dir != repository.Top; {
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	slices.Reverse(above)
	return above
}

// PeekUnder is like [Tree.Peek] with one more real folder inside the boundary. Every other rule
// holds there too, so a link leads to nothing that is secret, protected or further out.
func (t *Tree) PeekUnder(folder, path string) (string, error) {
	wider := *t
	wider.folders = func() []string { return append(slices.Clip(t.Folders()), folder) }
	return wider.Peek(path)
}
