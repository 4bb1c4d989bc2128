package terminal

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// wordsOf splits a line as a shell would, which is how terminals quote a dropped file. But the
// line is prose too: an apostrophe within a word, or one that is never closed, quotes nothing.
func wordsOf(line string) (words []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimLeft(line, " \t") {
		var word string
		word, line = cutWord(line)
		words = append(words, word)
	}
	return words
}

func cutWord(line string) (word, rest string) {
	const escapes = filepath.Separator != '\\' // on Windows a backslash is part of the path
	mayQuote := line[0] == '\'' || line[0] == '"'
	var b strings.Builder
	for line != "" && line[0] != ' ' && line[0] != '\t' {
		first := line[:1]
		line = line[1:]
		switch {
		case first == `\` && escapes && line != "":
			b.WriteString(line[:1])
			line = line[1:]
		case (first == "'" || first == `"`) && mayQuote && strings.Contains(line, first):
			var quoted string
			quoted, line, _ = strings.Cut(line, first)
			b.WriteString(quoted)
		default:
			b.WriteString(first)
		}
	}
	return b.String(), line
}

// pathOf returns the path that a word stands for, without any punctuation of the sentence around it.
func pathOf(word string) string {
	if bare := expand(strings.TrimRight(word, ".,;:?!")); isFile(bare) {
		return bare
	}
	return expand(word)
}

// expand returns the path of a file: URI or of one that starts with ~, and any other as it is.
func expand(path string) string {
	if uri, err := url.Parse(path); err == nil && uri.Scheme == "file" && uri.Path != "" {
		if filepath.VolumeName(uri.Path[1:]) != "" {
			return filepath.FromSlash(uri.Path[1:]) // /C:/work
		}
		return filepath.FromSlash(uri.Path)
	}
	home, err := os.UserHomeDir()
	if below, ok := strings.CutPrefix(path, "~/"); ok && err == nil {
		return filepath.Join(home, below)
	}
	return path
}
