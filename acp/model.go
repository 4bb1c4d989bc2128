package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/slash"
	"agentd/internal/text"
)

// listModels asks the server for its models. A session does not wait long for that: a list
// that comes late reaches the client as an update, once the request has been answered.
func (s *openSession) listModels(request context.Context) {
	const patience = 500 * time.Millisecond
	if s.chosen().shown().model == "" {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		listed, _ := s.agent.Models(s.lasting) // many a server has no list, and a prompt says what else is wrong
		s.choose(func(c *choices) { c.listed = listed })
	}()
	select {
	case <-done:
	case <-time.After(patience):
		context.AfterFunc(request, func() {
			<-done
			s.offerOptions()
		})
	}
}

// followSettings has the client show a model that has been chosen in the settings meanwhile.
func (s *openSession) followSettings() {
	settings, _, err := config.Load(config.Sources{Env: s.env, Dir: s.dir})
	if err != nil {
		return // the run says why
	}
	s.chooseAndTell(func(c *choices) {
		if c.configured.URL() != settings.Model.URL() { // what was picked is another server's
			c.Model = ""
			c.listed = nil
		}
		c.configured = settings.Model
	})
}

// modelOptions returns the pickers of the model and its effort, or none if no model has been set up.
func (c choices) modelOptions() []sdk.SessionConfigOption {
	current := c.shown()
	if current.model == "" {
		return nil
	}
	listed := c.listed
	for _, name := range []string{c.configured.Name, current.model} {
		if name != "" && !slices.ContainsFunc(listed, func(l agent.Listing) bool { return l.Name == name }) {
			listed = append([]agent.Listing{{Name: name}}, listed...)
		}
	}
	var models, efforts []sdk.SessionConfigSelectOption
	for _, model := range listed {
		models = append(models, value(model.Name, text.Visible(text.Brief(model.Name, 100)), model.Caption))
	}
	efforts = append(efforts, value(slash.OwnEffort, "Default", "As the model likes"))
	for _, effort := range config.Efforts() {
		efforts = append(efforts, value(effort, text.Capitalize(effort), ""))
	}
	return []sdk.SessionConfigOption{
		picker(modelOption, "Model", sdk.SessionConfigOptionCategoryModel, current.model, models),
		picker(effortOption, "Effort", sdk.SessionConfigOptionCategoryThoughtLevel, current.effort, efforts),
	}
}

// setModel takes any name, since a server's list may be late, or lack a model that it serves.
func (s *openSession) setModel(name string) error {
	if strings.TrimSpace(name) == "" {
		return errors.New("the model needs a name")
	}
	s.pick("model", func(c *choices) { c.Model = name })
	return nil
}

func (s *openSession) setEffort(effort string) error {
	if effort != slash.OwnEffort && !slices.Contains(config.Efforts(), effort) {
		return fmt.Errorf("%q is not one of the efforts: %s, %s", effort, slash.OwnEffort, strings.Join(config.Efforts(), ", "))
	}
	s.pick("effort", func(c *choices) { c.Effort = effort })
	return nil
}

func (s *openSession) pick(what string, change func(*choices)) {
	if runs := s.choose(change); len(runs) > 0 {
		s.note("The new " + what + fromNextMessage)
	}
}
