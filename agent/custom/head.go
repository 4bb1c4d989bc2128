package custom

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxHead = 16 << 10

type value struct {
	text string
	line int
}

type mistake struct {
	line int
	why  string
}

// split returns the plain values of a file's front matter, by keys in lower case, and the
// text after it.
func split(content string) (head map[string]value, body string, bad *mistake) {
	lines := strings.Split(content, "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	if !isFence(lines[0]) {
		return nil, content, nil
	}
	end := 1 + slices.IndexFunc(lines[1:], isFence)
	if end == 0 {
		return nil, "", &mistake{1, `no second "---" ends the front matter`}
	}
	if head, bad = parseHead(lines[1:end]); bad != nil {
		// People write "description: Use when: …", and other agents let them.
		if lenient, again := parseHead(quoted(lines[1:end])); again == nil {
			head, bad = lenient, nil
		}
	}
	return head, strings.TrimSpace(strings.Join(lines[end+1:], "\n")), bad
}

func parseHead(lines []string) (map[string]value, *mistake) {
	source := "\n" + strings.Join(lines, "\n") // so that its lines count as the file's
	if len(source) > maxHead {
		return nil, &mistake{1, "the front matter is over 16 KiB"}
	}
	var document yaml.Node // a node expands no alias
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		bad := &mistake{line: 2}
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &bad.line)
		bad.why = "the front matter is not YAML (" + err.Error()[strings.LastIndex(err.Error(), ": ")+2:] + ")"
		return nil, bad
	}
	head := map[string]value{}
	for _, root := range document.Content {
		if root.Kind != yaml.MappingNode {
			return nil, &mistake{root.Line, `the front matter must have lines such as "description: …"`}
		}
		for pair := range slices.Chunk(root.Content, 2) {
			head[strings.ReplaceAll(strings.ToLower(pair[0].Value), "-", "_")] = value{strings.TrimSpace(pair[1].Value), pair[0].Line}
		}
	}
	return head, nil
}

// quoted makes a string of the value on each line that is a whole entry.
func quoted(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		key, rest, ok := strings.Cut(line, ":")
		if rest = strings.TrimSpace(rest); ok && rest != "" && !strings.ContainsAny(key, " \t") && !strings.ContainsAny(rest[:1], `"'|>`) {
			lines[i] = key + ": '" + strings.ReplaceAll(rest, "'", "''") + "'"
		}
	}
	return lines
}
