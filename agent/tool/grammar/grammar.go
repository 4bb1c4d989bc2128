// Package grammar owns the check whether a change has broken the syntax of a file.
package grammar

import (
	"context"
	"path"
	"strings"
)

// maxChecked is the size of the largest file that is worth the wait.
const maxChecked = 2 << 20

// A Finder returns a program that the user has installed and the environment to run it in, or "".
type Finder func(name string) (program string, env []string)

// A language has a name, and a parser that returns the first mistake in a text.
type language struct {
	name  string
	parse func(content string) error
}

// A Mistake is the first place at which a file is not valid.
type Mistake struct {
	Language string
	Err      error
}

// Broken returns the mistake in the new text of a file, or nil. A file that was not valid before has
// none: it may be a template, or in a dialect that the parser does not know.
func Broken(ctx context.Context, name, before, after string, find Finder) *Mistake {
	if len(after) > maxChecked || strings.TrimSpace(after) == "" {
		return nil
	}
	l, known := languageOf(ctx, name, before, after, find)
	if !known {
		return nil
	}
	err := l.parse(after)
	if err == nil || strings.TrimSpace(before) != "" && l.parse(before) != nil {
		return nil
	}
	return &Mistake{Language: l.name, Err: err}
}

func languageOf(ctx context.Context, name, before, after string, find Finder) (l language, known bool) {
	extension := strings.ToLower(path.Ext(name))
	if program := interpreterOf(after); program != "" && (extension == "" || extension == ".sh") {
		extension = map[string]string{"sh": ".sh", "bash": ".sh", "dash": ".sh", "python": ".py", "node": ".js"}[program]
	}
	switch extension {
	case ".json", ".jsonc":
		if takesComments(name) || before != "" && parseJSON(before) != nil {
			return language{"JSON", parseJSONWithComments}, true
		}
		return language{"JSON", parseJSON}, true
	case ".toml":
		return language{"TOML", parseTOML}, true
	case ".yaml", ".yml":
		return language{"YAML", parseYAML}, !isTemplate(after)
	case ".go":
		return language{"Go", parseGo}, true
	case ".sh", ".bash":
		return language{"shell", parseShell}, true
	case ".py", ".pyi":
		return language{"Python", func(content string) error { return parsePython(ctx, content, find) }}, true
	case ".js", ".mjs", ".cjs":
		return language{"JavaScript", func(content string) error { return parseJavaScript(ctx, content, find) }}, !needsCompiler(after)
	}
	return language{}, false
}

// interpreterOf returns the program that a script's first line names, without its version.
func interpreterOf(content string) string {
	first, _, _ := strings.Cut(content, "\n")
	command, isScript := strings.CutPrefix(first, "#!")
	if !isScript {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		if program := path.Base(word); program != "env" && !strings.HasPrefix(word, "-") {
			return strings.TrimRight(program, "0123456789.")
		}
	}
	return ""
}

// takesComments reports whether the program that reads a JSON file allows them.
func takesComments(name string) bool {
	base := path.Base(name)
	folder := path.Base(path.Dir(name))
	for _, start := range []string{"tsconfig", "jsconfig", "devcontainer", ".devcontainer", ".eslintrc", "appsettings", "turbo."} {
		if strings.HasPrefix(base, start) {
			return true
		}
	}
	return path.Ext(name) == ".jsonc" || folder == ".vscode" || folder == ".zed"
}

// isTemplate reports whether YAML is Helm's or Jinja's. The ${{ }} of a GitHub workflow is plain text.
func isTemplate(content string) bool {
	return strings.Contains(strings.ReplaceAll(content, "${{", ""), "{{") || strings.Contains(content, "{%")
}

// needsCompiler reports whether JavaScript may have JSX, Flow's types or decorators, which Node does not read.
func needsCompiler(content string) bool {
	for line := range strings.Lines(content) {
		if strings.HasPrefix(strings.TrimSpace(line), "@") {
			return true
		}
	}
	return strings.Contains(content, "</") || strings.Contains(content, "/>") || strings.Contains(content, "@flow")
}
