package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/slash"
)

// switchedBy returns the switches as an argument of agentd.configure leaves them.
func switchedBy(arg argument, w slash.Switches) (slash.Switches, error) {
	if approvals := config.Approvals(); arg.Approval != "" && !slices.Contains(approvals, arg.Approval) {
		return w, fmt.Errorf("%q is not one of the approval modes: %s", arg.Approval, strings.Join(approvals, ", "))
	}
	if efforts := config.Efforts(); arg.Effort != "" && arg.Effort != slash.OwnEffort && !slices.Contains(efforts, arg.Effort) {
		return w, fmt.Errorf("%q is not one of the efforts: %s", arg.Effort, strings.Join(efforts, ", "))
	}
	for _, name := range arg.Reset {
		switch name {
		case "model":
			w.Model = ""
		case "effort":
			w.Effort = ""
		case "approval":
			w.Approval = ""
		case "isolated":
			w.Isolated = false
		default:
			return w, fmt.Errorf("%q cannot be reset: only model, effort, approval and isolated can", name)
		}
	}
	w.Model = cmp.Or(strings.TrimSpace(arg.Model), w.Model)
	w.Effort = cmp.Or(arg.Effort, w.Effort)
	w.Approval = cmp.Or(arg.Approval, w.Approval)
	if arg.Isolated != nil {
		w.Isolated = *arg.Isolated
	}
	return w, nil
}

func (s *server) switches() slash.Switches {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return s.switched
}

// applySwitch changes the switches, and holds the runs that are going to a stricter mode.
func (s *server) applySwitch(arg argument) error {
	before := s.switches()
	after, err := switchedBy(arg, before)
	if err != nil {
		return err
	}
	return s.setSwitches(after, arg.Approval != "" || after.Approval != before.Approval)
}

func (s *server) setSwitches(after slash.Switches, isNewMode bool) error {
	s.stateMu.Lock()
	s.switched = after
	var runs []*agent.Run
	for _, r := range s.runs {
		runs = append(runs, r.Run)
	}
	s.stateMu.Unlock()

	if !isNewMode {
		return nil
	}
	var failures []error
	for _, r := range append(runs, s.agent.Running()...) { // one that has just started is at work before it is shown
		failures = append(failures, s.tighten(r))
	}
	return errors.Join(failures...)
}

// tighten gives a run the mode that it would start in now, if that is stricter than its own.
func (s *server) tighten(r *agent.Run) error {
	mode := config.Approval(s.switches().Approval)
	if mode == "" {
		settings, err := s.settings(r.Folder())
		if err != nil {
			return nil //nolint:nilerr // faulty settings name no mode, and the user has been told of them
		}
		mode = settings.Approval
		if r.IsAutonomous() {
			mode = settings.Auto.Approval
		}
	}
	_, err := r.Tighten(mode)
	return err
}
