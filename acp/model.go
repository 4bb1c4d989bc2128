package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/internal/text"
)

// ownEffort is the choice that leaves the effort to the model.
const ownEffort = "default"

// A modelChoice is the model of a session and its effort. What the user has not picked follows the settings.
type modelChoice struct {
	configured config.Model
	name       string // empty unless it was picked
	effort     string // likewise
	listed     []agent.Listing
}

func (c modelChoice) currentName() string { return cmp.Or(c.name, c.configured.Name) }

func (s *openSession) currentModel() modelChoice {
	s.modelMu.Lock()
	defer s.modelMu.Unlock()
	return s.model
}

// changeModel changes the choice, and reports whether the client now shows another than it should.
func (s *openSession) changeModel(change func(*modelChoice)) (changed bool) {
	s.modelMu.Lock()
	defer s.modelMu.Unlock()
	before := s.model
	change(&s.model)
	return before.currentName() != s.model.currentName() || before.currentEffort() != s.model.currentEffort()
}

func (c modelChoice) currentEffort() string {
	return cmp.Or(c.effort, string(c.configured.Effort), ownEffort)
}

// listModels asks the server for its models. A session does not wait long for that: a list
// that comes late reaches the client as an update, once the request has been answered.
func (s *openSession) listModels(request context.Context) {
	const patience = 500 * time.Millisecond
	if s.currentModel().currentName() == "" {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		listed, _ := s.agent.Models(s.lasting) // many a server has no list, and a prompt says what else is wrong
		s.changeModel(func(c *modelChoice) { c.listed = listed })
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
	changed := s.changeModel(func(c *modelChoice) {
		if c.configured.URL() != settings.Model.URL() { // what was picked is another server's
			c.name = ""
			c.listed = nil
		}
		c.configured = settings.Model
	})
	if changed {
		s.offerOptions()
	}
}

// options returns the two pickers, or none if no model has been set up.
func (c modelChoice) options() []sdk.SessionConfigOption {
	current := c.currentName()
	if current == "" {
		return nil
	}
	listed := c.listed
	for _, name := range []string{c.configured.Name, current} {
		if name != "" && !slices.ContainsFunc(listed, func(l agent.Listing) bool { return l.Name == name }) {
			listed = append([]agent.Listing{{Name: name}}, listed...)
		}
	}
	var models, efforts []sdk.SessionConfigSelectOption
	for _, model := range listed {
		models = append(models, value(model.Name, text.Visible(text.Brief(model.Name, 100)), model.Caption))
	}
	efforts = append(efforts, value(ownEffort, "Default", "As the model likes"))
	for _, effort := range config.Efforts() {
		efforts = append(efforts, value(effort, text.Capitalize(effort), ""))
	}
	return []sdk.SessionConfigOption{
		picker(modelOption, "Model", sdk.SessionConfigOptionCategoryModel, current, models),
		picker(effortOption, "Effort", sdk.SessionConfigOptionCategoryThoughtLevel, c.currentEffort(), efforts),
	}
}

// applyTo puts what has been picked into a request.
func (c modelChoice) applyTo(req *agent.Request) {
	if c.name != "" {
		req.Settings["model.name"] = c.name
	}
	switch c.effort {
	case "":
	case ownEffort:
		req.Settings["model.effort"] = ""
	default:
		req.Settings["model.effort"] = c.effort
	}
}

// setModel takes any name, since a server's list may be late, or lack a model that it serves.
func (s *openSession) setModel(name string) error {
	if strings.TrimSpace(name) == "" {
		return errors.New("the model needs a name")
	}
	s.pick("model", func(c *modelChoice) { c.name = name })
	return nil
}

func (s *openSession) setEffort(effort string) error {
	if effort != ownEffort && !slices.Contains(config.Efforts(), effort) {
		return fmt.Errorf("%q is not one of the efforts: %s, %s", effort, ownEffort, strings.Join(config.Efforts(), ", "))
	}
	s.pick("effort", func(c *modelChoice) { c.effort = effort })
	return nil
}

func (s *openSession) pick(what string, change func(*modelChoice)) {
	changed := s.changeModel(change)
	s.modeMu.Lock()
	inMidRun := s.running != nil
	s.modeMu.Unlock()
	if changed && inMidRun {
		s.note("The new " + what + fromNextMessage)
	}
}
