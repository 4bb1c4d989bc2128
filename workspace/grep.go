package workspace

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

	"agentd/workspace/files"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/internal/search"
)

// A Match is a line that a search found.
type Match struct {
	Name string
	Line int
	Text string // a long line is cut to the part around the match
}

// A Search is the outcome of [View.Grep].
type Search struct {
	Matches  []Match
	More     bool     // there were more matches than the limit
	TooLarge []string // files that were left out for their size
}

// Grep returns up to limit lines that match an RE2 pattern, in a stable order,
// from the files that glob picks. It sees unsaved text, and leaves out binary
// files, what git ignores and what the rules keep from the agent.
func (v *View) Grep(ctx context.Context, pattern, glob string, limit int) (Search, error) {
	compiled, err := search.Compile(pattern)
	if err != nil {
		return Search{}, fault.New(fault.InvalidArgs, "%v. The pattern is RE2: escape ( [ { and the like with a backslash", err)
	}
	files, err := v.selectFiles(glob)
	if err != nil {
		return Search{}, err
	}

	// Folders are searched side by side, and their results are taken in order.
	type job struct {
		dir   string
		names []string
		done  chan Search
	}
	searching, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	todo, ordered := make(chan job, 256), make(chan job, 256)
	workers.Go(func() {
		defer close(todo)
		defer close(ordered)
		files.walk(searching, func(dir string, names []string) bool {
			j := job{dir, names, make(chan Search, 1)}
			todo <- j
			select {
			case ordered <- j:
				return true
			case <-searching.Done():
				return false
			}
		})
	})
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			g := grepper{files: files, pattern: compiled, limit: limit}
			for j := range todo {
				j.done <- g.grepDir(searching, j.dir, j.names)
			}
		})
	}
	var all Search
	for j := range ordered {
		found := <-j.done
		all.Matches, all.TooLarge = append(all.Matches, found.Matches...), append(all.TooLarge, found.TooLarge...)
		if len(all.Matches) > limit {
			all.Matches, all.More = all.Matches[:limit], true
			break
		}
	}
	return all, ctx.Err()
}

// A grepper is one worker of a search.
type grepper struct {
	files   *selection
	pattern *search.Pattern
	limit   int
	scratch bytes.Buffer
}

func (g *grepper) grepDir(ctx context.Context, dir string, names []string) (found Search) {
	v := g.files.view
	t := target{resolved: dir, folder: files.Innermost(g.files.roots, dir)}
	_ = t.inRoot(func(root *os.Root, name string) error {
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
				found.TooLarge = append(found.TooLarge, v.name(resolved))
			}
			for line := range g.pattern.Lines(data) {
				if found.Matches = append(found.Matches, Match{v.name(resolved), line.Number, excerpt(line)}); len(found.Matches) > g.limit {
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
	if b := g.files.unsaved[resolved]; b != nil {
		return []byte(b.text()), false
	}
	f, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.Size() > maxFileSize {
		return nil, err == nil
	}
	g.scratch.Reset()
	// The limit spares the system call that would only find the end.
	if _, err := g.scratch.ReadFrom(io.LimitReader(f, info.Size())); err != nil || text.IsBinary(g.scratch.Bytes()) {
		return nil, false
	}
	if data = g.scratch.Bytes(); !utf8.Valid(data) || text.IsUTF16(data) {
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
