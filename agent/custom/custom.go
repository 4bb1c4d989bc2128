// Package custom finds the prompts that users keep in files: instructions, commands and
// skills. Names are matched in any letter case, and a broken file costs only itself.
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
	ReadOnly                      bool // of a command
}

// Find returns the prompt with a name.
func Find(prompts []Prompt, name string) (Prompt, bool) {
	if i := slices.IndexFunc(prompts, func(p Prompt) bool { return strings.EqualFold(p.Name, strings.TrimSpace(name)) }); i >= 0 {
		return prompts[i], true
	}
	return Prompt{}, false
}

// Commands returns the Markdown files of the folders in order of name, and what is wrong
// with any. Of two with one name, the earlier folder's holds.
func Commands(folders ...Folder) ([]Prompt, []string) {
	return gather(folders, func(dir, entry string) (path, name string) {
		if ext := filepath.Ext(entry); strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown") {
			return filepath.Join(dir, entry), strings.TrimSuffix(entry, ext)
		}
		return "", ""
	}, false)
}

// Skills is like Commands, for the folders in them that have a SKILL.md.
func Skills(folders ...Folder) ([]Prompt, []string) {
	return gather(folders, func(dir, entry string) (path, name string) {
		return Named(filepath.Join(dir, entry), "SKILL.md"), entry
	}, true)
}

func gather(folders []Folder, file func(dir, entry string) (path, name string), isSkill bool) (all []Prompt, problems []string) {
	for _, folder := range folders {
		folder.Path = Named(filepath.Dir(folder.Path), filepath.Base(folder.Path))
		entries, _ := os.ReadDir(folder.Path)
		for _, entry := range entries {
			path, name := file(folder.Path, entry.Name())
			if strings.HasPrefix(entry.Name(), ".") { // such as an editor's lock, or macOS's ._ files
				continue
			} else if path == "" {
				if entry.IsDir() && !isSkill {
					problems = append(problems, filepath.Join(folder.Path, entry.Name())+" is left out: commands in subfolders are not read")
				}
				continue
			}
			p, err := load(folder, path, name, isSkill)
			if _, taken := Find(all, p.Name); err != nil {
				problems = append(problems, err.Error())
			} else if !taken && len(all) == maxPrompts {
				return all, append(problems, fmt.Sprintf("%s and those after it are left out: %d is the most.", path, maxPrompts))
			} else if !taken {
				all = append(all, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b Prompt) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, problems
}

func load(folder Folder, path, name string, isSkill bool) (Prompt, error) {
	problem := func(line int, why string) (Prompt, error) {
		return Prompt{}, fmt.Errorf("%s:%d: %s, so the file is left out", path, line, why)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxFile {
		return problem(1, "it is over 256 KiB")
	}
	content, err := folder.Read(path)
	if err != nil {
		return problem(1, text.FirstSentence(err.Error()))
	}
	head, body, bad := split(Plain(content))
	flag, _, _ := strings.Cut(strings.ToLower(head["read_only"].text), " #")
	readOnly, known := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false, "": false}[strings.TrimSpace(flag)]
	switch {
	case bad != nil:
		return problem(bad.line, bad.why)
	case !known:
		return problem(head["read_only"].line, "read_only must be true or false")
	case body == "":
		return problem(1, "it has no instructions")
	case isSkill && head["description"].text == "":
		return problem(1, `it must start with a "description:" between two lines of "---"`)
	case isSkill:
		name = cmp.Or(head["name"].text, name)
	}
	first, _, _ := strings.Cut(body, "\n")
	return Prompt{
		Name: strings.ReplaceAll(text.Brief(name, 64), " ", "-"), Body: body, Path: path,
		Description: text.Brief(cmp.Or(head["description"].text, text.Brief(strings.TrimLeft(first, "# "), 80)), maxDescription),
		ReadOnly:    readOnly,
	}, nil
}

// Plain returns a file's text with LF endings, and no space around it.
func Plain(content string) string {
	return strings.TrimSpace(strings.ReplaceAll(text.LF(strings.TrimPrefix(content, "\ufeff")), "\r", "\n"))
}

// Places returns the folders of the skills in dir, to which links may lead.
func Places(dir string) (all []string) {
	dir = Named(filepath.Dir(dir), filepath.Base(dir))
	entries, _ := os.ReadDir(dir)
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
		ext := filepath.Ext(name)
		for _, stem := range spellings(strings.TrimSuffix(name, ext)) {
			for _, ext := range slices.Compact([]string{ext, strings.ToUpper(ext)}) {
				if info, err := os.Stat(filepath.Join(dir, stem+ext)); err == nil && info.IsDir() == (ext == "") {
					return filepath.Join(dir, stem+ext)
				}
			}
		}
	}
	return ""
}

func spellings(word string) []string {
	lower := strings.ToLower(word)
	return slices.Compact([]string{word, lower, strings.ToUpper(word[:1]) + lower[1:]})
}

// Expand returns a command's prompt, with what the user added in place of $ARGUMENTS, or
// else at its end.
func (p Prompt) Expand(arguments string) string {
	if strings.Contains(p.Body, "$ARGUMENTS") {
		return strings.ReplaceAll(p.Body, "$ARGUMENTS", arguments)
	}
	return strings.TrimSpace(p.Body + "\n\n" + arguments)
}
