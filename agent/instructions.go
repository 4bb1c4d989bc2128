package agent

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agentd/agent/custom"
	"agentd/internal/text"
)

const maxInstructions = 32 << 10 // of each file

func instructionsIn(dir string) string { return custom.Named(dir, "AGENTS.md", "CLAUDE.md") }

// systemPrompt returns a prompt with the user's and the folders' instructions, and
// warnings about those that it could not take in.
func (r *Run) systemPrompt(base string) (prompt string, warnings []string) {
	var b strings.Builder
	files := r.env.Files
	take := func(whose, path string, read func(string) (string, error)) {
		if path != "" {
			instructions, warning := readInstructions(whose, files.Name(path), path, read)
			if b.WriteString(instructions); warning != "" {
				warnings = append(warnings, warning)
			}
		}
	}
	fmt.Fprintf(&b, "%s\nThe workspace is %s, on %s. Relative paths start there.\n", base, files.Dir(), runtime.GOOS)
	if r.userDir != "" && !slices.Contains(r.ws.Folders(), r.userDir) {
		take("the user's own", custom.Named(r.userDir, "AGENTS.md"), readOwnFile)
	}
	for _, folder := range r.ws.Folders() {
		if folder != files.Dir() {
			fmt.Fprintf(&b, "\n%s is part of the workspace too. Use absolute paths for it.\n", folder)
		}
		take("the project's", instructionsIn(folder), files.Peek)
	}
	return r.redact(b.String()), warnings
}

func readInstructions(whose, name, path string, read func(string) (string, error)) (instructions, warning string) {
	content, err := read(path)
	switch content = custom.Plain(content); {
	case err != nil:
		return "", fmt.Sprintf("%s is ignored: %s.", path, text.FirstSentence(err.Error()))
	case content == "":
		return "", ""
	case len(content) > maxInstructions:
		warning = path + " is over 32 KiB. The model gets its start, and can read the rest."
		content = text.Head(content, maxInstructions) + "\n[Cut here. Read the file for the rest]"
	}
	return fmt.Sprintf("\nFollow %s instructions in %s:\n%s\n", whose, name, content), warning
}

// visits are the folders that a run has worked in, as far as instructions go.
type visits struct {
	entered []string        // since the last step; some may be files
	barren  map[string]bool // known to have no instructions
}

// enter notes that the agent works at a path, so that the instructions of the folders on
// the way there apply. Those of a dependency are not the project's.
func (r *Run) enter(path string) {
	folder := r.ws.FolderOf(path)
	if folder == "" || text.Mentions(filepath.ToSlash(path[len(folder):]), "/node_modules/", "/vendor/", "/site-packages/") {
		return
	}
	for dir := path; len(dir) > len(folder); dir = filepath.Dir(dir) {
		r.visits.entered = append(r.visits.entered, dir)
	}
}

// localInstructions returns those of the folders just entered that the history lacks, the
// outermost first.
func (r *Run) localInstructions() (records []record) {
	v := &r.visits
	slices.Sort(v.entered)
	for _, dir := range slices.Compact(v.entered) {
		if _, known := r.conversation.instructed[dir]; known || v.barren[dir] {
			continue
		}
		var instructions, warning string
		if path := instructionsIn(dir); path != "" {
			instructions, warning = readInstructions("the project's", r.env.Files.Name(path), path, r.env.Files.Peek)
		}
		if warning != "" {
			records = append(records, Warning{warning})
		}
		if v.barren[dir] = instructions == ""; !v.barren[dir] {
			records = append(records, noteRecord{Text: r.redact("[agentd] For the files in " + r.env.Files.Name(dir) + ", this comes on top of the rest." + instructions), Folder: dir})
		}
	}
	v.entered = nil
	return records
}
