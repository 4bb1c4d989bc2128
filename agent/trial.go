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
	"agentd/internal/secret"
	"agentd/internal/text"
)

// trialClient returns a client outside any run. It does not retry, so that trouble shows at once.
func (a *Agent) trialClient(s *config.Settings, tools ...provider.Tool) *provider.Client {
	s.Retry.Waits = nil
	secrets := &secret.Set{}
	a.addModelSecrets(secrets, s.Model)
	options := a.modelOptions(s, secrets)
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

// An Outlook is what a budget buys of the chosen model.
type Outlook struct {
	Steps      int
	Limited    bool   // else the steps are free, or too many to matter
	Assumption string // as in a [Checkup]
}

// Outlook returns about how many steps of an autonomous run so many dollars buy. It asks no server.
func (a *Agent) Outlook(budget float64) (Outlook, error) {
	settings, _, err := a.loadWithModel("", nil)
	if err != nil {
		return Outlook{}, err
	}
	settings.Limits.Cost = budget
	client := a.trialClient(settings, tool.NewSet(tool.Kit{Plan: true}).Definitions()...)
	steps, limited := client.Steps(&provider.History{}, run.OpeningBytes())
	return Outlook{Steps: steps, Limited: limited, Assumption: client.Ledger.Assumption()}, nil
}

// A Checkup is what one real tool call has shown of a model.
type Checkup struct {
	ContextTokens int
	Assumption    string // the price at which it is counted, if its own is unknown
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
	checkup := Checkup{ContextTokens: client.Context(ctx), Assumption: client.Ledger.Assumption()}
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
