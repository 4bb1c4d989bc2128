package lsp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/internal/text"
)

func (s *server) transcript(ctx context.Context, arg argument) (any, error) {
	session, events, err := s.stored(ctx, arg)
	if err != nil {
		return nil, err
	}
	u, err := s.writePage(session.ID+".md", markdown(session, events))
	if err != nil {
		return nil, fmt.Errorf("cannot write the transcript: %w", err)
	}
	s.spawn(func() {
		if !s.showPage(u, true) {
			s.show(protocol.MessageTypeInfo, "The transcript is in "+u.FsPath())
		}
	})
	return map[string]any{"session": session.ID, "uri": u}, nil
}

func markdown(session agent.Session, events []agent.Event) string {
	const resultLines = 20
	var b strings.Builder
	block := func(format string, args ...any) { fmt.Fprintf(&b, "\n"+format+"\n", args...) }
	fmt.Fprintf(&b, "# Session %s\n", session.ID)
	for _, event := range events {
		switch e := event.(type) {
		case agent.Prompt:
			block("## You\n\n%s", e.Text)
			if e.About != "" {
				block("About `%s`", e.About)
			}
			block("## Agent")
		case agent.Steering:
			block("## You\n\n%s\n\n## Agent", e.Text)
		case agent.Notice:
			block("**Told to the model:** %s", e.Text)
		case agent.Turn:
			block("*%v*", e)
		case agent.Plan:
			block("*%s*", e.Progress())
		case agent.Report:
			block("%s", reportBlock(e.Text))
		case agent.Text:
			block("%s", strings.TrimSpace(e.Text))
		case agent.ToolResult:
			block("**%s** `%s`", e.Tool, e.Subject)
			lines := text.Lines(e.Text)
			if len(lines) > resultLines {
				cut := fmt.Sprintf("[%s]\n", text.Count(len(lines)-resultLines, "more line"))
				lines = append(append(lines[:resultLines/2:resultLines/2], cut), lines[len(lines)-resultLines/2:]...)
			}
			if e.Diff != "" {
				block("%s", text.Fence("diff", e.Diff))
			} else {
				block("%s", text.Fence("text", strings.Join(lines, "")))
			}
		case agent.Question:
			block("**Question**\n\n%s", text.Fence("text", strings.TrimSpace(e.Text+"\n"+e.Details)))
		case agent.Answer:
			block("**Your answer:** %s", cmp.Or(e.Choice, "none"))
		case agent.Undo:
			block("**Undo**\n\n%s", text.Fence("text", e.String()))
		case agent.Compaction:
			block("*%v*", e)
		case agent.Rollback:
			block("*%s*", e.Reason)
		case agent.Explanation:
			block("**Asked why, the model said:** %s", e.Text)
		case agent.Warning:
			block("**Warning:** %s", e.Text)
		case agent.Result:
			block("*%s*", outcome(e))
		}
	}
	return b.String()
}
