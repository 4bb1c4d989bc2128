package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/agent/config"
	"agentd/agent/message"
	"agentd/agent/provider"
	"agentd/agent/run"
	"agentd/agent/tool"
	"agentd/internal/text"
)

// trialClient returns a client outside any run. It does not retry, so that trouble shows at once.
func (a *Agent) trialClient(s *config.Settings, tools ...provider.Tool) *provider.Client {
	s.Retry.Waits = nil
	s.Model.MaxOutputTokens = min(s.Model.MaxOutputTokens, 2048)
	options := a.modelOptions(s)
	options.Tools = tools
	return provider.New(options)
}

// IsWrongKey reports whether an error is a server's refusal of the key, or of a request without one.
func IsWrongKey(err error) bool {
	refusal, ok := errors.AsType[*provider.Error](err)
	return ok && refusal.Kind == provider.Auth
}

// A Listing is a model as a picker shows it.
type Listing = provider.Listing

// Models returns the models that the chosen server offers.
func (a *Agent) Models(ctx context.Context) ([]Listing, error) {
	settings, _, err := a.load("", nil)
	if err != nil {
		return nil, err
	}
	client := a.trialClient(settings)
	defer client.Close()
	return client.Models(ctx)
}

// TryModel makes one small call to the chosen model, and returns what is wrong with it.
// The workspace's own settings play no part.
func (a *Agent) TryModel(ctx context.Context) error {
	settings, _, err := a.loadWithModel("", nil)
	if err != nil {
		return err
	}
	client := a.trialClient(settings)
	defer client.Close()
	_, err = client.Aside(ctx, "Answer with the one word: ready", nil)
	return err
}

// A Checkup is what one real tool call has shown of a model.
type Checkup struct {
	ContextTokens int
	Priced        bool // the cost limit can hold
}

// CheckModel has the first folder's model make one tool call, which is not run.
func (a *Agent) CheckModel(ctx context.Context) (Checkup, error) {
	const file = "notes.txt"
	dir, _ := a.folder("")
	settings, _, err := a.loadWithModel(dir, nil)
	if err != nil {
		return Checkup{}, err
	}
	client := a.trialClient(settings, tool.NewSet(tool.Kit{}).Definitions()...)
	defer client.Close()
	var history provider.History
	history.Append(message.New(message.System, run.SystemPrompt))
	history.Append(message.New(message.User, "Read the file "+file+" with the read_file tool."))
	reply, err := client.Complete(ctx, &history, provider.Observer{})
	checkup := Checkup{ContextTokens: client.Context(ctx), Priced: client.Ledger.Priced()}
	calls := reply.Calls()
	switch {
	case err != nil:
	case len(calls) == 0:
		err = fmt.Errorf("the model answered without calling a tool (%q). Choose one that is trained for tools, and see that the server has them on: "+
			"llama.cpp needs --jinja, and vLLM --enable-auto-tool-choice", text.Brief(reply.Text(), 100))
	case calls[0].Name != "read_file" || !strings.Contains(tool.SubjectOf(calls[0]), file):
		err = errors.New("the model was asked to read " + file + ", but called " + text.Brief(calls[0].Name+" "+calls[0].Arguments, 200) + ". Choose a stronger one")
	}
	return checkup, err
}
