package files

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"unicode/utf8"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// A Match is a line that a search found.
type Match struct {
	Name string
	Line int
	Text string // a long line is cut to the part around the match
}

// A Search is the outcome of [Tree.Grep].
type Search struct {
	Matches  []Match
	More     bool     // there were more matches than the limit
	TooLarge []string // files that were left out for their size
}

// Grep returns up to limit lines that match an RE2 pattern, in a stable order,
// from the files that glob picks. It sees unsaved text, and leaves out binary
// files, what git ignores and what the rules keep from the agent.
func (t *Tree) Grep(ctx context.Context, pattern, glob string, limit int) (Search, error) {
	compiled, err := search.Compile(pattern)
	if err != nil {
		return Search{}, fault.New(fault.InvalidArgs, "%v. The pattern is RE2: escape ( [ { and the like with a backslash", err)
	}
	selected, err := t.selectFiles(glob)
	if err != nil {
		return Search{}, err
	}

	// Folders are searched side by side, and their results are taken in order.
	type batch struct {
		dir   string
		names []string
		done  chan Search
	}
	searching, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	todo := make(chan batch, 256)
	ordered := make(chan batch, 256)
	workers.Go(func() {
		defer close(todo)
		defer close(ordered)
		selected.walk(searching, func(dir string, names []string) bool {
			b := batch{dir, names, make(chan Search, 1)}
			todo <- b
			select {
			case ordered <- b:
				return true
			case <-searching.Done():
				return false
			}
		})
	})
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			g := grepper{selected: selected, pattern: compiled, limit: limit}
			for b := range todo {
				b.done <- g.grepDir(searching, b.dir, b.names)
			}
		})
	}
	var all Search
	for b := range ordered {
		found := <-b.done
		all.Matches = append(all.Matches, found.Matches...)
		all.TooLarge = append(all.TooLarge, found.TooLarge...)
		if len(all.Matches) > limit {
			all.Matches = all.Matches[:limit]
			all.More = true
			break
		}
	}
	return all, ctx.Err()
}

// A grepper is one worker of a search.
type grepper struct {
	selected *selection
	pattern  *search.Pattern
	limit    int
	scratch  bytes.Buffer
}

func (g *grepper) grepDir(ctx context.Context, dir string, names []string) (found Search) {
	tree := g.selected.tree
	target := disk.Target{Path: dir, Folder: paths.Innermost(g.selected.roots, dir)}
	_ = target.InRoot(func(root *os.Root, name string) error {
		sub, err := root.OpenRoot(name)
		if err != nil {
			return err
		}
		defer sub.Close()
		for _, name := range names {
			if ctx.Err() != nil {
				break
			}
			resolved := filepath.Join(dir, name)
			data, tooLarge := g.content(sub, name, resolved)
			if tooLarge {
				found.TooLarge = append(found.TooLarge, tree.NameOf(resolved))
			}
			for line := range g.pattern.Lines(data) {
				found.Matches = append(found.Matches, Match{Name: tree.NameOf(resolved), Line: line.Number, Text: excerpt(line)})
				if len(found.Matches) > g.limit {
					return nil
				}
			}
		}
		return nil
	})
	return found
}

// content returns the text to search in a file, which is valid until the next call.
func (g *grepper) content(dir *os.Root, name, resolved string) (data []byte, tooLarge bool) {
	if b := g.selected.unsaved[resolved]; b != nil {
		return []byte(b.Text()), false
	}
	f, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, false
	}
	if info.Size() > disk.MaxFileSize {
		return nil, true
	}
	g.scratch.Reset()
	// The limit spares the system call that would only find the end.
	if _, err := g.scratch.ReadFrom(io.LimitReader(f, info.Size())); err != nil || text.IsBinary(g.scratch.Bytes()) {
		return nil, false
	}
	data = g.scratch.Bytes()
	if !utf8.Valid(data) || text.IsUTF16(data) {
		decoded, _, _ := text.Decode(data)
		return []byte(decoded), false
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), false
}

func excerpt(line search.Line) string {
	const width = 300
	if len(line.Text) <= width {
		return string(line.Text)
	}
	start := max(line.At-width/3, 0)
	for start > 0 && !utf8.RuneStart(line.Text[start]) {
		start--
	}
	shown := text.Head(string(line.Text[start:min(start+width+utf8.UTFMax, len(line.Text))]), width)
	if start+len(shown) < len(line.Text) {
		shown += "…"
	}
	if start > 0 {
		shown = "…" + shown
	}
	return shown
}
