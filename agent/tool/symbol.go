package tool

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentd/agent/policy"
	"agentd/agent/tool/language"
	"agentd/internal/fault"
	"agentd/internal/text"
)

var findDefinition = Spec{
	Name:        "find_definition",
	Description: "Ask the editor's language server where a symbol is defined.",
	Verb:        "Find definition of",
	Kind:        Searches,
	Subject:     "symbol",
	ReadOnly:    true,
	ForHelper:   true,
	Offered:     withLanguages,
	New:         func(Kit) Action { return &locateAction{kind: "definition"} },
}

var findReferences = Spec{
	Name:        "find_references",
	Description: "Ask the editor's language server where a symbol is used.",
	Verb:        "Find uses of",
	Kind:        Searches,
	Subject:     "symbol",
	ReadOnly:    true,
	ForHelper:   true,
	Offered:     withLanguages,
	New:         func(Kit) Action { return &locateAction{kind: "references"} },
}

func withLanguages(kit Kit) bool { return kit.Languages }

// A symbol is named by its line and its name, since models cannot count columns.
type symbol struct {
	Path   string `json:"path"`
	Line   int    `json:"line" doc:"a line that has the symbol, from 1"`
	Symbol string `json:"symbol"`
}

func (s *symbol) Validate(env Env) (string, error) {
	return fmt.Sprintf("%s at %s:%d", s.Symbol, env.Files.Name(s.Path), s.Line), checkText("symbol", &s.Symbol, maxTitle)
}

func (s *symbol) cursor(env Env) (language.Cursor, error) {
	content, err := env.Files.Read(s.Path)
	if err != nil {
		return language.Cursor{}, err
	}
	lines := slices.Collect(text.FileLines(content))
	if s.Line < 1 || s.Line > len(lines) {
		return language.Cursor{}, fault.New(fault.InvalidArgs, "there is no line %d. The file has %s", s.Line, text.Count(len(lines), "line"))
	}
	const edge = `[^\pL\pN_]`
	line := lines[s.Line-1]
	found := regexp.MustCompile(`(?:^|` + edge + `)(` + regexp.QuoteMeta(strings.ToValidUTF8(s.Symbol, "")) + `)(?:$|` + edge + `)`).FindStringSubmatchIndex(line)
	if found == nil {
		return language.Cursor{}, fault.New(fault.NoMatch, "line %d does not have %s. It is: %s", s.Line, s.Symbol, text.Brief(env.Secrets.Conceal(line), 300))
	}
	last := strings.LastIndexAny(s.Symbol, ".:") + 1 // of a qualified name
	return language.Cursor{Path: env.Files.Path(s.Path), Text: content, Offset: len(strings.Join(lines[:s.Line-1], "")) + found[2] + last}, nil
}

// unanswered is no breakdown: most files have no language server.
func unanswered(err error) error {
	if fault.KindOf(err) != fault.Failed {
		return err
	}
	return fault.New(fault.Failed, "the editor cannot do that: %s. Use grep_files, and edit the files yourself", strings.TrimSuffix(text.Brief(err.Error(), 500), "."))
}

type locateAction struct {
	symbol
	kind string
}

func (a *locateAction) describe(c *Call, _ Env) {
	c.Path = a.Path
	c.explores(a.Symbol)
}

func (a *locateAction) Decide(p *policy.Policy) policy.Decision { return p.Read(a.Path) }

func (a *locateAction) Run(ctx context.Context, env Env) (Result, error) {
	const most = 200
	at, err := a.cursor(env)
	if err != nil {
		return Result{}, err
	}
	found, err := env.Languages.Locate(ctx, a.kind, at)
	if err != nil {
		return Result{}, unanswered(err)
	} else if len(found) == 0 {
		return Result{Text: "The language server found nothing. Try grep_files."}, nil
	}
	var out listing
	files := map[string][]string{}
	for _, place := range found[:min(len(found), most)] {
		lines, known := files[place.Path]
		if !known {
			content, _ := env.Files.Peek(place.Path) // one that may not be read is only named
			lines = slices.Collect(text.FileLines(content))
			files[place.Path] = lines
		}
		row := fmt.Sprintf("%s:%d", env.Files.Name(place.Path), place.Line)
		if 0 < place.Line && place.Line <= len(lines) {
			row += ": " + text.Brief(env.Secrets.Conceal(lines[place.Line-1]), 200)
		}
		out.add(row)
	}
	if more := len(found) - out.lines; more > 0 {
		fmt.Fprintf(&out, "[%d more are not shown. Use grep_files with a path_pattern for a part of them]", more)
	}
	return Result{Text: out.String()}, nil
}
