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

	"golang.org/x/text/unicode/norm"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// A Query is what [Tree.Grep] is to look for, and where.
type Query struct {
	Pattern    string // RE2
	IgnoreCase bool
	Path       string // a file or a folder; "" for all
	Glob       string // "" for all
	Context    int    // lines before and after each match
	FirstOnly  bool   // a file's first match is enough
	Limit      int    // of matches

	Conceal func(line string) string              // hides the secrets in a line that is about to be cut
	TextOf  func(name string, data []byte) []byte // returns what is to be searched of a file's text
}

// A FoundLine is a line that matches a search, or stands near one that does.
type FoundLine struct {
	Name    string
	Number  int
	Text    string // a long line is cut to the part around the match
	Matches bool
}

// A Search is the outcome of [Tree.Grep].
type Search struct {
	Lines    []FoundLine
	More     bool     // there were more matches than the limit
	TooLarge []string // files that were left out for their size
	Files    int      // how many the path and the glob picked
	Hint     string   // if they picked none, what they may have meant

	matches int
}

// add appends a line, unless that is a match beyond the limit.
func (s *Search) add(line FoundLine, limit int) bool {
	if line.Matches && s.matches == limit {
		s.More = true
		return false
	}
	if line.Matches {
		s.matches++
	}
	s.Lines = append(s.Lines, line)
	return true
}

// addAll appends what a part of the search has found, and reports whether there is room for more.
func (s *Search) addAll(part Search, limit int) bool {
	s.Files += part.Files
	s.TooLarge = append(s.TooLarge, part.TooLarge...)
	for _, line := range part.Lines {
		if !s.add(line, limit) {
			break
		}
	}
	s.More = s.More || part.More
	return !s.More
}

// Grep returns the lines that a query finds, in a stable order. It sees unsaved text, and leaves
// out binary files, what git ignores and what the rules keep from the agent.
func (t *Tree) Grep(ctx context.Context, query Query) (Search, error) {
	expr := inBothForms(query.Pattern)
	if query.IgnoreCase {
		expr = "(?i)" + expr
	}
	compiled, err := search.Compile(expr)
	if err != nil {
		return Search{}, fault.New(fault.InvalidArgs, "%v. The pattern is RE2: escape ( [ { and the like with a backslash", err)
	}
	selected, err := t.selectFiles(query.Path, query.Glob)
	if err != nil {
		return Search{}, err
	}
	if selected.file != "" {
		// Of a file that was named, "no matches" would hide that it has no text.
		if _, err := t.Peek(filepath.Join(selected.roots[0], selected.file)); err != nil {
			return Search{}, err
		}
	}
	found := grepSelection(ctx, grepper{selected: selected, pattern: compiled, query: query})
	if found.Files == 0 && ctx.Err() == nil {
		found.Hint = t.hintForGlob(query.Path, query.Glob)
	}
	return found, ctx.Err()
}

// inBothForms lets a pattern also find text whose accents are characters of their own, as in a name
// that was pasted from macOS. Within brackets, that would make é match e.
func inBothForms(pattern string) string {
	decomposed := norm.NFD.String(pattern)
	if decomposed == pattern || text.Mentions(pattern, "[", `\Q`) {
		return pattern
	}
	if _, err := search.Compile(pattern); err != nil {
		return pattern // so that the error is about what the model wrote
	}
	return "(?:" + pattern + ")|(?:" + decomposed + ")"
}

// grepSelection runs copies of a grepper over its selection.
func grepSelection(ctx context.Context, model grepper) Search {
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
		model.selected.walk(searching, func(dir string, names []string) bool {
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
			g := model
			for b := range todo {
				b.done <- g.grepDir(searching, b.dir, b.names)
			}
		})
	}
	var all Search
	for b := range ordered {
		if !all.addAll(<-b.done, model.query.Limit) {
			break
		}
	}
	return all
}

// A grepper is one worker of a search.
type grepper struct {
	selected *selection
	pattern  *search.Pattern
	query    Query
	scratch  bytes.Buffer
}

func (g *grepper) grepDir(ctx context.Context, dir string, names []string) (found Search) {
	tree := g.selected.tree
	found.Files = len(names)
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
			for line := range g.pattern.LinesWithContext(g.query.TextOf(name, data), g.query.Context) {
				shown := FoundLine{Name: tree.NameOf(resolved), Number: line.Number, Text: g.excerpt(line), Matches: !line.IsContext}
				if !found.add(shown, g.query.Limit) {
					return nil
				}
				if g.query.FirstOnly {
					break
				}
			}
		}
		return nil
	})
	return found
}

// content returns the text to search in a file, with LF endings. It is valid until the next call.
func (g *grepper) content(dir *os.Root, name, resolved string) (data []byte, tooLarge bool) {
	if b := g.selected.unsaved[resolved]; b != nil {
		return []byte(text.AllLF(b.Text())), false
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
	if _, err := g.scratch.ReadFrom(io.LimitReader(f, info.Size())); err != nil {
		return nil, false
	}
	data = g.scratch.Bytes()
	if !text.IsUTF8(data) || bytes.IndexByte(data, '\r') >= 0 {
		decoded, _, _ := text.Decode(data)
		return []byte(text.AllLF(decoded)), false
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), false
}

func (g *grepper) excerpt(line search.Line) string {
	const width = 300
	if len(line.Text) <= width {
		return string(line.Text)
	}
	whole := g.query.Conceal(string(line.Text))
	at := len(g.query.Conceal(string(line.Text[:line.At])))
	before := text.Head(whole, max(min(at, len(whole))-width/3, 0))
	shown := text.Head(whole[len(before):], width)
	if len(before)+len(shown) < len(whole) {
		shown += "…"
	}
	if before != "" {
		shown = "…" + shown
	}
	return shown
}
