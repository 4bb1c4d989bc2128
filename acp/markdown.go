package acp

import (
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/internal/text"
)

// note shows agentd's own words, set apart from the model's.
func (s *openSession) note(words string) {
	s.say("> " + strings.ReplaceAll(markdown(words), "\n", "\n> "))
}

// say shows Markdown of agentd's own, as paragraphs by themselves.
func (s *openSession) say(paragraphs string) {
	s.update(sdk.UpdateAgentMessageText("\n\n" + paragraphs + "\n\n"))
}

// think is like [openSession.note], for a detail that a client may fold away.
func (s *openSession) think(words string) {
	s.update(sdk.UpdateAgentThoughtText(markdown(words) + "\n\n"))
}

// markdown keeps a text's lines, and lets nothing in it become a link, an image or HTML.
func markdown(s string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "<", `\<`, "\n", "  \n").Replace(text.Visible(s))
}

// block returns text that a client shows as it is.
func block(s string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(text.Fence("", text.Visible(s))))
}
