package tool

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentd/agent/policy"
	"agentd/internal/environ"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/command"
)

var astGrep = Spec{
	Name:        "ast_grep",
	Description: "Search code by its syntax. In the pattern, $A is any one node and $$$A any number, as in foo($$$ARGS).",
	Verb:        "Search for",
	Kind:        Searches,
	Subject:     "pattern",
	ReadOnly:    true,
	ForHelper:   true,
	Offered:     func(kit Kit) bool { return kit.AstGrep != "" },
	New:         func(kit Kit) Action { return &astGrepAction{program: kit.AstGrep} },
}

// FindAstGrep returns the program for [Kit.AstGrep] on the PATH of an environment, or "".
func FindAstGrep(env []string) string {
	program, _ := environ.FindProgram(env, "ast-grep") // without it, the tool is not offered
	return program
}

type astGrepAction struct {
	searching
	Language string `json:"language,omitzero"`
	Path     string `json:"path,omitzero"`

	program string
}

func (a *astGrepAction) Validate(Env) (string, error) { return a.Pattern, nil }

func (a *astGrepAction) Decide(p *policy.Policy) policy.Decision { return p.Read(cmp.Or(a.Path, ".")) }

func (a *astGrepAction) Run(ctx context.Context, env Env) (Result, error) {
	entry, err := env.Files.Stat(cmp.Or(a.Path, "."))
	if err != nil {
		return Result{}, err
	}
	// The workspace's own sgconfig.yml could name a library to load.
	words := []string{a.program, "run", "--config=/dev/null", "--heading=never", "--color=never", "--threads=1", "--pattern=" + a.Pattern}
	if a.Language != "" {
		words = append(words, "--lang="+a.Language)
	}
	words = append(words, "--", entry.Name)
	for i, word := range words {
		if words[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return Result{}, fault.New(fault.InvalidArgs, "the arguments must not hold NUL bytes")
		}
	}
	ran, err := env.Commands.Run(ctx, command.Command{Script: strings.Join(words, " "), Timeout: searchTimeout, ReadOnly: true})
	switch {
	case err != nil:
		return Result{}, err
	case ran.Status == 2 || ran.Status == 8:
		return Result{}, fault.New(fault.InvalidArgs, "ast-grep says: %s. Mend the pattern or the language, or use grep_files", text.Brief(ran.Text, 500))
	case ran.Status > 1:
		return Result{}, fault.Breakdown(fault.Failed, "ast-grep failed: %s. Use grep_files", text.Brief(ran.Text, 500))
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
	return Result{Text: out.String(), Unseen: ran.Unseen}, nil
}

func (*astGrepAction) describe(c *Call, _ Env) { c.explores(c.Subject) }

func (a *astGrepAction) fallback(string) string {
	return useInstead("grep_files", map[string]string{"pattern": asRegexp(a.Pattern), "path": a.Path})
}

// asRegexp turns an ast-grep pattern into an expression for its first line.
func asRegexp(pattern string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(pattern), "\n")
	literals := regexp.MustCompile(`\$+[A-Z_\d]*`).Split(line, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	return strings.Join(literals, ".*")
}
