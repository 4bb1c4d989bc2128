package acp

import (
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/event"
	"agentd/internal/text"
)

// showFinding shows one of a review's as a finished call, since only a call has a place that a client can go to.
func (r *relay) showFinding(finding event.Finding) {
	place := text.CodeSpan(text.Visible(fmt.Sprintf("%s:%d", finding.Path, finding.Line)))
	title := text.Join(" ", place, markdown(text.Join(": ", finding.Severity, text.Brief(finding.Text, 80))))
	var locations []sdk.ToolCallLocation
	if !r.isolated {
		locations = append(locations, sdk.ToolCallLocation{Path: r.pathOf(finding.Path), Line: new(int64(finding.Line))})
	}
	r.update(sdk.StartToolCall(newCallID(), title,
		sdk.WithStartKind(sdk.ToolKindRead),
		sdk.WithStartStatus(sdk.ToolCallStatusCompleted),
		sdk.WithStartLocations(locations),
		sdk.WithStartContent([]sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(markdown(finding.Text)))}),
	))
}
