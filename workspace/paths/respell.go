package paths

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"agentd/internal/text"
)

// Respell returns a path from the real folder dir with each step spelled as it is on disk, where
// that differs only in ways that nobody sees: see [text.PlainName]. A step that is there as it is
// given, or that nothing looks like, stays.
//
// If a step looks like several names, the path stays too, and those are returned as twins.
func Respell(dir, path string) (respelled string, twins []string) {
	if !mayHaveTwin(path) {
		return path, nil
	}
	for step := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		alike := namesFor(dir, respelled, step)
		if len(alike) > 1 {
			return path, alike
		}
		if len(alike) == 1 {
			step = alike[0]
		}
		respelled += step + "/"
	}
	return filepath.FromSlash(strings.TrimSuffix(respelled, "/")), nil
}

func mayHaveTwin(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf })
}

// namesFor returns the names that look like one that is missing from a folder, which starts at dir.
func namesFor(dir, folder, name string) []string {
	if !mayHaveTwin(name) {
		return nil
	}
	folder, err := Resolve(dir, folder, true)
	if err != nil || Exists(filepath.Join(folder, name)) {
		return nil
	}
	plain := text.PlainName(name)
	entries, _ := os.ReadDir(folder) // an unreadable folder is an empty one
	var alike []string
	for _, entry := range entries {
		if text.PlainName(entry.Name()) == plain {
			alike = append(alike, entry.Name())
		}
	}
	return alike
}
