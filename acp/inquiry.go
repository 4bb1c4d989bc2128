package acp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// The fields of the form for a question of the model's.
const (
	choiceField = "choice"
	wordsField  = "words"
)

// inquire puts the model's own question to the user: as a form, which has room for words, or
// else as a request for permission with one more option, which leaves the answer to the next message.
func (r *relay) inquire(ctx context.Context, q *present.Question, req sdk.RequestPermissionRequest) {
	if can := r.can.Elicitation; can != nil && can.Form != nil {
		response, err := r.conn.CreateElicitation(ctx, formFor(q, sdk.ElicitationSessionScope{SessionId: r.id, ToolCallId: &req.ToolCall.ToolCallId}))
		if ctx.Err() != nil || gone(r.conn) {
			return
		}
		if err == nil {
			r.takeForm(q, response)
			return
		}
	}
	inWords := sdk.PermissionOption{OptionId: event.ChoiceGuide, Name: "Answer in Words…", Kind: sdk.PermissionOptionKindRejectOnce}
	req.Options = append(req.Options, inWords)
	r.await(ctx, q, req)
}

func formFor(q *present.Question, scope sdk.ElicitationSessionScope) sdk.CreateElicitationRequest {
	choice := &sdk.ElicitationPropertySchemaString{Title: new("Your choice")}
	for _, one := range q.Choices {
		choice.OneOf = append(choice.OneOf, sdk.EnumOption{Const: one, Title: text.Visible(one)})
	}
	fields := map[string]sdk.ElicitationPropertySchema{
		choiceField: {String: choice},
		wordsField:  {String: &sdk.ElicitationPropertySchemaString{Title: new("In your own words")}},
	}
	return sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Session:         &scope,
		Message:         text.Visible(q.Text()),
		RequestedSchema: sdk.ElicitationSchema{Type: sdk.ElicitationSchemaTypeObject, Properties: fields},
	}}
}

// takeForm gives the run what was filled in. A form that is empty or declined leaves the matter to the model.
func (r *relay) takeForm(q *present.Question, response sdk.CreateElicitationResponse) {
	if response.Accept == nil && response.Decline == nil {
		r.live.Stop() // as for any question that is cancelled
		return
	}
	choice := filledIn(response, choiceField)
	words := filledIn(response, wordsField)
	var err error
	switch {
	case words == "" && choice == "":
		err = r.live.Answer(q.ID, event.ChoiceYouDecide)
	case words == "" && slices.Contains(q.Choices, choice):
		err = r.live.Answer(q.ID, choice)
	default:
		err = r.live.Guide(q.ID, text.Join("\n\n", choice, words))
	}
	if err != nil {
		r.note("The run stops, since it could not take your answer: " + err.Error())
		r.live.Stop()
	}
}

func filledIn(response sdk.CreateElicitationResponse, field string) string {
	if response.Accept == nil || response.Accept.Content[field].String == nil {
		return ""
	}
	return strings.TrimSpace(string(*response.Accept.Content[field].String))
}

// yieldForWords stops the run, since a client sends no message while a turn lasts. The
// model has its question and the next message in the same conversation.
func (r *relay) yieldForWords() {
	r.awaitsWords.Store(true)
	r.live.Stop()
}
