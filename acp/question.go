package acp

import (
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// optionKind gives each choice of a question another kind, since clients bind a key to each kind.
func optionKind(q *present.Question, choice string) sdk.PermissionOptionKind {
	if q.Kind == event.Inquiry {
		return sdk.PermissionOptionKindAllowOnce // none of the model's choices is a refusal
	}
	switch choice {
	case event.ChoiceAllow, event.ChoiceContinue:
		return sdk.PermissionOptionKindAllowOnce
	case event.ChoiceAlways, event.ChoiceEverywhere, event.ChoiceReset, event.ChoiceRewind:
		return sdk.PermissionOptionKindAllowAlways
	case event.ChoiceSave:
		return sdk.PermissionOptionKindRejectAlways
	}
	return sdk.PermissionOptionKindRejectOnce
}

func option(choice string, kind sdk.PermissionOptionKind) sdk.PermissionOption {
	return sdk.PermissionOption{OptionId: sdk.PermissionOptionId(choice), Name: text.Visible(choice), Kind: kind}
}

// belongsToCall reports whether a question is about a call, or is one.
func belongsToCall(q *present.Question) bool {
	return q.Kind == event.ApprovalQuestion || q.Kind == event.Inquiry
}

// showQuestion settles which call shows a question: its own, which is the oldest that is open, or else one made for it.
func (r *relay) showQuestion(q *present.Question) {
	r.question = q
	if belongsToCall(q) && len(r.calls) > 0 {
		r.asking = r.calls[0].id
		return
	}
	r.asking = newCallID()
	r.update(sdk.StartToolCall(r.asking, r.titleOfQuestion(q), sdk.WithStartKind(sdk.ToolKindOther), sdk.WithStartStatus(sdk.ToolCallStatusPending)))
}

func (r *relay) titleOfQuestion(q *present.Question) string {
	return text.Join(": ", r.name, text.Visible(q.Title))
}

// openQuestion asks the client, and does not wait for the answer.
func (r *relay) openQuestion(q *present.Question) {
	r.showQuestion(q)
	title := r.titleOfQuestion(q)
	ask := r.await
	if q.Kind == event.Inquiry {
		title = markdown(q.Title)
		ask = r.inquire
	}
	var content []sdk.ToolCallContent
	if q.Reason != "" {
		content = append(content, sdk.ToolContent(sdk.TextBlock(markdown(q.Reason))))
	}
	if q.Diff {
		content = append(content, r.diffs(q.Edit, q.Details)...)
	} else if q.Details != "" {
		content = append(content, block(q.Details))
	}
	req := sdk.RequestPermissionRequest{SessionId: r.id, ToolCall: sdk.ToolCallUpdate{
		ToolCallId: r.asking, Title: sdk.PatchSet(title), Status: sdk.PatchSet(sdk.ToolCallStatusPending), Content: sdk.PatchSet(content),
	}}
	for _, choice := range q.Choices {
		req.Options = append(req.Options, option(choice, optionKind(q, choice)))
	}
	var ctx context.Context
	ctx, r.withdraw = context.WithCancel(context.Background())
	go ask(ctx, q, req)
}

// await gives the run the client's answer. Without one the run is stopped: that is what a
// cancelled request means, and after an error nobody else could answer.
func (r *relay) await(ctx context.Context, q *present.Question, req sdk.RequestPermissionRequest) {
	response, err := r.conn.RequestPermission(ctx, req)
	switch chosen := response.Outcome.Selected; {
	case ctx.Err() != nil || gone(r.conn):
	case err == nil && chosen == nil:
		r.live.Stop()
	case err == nil && q.Kind == event.Inquiry && chosen.OptionId == event.ChoiceGuide:
		r.yieldForWords()
	case err == nil && slices.Contains(q.Choices, string(chosen.OptionId)):
		_ = r.live.Answer(q.ID, string(chosen.OptionId))
	default:
		r.note("The editor gave no answer to this question, so the run stops: " + q.Text())
		r.live.Stop()
	}
}

func (r *relay) closeQuestion(row present.Row) {
	if r.withdraw != nil {
		r.withdraw()
	}
	switch {
	case r.asking == "":
	case len(r.calls) > 0 && r.calls[0].id == r.asking:
		r.update(sdk.UpdateToolCall(r.asking, sdk.WithUpdateTitle(titleOf(r.calls[0].Row)), sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)))
	case row.Question.Choice == "":
		r.update(sdk.UpdateToolCall(r.asking, sdk.WithUpdateStatus(sdk.ToolCallStatusFailed)))
	default:
		chosen := []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(row.Text))}
		r.update(sdk.UpdateToolCall(r.asking, sdk.WithUpdateStatus(sdk.ToolCallStatusCompleted), sdk.WithUpdateContent(chosen)))
	}
	r.asking = ""
}
