package grammar

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"
)

func atLine(line int, mistake any) error { return fmt.Errorf("line %d: %v", line, mistake) }

func parseJSON(content string) error {
	err := json.Unmarshal([]byte(content), new(json.RawMessage))
	if mistake, ok := errors.AsType[*json.SyntaxError](err); ok {
		return atLine(strings.Count(content[:max(mistake.Offset-1, 0)], "\n")+1, err)
	}
	return err
}

// extrasOfJSON match a comment and a trailing comma. Each also matches a string, so as to pass over what is in one.
var extrasOfJSON = sync.OnceValue(func() []*regexp.Regexp {
	const quoted = `"(?:\\.|[^"\\\n])*"`
	return []*regexp.Regexp{regexp.MustCompile(quoted + `|//.*|(?s:/\*.*?\*/)`), regexp.MustCompile(quoted + `|,\s*[\]}]`)}
})

func parseJSONWithComments(content string) error {
	for _, extra := range extrasOfJSON() {
		content = extra.ReplaceAllStringFunc(content, func(found string) string {
			if found[0] == '/' {
				return strings.Repeat("\n", strings.Count(found, "\n"))
			}
			return strings.TrimPrefix(found, ",")
		})
	}
	return parseJSON(content)
}

func parseTOML(content string) error {
	err := toml.Unmarshal([]byte(content), new(map[string]any))
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		return atLine(line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return err
}

func parseYAML(content string) error {
	documents := yaml.NewDecoder(strings.NewReader(content))
	for {
		var document yaml.Node
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if err := checkKeys(&document); err != nil {
			return err
		}
	}
}

// checkKeys finds a key that a mapping has twice, which is what a wrong indentation often comes to.
func checkKeys(node *yaml.Node) error {
	keys := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Value != "<<" {
			if keys[child.Tag+child.Value] {
				return atLine(child.Line, fmt.Sprintf("the key %q is there twice", child.Value))
			}
			keys[child.Tag+child.Value] = true
		}
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}

func parseGo(content string) error {
	_, err := parser.ParseFile(token.NewFileSet(), "", content, parser.SkipObjectResolution)
	if mistakes, ok := errors.AsType[scanner.ErrorList](err); ok {
		return atLine(mistakes[0].Pos.Line, mistakes[0].Msg)
	}
	return err
}

func parseShell(content string) error {
	_, err := syntax.NewParser().Parse(strings.NewReader(content), "")
	if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
		return atLine(int(mistake.Pos.Line()), mistake.Text)
	}
	return err
}
