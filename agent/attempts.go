package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/agent/provider"
)

const maxAttempts = 10

// Attempts ask for the same task to be tried several times.
type Attempts struct {
	Count  int      // 0 for one with each of Models
	Models []string // taken in a cycle; none for the model of the settings
	InTurn bool     // one after another, from cheap to dear, until one has won
}

// StartAttempts begins the attempts of a request, and returns once the first has started. Each is
// an isolated autonomous run in a new session, and together they spend no more than auto.cost.
// The request's timeout is for them all, and they stop when ctx ends.
func (a *Agent) StartAttempts(ctx context.Context, req Request) (*Contest, error) {
	if req.Attempts == nil {
		return nil, errors.New("the request asks for no attempts")
	}
	wish := *req.Attempts
	req.Attempts = nil
	if err := cmp.Or(wish.check(), req.checkForAttempts()); err != nil {
		return nil, err
	}
	req.Auto = true
	req.Isolated = true
	if err := a.admit(ctx, &req); err != nil {
		return nil, err
	}
	if req.ReadOnly || req.review != nil {
		return nil, errors.New("this task only reads, so there would be nothing to choose between. Run it without attempts")
	}
	models, err := a.modelsOf(wish, req)
	if err != nil {
		return nil, err
	}
	c := newContest(ctx, a, wish.InTurn)
	for _, model := range models {
		own := req
		if len(wish.Models) > 0 {
			own.Settings = withModel(req.Settings, model.Name)
		}
		c.enter(own, model)
		req.NewID = "" // it can name only the first
	}
	if err := c.open(req.Timeout); err != nil {
		return nil, err
	}
	return c, nil
}

func (w Attempts) count() int { return cmp.Or(w.Count, len(w.Models)) }

func (w Attempts) check() error {
	switch {
	case w.count() < 1 || w.count() > maxAttempts:
		return fmt.Errorf("there can be 1 to %d attempts, and not %d", maxAttempts, w.count())
	case w.count() < len(w.Models):
		return fmt.Errorf("%d models are named, and there are fewer attempts. Raise their number, or name fewer", len(w.Models))
	case slices.ContainsFunc(w.Models, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return errors.New("the list of models has an empty name")
	}
	return nil
}

func (req Request) checkForAttempts() error {
	switch {
	case req.Session != "" || req.Compact || req.Resolve:
		return errors.New("each attempt is a new session, so attempts cannot continue one. Start them in a new conversation")
	case req.Plan:
		return errors.New("attempts work alone and change files, so they cannot be for planning")
	case req.CheckMayChange:
		return errors.New("attempts are judged by the tests and the check as you have them, so those cannot be allowed to change. Use one isolated run for such a task")
	}
	return nil
}

// modelsOf returns the model of each attempt, in the order in which they start. It refuses settings with which one could not run.
func (a *Agent) modelsOf(wish Attempts, req Request) ([]config.Model, error) {
	_, dir, err := a.place(req)
	if err != nil {
		return nil, err
	}
	var models []config.Model
	for i := range wish.count() {
		flags := req.Settings
		if len(wish.Models) > 0 {
			flags = withModel(flags, strings.TrimSpace(wish.Models[i%len(wish.Models)]))
		}
		settings, warnings, err := a.loadWithModel(dir, flags)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(settings.Auto.Check) == "" {
			const problem = "attempts need auto.check, to tell which one has done the task. Set it to the command that runs your tests"
			return nil, errors.New(strings.Join(append([]string{problem}, warnings...), "\n")) // those may say why the workspace's does not count
		}
		models = append(models, settings.Model)
	}
	if wish.InTurn {
		sortByPrice(models)
	}
	return models, nil
}

func withModel(flags map[string]any, name string) map[string]any {
	changed := map[string]any{}
	maps.Copy(changed, flags)
	changed["model.name"] = name
	return changed
}

// costsNoLess reports whether what buys no call of one model buys none of another. An unknown price counts as a high one.
func costsNoLess(model, than config.Model) bool {
	cost, _ := provider.StepCost(model)
	other, _ := provider.StepCost(than)
	return cost >= other
}

// sortByPrice puts the cheapest first, if all prices are known. Otherwise the user's order is the best guess.
func sortByPrice(models []config.Model) {
	costs := map[string]float64{}
	for _, model := range models {
		cost, isKnown := provider.StepCost(model)
		if !isKnown {
			return
		}
		costs[model.Name] = cost
	}
	slices.SortStableFunc(models, func(a, b config.Model) int { return cmp.Compare(costs[a.Name], costs[b.Name]) })
}
