// Package custom owns the finding and reading of the prompts that users keep in files:
// instructions, commands and skills. Names are matched in any letter case, and a broken file
// costs only itself.
package custom

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
)

const (
	maxPrompts     = 100 // commands, and skills
	maxFile        = 256 << 10
	maxName        = 64
	maxDescription = 1024
)

// A Folder is one to look in.
type Folder struct {
	Path string
	Read func(path string) (string, error) // with whatever rules hold there
}

// A Prompt is a command or a skill.
type Prompt struct {
	Name, Description, Body, Path string
	ReadOnly                      bool // it starts a read-only run when the user calls it
	UserOnly                      bool // of a skill: the model must not know of it
}

// Find returns the prompt with a name.
func Find(prompts []Prompt, name string) (Prompt, bool) {
	name = strings.TrimSpace(name)
	for _, p := range prompts {
		if strings.EqualFold(p.Name, name) {
			return p, true
		}
	}
	return Prompt{}, false
}

type kind int

const (
	command kind = iota
	skill
)

// Commands returns the Markdown files of the folders in order of name, and what is wrong
// with any. Of two with one name, the earlier folder's holds.
func Commands(folders ...Folder) ([]Prompt, []string) { return gather(command, folders) }

// Skills is like Commands, for the folders in them that have a SKILL.md.
func Skills(folders ...Folder) ([]Prompt, []string) { return gather(skill, folders) }

// promptFile returns the file and the name of the prompt that an entry of dir stands for. The
// path is "" if it stands for none.
func (k kind) promptFile(dir, entry string) (path, name string) {
	if k == skill {
		return Named(filepath.Join(dir, entry), "SKILL.md"), entry
	}
	ext := filepath.Ext(entry)
	if !strings.EqualFold(ext, ".md") && !strings.EqualFold(ext, ".markdown") {
		return "", ""
	}
	return filepath.Join(dir, entry), strings.TrimSuffix(entry, ext)
}

func gather(k kind, folders []Folder) (all []Prompt, problems []string) {
	for _, folder := range folders {
		dir, entries := listFolder(folder.Path)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") {
				continue // such as an editor's lock, or macOS's ._ files
			}
			path, name := k.promptFile(dir, entry.Name())
			if path == "" {
				if k == command && entry.IsDir() {
					problems = append(problems, filepath.Join(dir, entry.Name())+" is left out: commands in subfolders are not read")
				}
				continue
			}
			p, bad := load(k, folder, path, name)
			if bad != nil {
				problems = append(problems, fmt.Sprintf("%s:%d: %s, so the file is left out", path, bad.line, bad.why))
				continue
			}
			if _, taken := Find(all, p.Name); taken {
				continue
			}
			if len(all) == maxPrompts {
				return all, append(problems, fmt.Sprintf("%s and those after it are left out: %d is the most.", path, maxPrompts))
			}
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b Prompt) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, problems
}

// listFolder returns a folder's path as it is spelled on disk, and its entries if it exists.
func listFolder(path string) (string, []os.DirEntry) {
	path = Named(filepath.Dir(path), filepath.Base(path))
	entries, _ := os.ReadDir(path)
	return path, entries
}

func load(k kind, folder Folder, path, name string) (Prompt, *mistake) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFile {
		return Prompt{}, &mistake{1, "it is over 256 KiB"}
	}
	content, err := folder.Read(path)
	if err != nil {
		return Prompt{}, &mistake{1, text.FirstSentence(err.Error())}
	}
	head, body, bad := splitFrontMatter(Plain(content))
	if bad != nil {
		return Prompt{}, bad
	}
	readOnly, bad := head["read_only"].asBool()
	if bad != nil {
		return Prompt{}, bad
	}
	if body == "" {
		return Prompt{}, &mistake{1, "it has no instructions"}
	}
	description := head["description"].text
	userOnly := false
	if k == skill {
		userOnly, bad = head["disable_model_invocation"].asBool()
		if bad != nil {
			return Prompt{}, bad
		}
		if description == "" && !userOnly { // the model chooses by it
			return Prompt{}, &mistake{1, `it must start with a "description:" between two lines of "---"`}
		}
		name = cmp.Or(head["name"].text, name)
	}
	if description == "" {
		firstLine, _, _ := strings.Cut(body, "\n")
		description = text.Brief(strings.TrimLeft(firstLine, "# "), 80)
	}
	return Prompt{
		Name:        strings.ReplaceAll(text.Brief(name, maxName), " ", "-"),
		Description: text.Brief(description, maxDescription),
		Body:        body,
		Path:        path,
		ReadOnly:    readOnly,
		UserOnly:    userOnly,
	}, nil
}

// ForModel returns the skills that the model may load by itself.
func ForModel(skills []Prompt) []Prompt {
	return slices.DeleteFunc(slices.Clone(skills), func(p Prompt) bool { return p.UserOnly })
}

// Plain returns a file's text with LF endings, and no space around it.
func Plain(content string) string {
	content = strings.TrimPrefix(content, "\ufeff")
	return strings.TrimSpace(text.AllLF(content))
}

// Places returns the folders of the skills in dir, to which links may lead.
func Places(dir string) (all []string) {
	dir, entries := listFolder(dir)
	for _, entry := range entries {
		if path := Named(filepath.Join(dir, entry.Name()), "SKILL.md"); path != "" {
			all = append(all, filepath.Dir(path))
		}
	}
	return all
}

// Named returns the path of the first of these files that dir has, or "". A name with no
// extension is that of a folder. It tries the usual spellings instead of listing a folder that may be huge.
func Named(dir string, names ...string) string {
	for _, name := range names {
		wantFolder := filepath.Ext(name) == ""
		for _, spelling := range spellings(name) {
			path := filepath.Join(dir, spelling)
			if info, err := os.Stat(path); err == nil && info.IsDir() == wantFolder {
				return path
			}
		}
	}
	return ""
}

// spellings returns a name as it is given, and then in the other usual letter cases.
func spellings(name string) []string {
	ext := filepath.Ext(name)
	given := strings.TrimSuffix(name, ext)
	lower := strings.ToLower(given)
	capitalised := strings.ToUpper(given[:1]) + lower[1:]
	var all []string
	for _, stem := range slices.Compact([]string{given, lower, capitalised}) {
		all = append(all, stem+ext, stem+strings.ToUpper(ext))
	}
	return slices.Compact(all)
}

// Expand returns a command's prompt, with what the user added in place of $ARGUMENTS, or
// else at its end.
func (p Prompt) Expand(arguments string) string {
	if strings.Contains(p.Body, "$ARGUMENTS") {
		return strings.ReplaceAll(p.Body, "$ARGUMENTS", arguments)
	}
	return strings.TrimSpace(p.Body + "\n\n" + arguments)
}

// SkillText returns the instructions of a skill whose files are in a folder, as the model gets them.
func SkillText(folder, instructions string) string {
	instructions = strings.ReplaceAll(instructions, "${CLAUDE_SKILL_DIR}", folder)
	return fmt.Sprintf("The skill's own files are in %s, and the paths in it start there.\n\n%s", folder, instructions)
}
