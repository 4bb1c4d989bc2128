package tool

import (
	"context"
	"fmt"
	"strings"

	"agentd/agent/tool/language"
	"agentd/internal/text"
)

// watchErrors is called before a file is changed. The function that it returns is called
// afterwards, and describes the errors that the editor has newly found, in any file.
func (env Env) watchErrors(ctx context.Context, path string) (report func() string) {
	const most = 20
	none := func() string { return "" }
	if env.Languages == nil || env.ErrorWait == 0 {
		return none
	}
	path = env.Files.Path(path)
	before, err := env.Languages.Errors(ctx, path, 0)
	if err != nil {
		return none
	}
	return func() string {
		after, _ := env.Languages.Errors(ctx, path, env.ErrorWait)
		// Lines move, so an error is known by its file and its words.
		known := map[language.Location]int{}
		for _, e := range before {
			e.Line = 0
			known[e]++
		}
		var lines []string
		for _, e := range after {
			key := language.Location{Path: e.Path, Message: e.Message}
			if known[key]--; known[key] < 0 && env.Files.CheckRead(e.Path) == nil {
				lines = append(lines, fmt.Sprintf("%s:%d: %s", env.Files.Name(e.Path), e.Line, text.Brief(env.Secrets.Conceal(e.Message), 500)))
			}
		}
		if len(lines) == 0 {
			return ""
		}
		return fmt.Sprintf("\nThe editor now reports %s:\n%s", text.Count(len(lines), "new error"), strings.Join(lines[:min(len(lines), most)], "\n"))
	}
}
