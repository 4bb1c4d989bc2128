package tool

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentd/agent/policy"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/command"
)

func astGrep(program string) tool {
	return tool{
		"ast_grep",
		"Search code by its syntax. In the pattern, $A is any one node and $$$A any number, as in foo($$$ARGS).",
		func() Action { return &astGrepAction{program: program} },
	}
}

type astGrepAction struct {
	searching
	Language string `json:"language,omitzero"`
	Path     string `json:"path,omitzero"`

	program string
}

func (a *astGrepAction) Validate(Env) (string, error) { return a.Pattern, nil }

func (a *astGrepAction) Decide(p *policy.Policy) policy.Decision { return p.Read(cmp.Or(a.Path, ".")) }

func (a *astGrepAction) Run(ctx context.Context, env Env) (Output, error) {
	entry, err := env.Files.Stat(cmp.Or(a.Path, "."))
	if err != nil {
		return Output{}, err
	}
	// The workspace's own sgconfig.yml could name a library to load.
	words := []string{a.program, "run", "--config=/dev/null", "--heading=never", "--color=never", "--threads=1", "--pattern=" + a.Pattern}
	if a.Language != "" {
		words = append(words, "--lang="+a.Language)
	}
	words = append(words, "--", entry.Name)
	for i, word := range words {
		if words[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return Output{}, fault.New(fault.InvalidArgs, "the arguments must not hold NUL bytes")
		}
	}
	ran, err := env.Files.Run(ctx, command.Command{Script: strings.Join(words, " "), Timeout: searchTimeout, ReadOnly: true})
	switch {
	case err != nil:
		return Output{}, err
	case ran.Status == 2 || ran.Status == 8:
		return Output{}, fault.New(fault.InvalidArgs, "ast-grep says: %s. Mend the pattern or the language, or use grep_files", text.Brief(ran.Text, 500))
	case ran.Status > 1:
		return Output{}, fault.Breakdown(fault.Failed, "ast-grep failed: %s. Use grep_files", text.Brief(ran.Text, 500))
	}
	var out listing
	for line := range strings.Lines(ran.Text) {
		// ast-grep knows nothing of protected files.
		name, _, _ := strings.Cut(line, ":")
		if kind := fault.KindOf(env.Files.CheckRead(name)); kind != fault.Protected && kind != fault.Denied {
			out.add(strings.TrimSuffix(line, "\n"))
		}
	}
	if out.lines == 0 {
		out.add("[No matches]")
	}
	fmt.Fprint(&out, strings.Join(ran.Notes, "\n"))
	return Output{Text: out.String(), Unsaved: ran.Unsaved}, nil
}

func (*astGrepAction) describe(c *Call, _ Env) { c.explores(c.Subject) }
