package run

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agentd/agent/custom"
	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

const maxInstructions = 32 << 10 // of each file

// instructions finds the files in which the user and the project say how to work.
type instructions struct {
	root    string
	files   *files.Tree
	userDir string

	entered []string        // since the last step; some may be files
	barren  map[string]bool // the folders that are known to have none
}

func newInstructions(checkout *workspace.Checkout, userDir string) *instructions {
	return &instructions{root: checkout.Root, files: checkout.Files, userDir: userDir, barren: map[string]bool{}}
}

// system returns a prompt with the instructions of the user, and of each folder from the top of
// its repository down. The warnings are about those that it could not take in.
func (in *instructions) system(base string) (prompt string, warnings []string) {
	var b strings.Builder
	take := func(passage, warning string) {
		b.WriteString(passage)
		if warning != "" {
			warnings = append(warnings, warning)
		}
	}
	fmt.Fprintf(&b, "%s\nThe workspace is %s, on %s. Relative paths start there.\n", base, in.files.Shown(in.root), runtime.GOOS)
	folders := in.files.Folders()
	if in.userDir != "" && !slices.Contains(folders, in.userDir) {
		take(in.read("the user's own", custom.Named(in.userDir, "AGENTS.md"), custom.ReadOwn))
	}
	taken := map[string]bool{} // the folders of a workspace may share a repository
	for _, folder := range folders {
		if folder != in.root {
			fmt.Fprintf(&b, "\n%s is part of the workspace too. Use absolute paths for it.\n", in.files.Shown(folder))
		}
		way := append(in.files.Above(folder), folder)
		peek := func(path string) (string, error) { return in.files.PeekUnder(way[0], path) }
		for _, dir := range way {
			if !taken[dir] {
				taken[dir] = true
				take(in.readFolder(dir, peek))
			}
		}
	}
	return b.String(), warnings
}

func (in *instructions) readFolder(dir string, read func(string) (string, error)) (passage, warning string) {
	return in.read("the project's", custom.Named(dir, "AGENTS.md", "CLAUDE.md"), read)
}

func (in *instructions) read(whose, path string, read func(string) (string, error)) (passage, warning string) {
	if path == "" {
		return "", ""
	}
	content, err := read(path)
	if err != nil {
		return "", fmt.Sprintf("%s is ignored: %s.", path, text.FirstSentence(err.Error()))
	}
	content = custom.Plain(content)
	if content == "" {
		return "", ""
	}
	if len(content) > maxInstructions {
		warning = path + " is over 32 KiB. The model gets its start, and can read the rest."
		content = text.Opening(content, maxInstructions) + "\n[Cut here. Read the file for the rest]"
	}
	return fmt.Sprintf("\nFollow %s instructions in %s:\n%s\n", whose, in.files.Name(path), content), warning
}

// enter notes that the agent works at a path, so that the instructions of the folders on
// the way there apply. Those of a dependency are not the project's.
func (in *instructions) enter(path string) {
	folder := paths.Innermost(in.files.Folders(), paths.Real(path))
	if folder == "" || text.Mentions(filepath.ToSlash(path[len(folder):]), "/node_modules/", "/vendor/", "/site-packages/") {
		return
	}
	for dir := path; len(dir) > len(folder); dir = filepath.Dir(dir) {
		in.entered = append(in.entered, dir)
	}
}

// local returns the instructions of the folders just entered that a session's history lacks, the outermost first.
func (in *instructions) local(s *session.Session) (records []session.Record) {
	slices.Sort(in.entered)
	for _, dir := range slices.Compact(in.entered) {
		if in.barren[dir] {
			continue
		}
		name := in.files.Name(dir)
		if _, known := s.Instructed[name]; known {
			continue
		}
		passage, warning := in.readFolder(dir, in.files.Peek)
		if warning != "" {
			records = append(records, event.Warning{Text: warning})
		}
		if passage == "" {
			in.barren[dir] = true
			continue
		}
		told := note("For the files in %s, this comes on top of the rest.%s", name, passage)
		records = append(records, session.Note{Text: s.Redact(told.Text), Folder: name})
	}
	in.entered = nil
	return records
}
