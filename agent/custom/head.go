package custom

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxHead = 16 << 10

// A value is what the front matter gives a key. The zero value is that of a key left out.
type value struct {
	key  string // as it is spelled there
	text string
	line int
}

func (v value) asBool() (bool, *mistake) {
	// A comment is still there if the value was read leniently.
	word, _, _ := strings.Cut(strings.ToLower(v.text), " #")
	switch strings.TrimSpace(word) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off", "":
		return false, nil
	}
	return false, &mistake{v.line, v.key + " must be true or false"}
}

// A mistake is why a file is left out.
type mistake struct {
	line int
	why  string
}

// splitFrontMatter returns the plain values of a file's front matter, by keys in lower case,
// and the text after it.
func splitFrontMatter(content string) (head map[string]value, body string, bad *mistake) {
	lines := strings.Split(content, "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	if !isFence(lines[0]) {
		return nil, content, nil
	}
	lines = lines[1:]
	end := slices.IndexFunc(lines, isFence)
	if end < 0 {
		return nil, "", &mistake{1, `no second "---" ends the front matter`}
	}
	body = strings.TrimSpace(strings.Join(lines[end+1:], "\n"))
	head, bad = parseHead(lines[:end])
	if bad == nil {
		return head, body, nil
	}
	// People write "description: Use when: …", and other agents let them.
	if lenient, stillBad := parseHead(quoteValues(lines[:end])); stillBad == nil {
		return lenient, body, nil
	}
	return nil, body, bad
}

func parseHead(lines []string) (map[string]value, *mistake) {
	source := "\n" + strings.Join(lines, "\n") // so that its lines count as the file's
	if len(source) > maxHead {
		return nil, &mistake{1, "the front matter is over 16 KiB"}
	}
	var document yaml.Node // a node expands no alias
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return nil, yamlMistake(err.Error())
	}
	head := map[string]value{}
	for _, root := range document.Content {
		if root.Kind != yaml.MappingNode {
			return nil, &mistake{root.Line, `the front matter must have lines such as "description: …"`}
		}
		for pair := range slices.Chunk(root.Content, 2) {
			key := strings.ReplaceAll(strings.ToLower(pair[0].Value), "-", "_")
			head[key] = value{key: pair[0].Value, text: strings.TrimSpace(pair[1].Value), line: pair[0].Line}
		}
	}
	return head, nil
}

// yamlMistake reads the library's message, since its errors have no field for the line.
func yamlMistake(message string) *mistake {
	line := 2 // the first of the front matter
	_, _ = fmt.Sscanf(message, "yaml: line %d:", &line)
	reason := message[strings.LastIndex(message, ": ")+2:]
	return &mistake{line, "the front matter is not YAML (" + reason + ")"}
}

// quoteValues makes a string of the value on each line that is a whole entry.
func quoteValues(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		key, rest, _ := strings.Cut(line, ":")
		rest = strings.TrimSpace(rest)
		if rest == "" || strings.ContainsAny(key, " \t") {
			continue
		}
		if strings.ContainsAny(rest[:1], `"'|>`) {
			continue // it is a string already
		}
		lines[i] = key + ": '" + strings.ReplaceAll(rest, "'", "''") + "'"
	}
	return lines
}
