package call

import (
	"slices"
	"strings"
	"sync"

	"agentd/agent/event"
	"agentd/agent/policy"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/text"
)

// refusals are those of one run. They are safe for concurrent use.
type refusals struct {
	listMu sync.Mutex
	list   []event.Refusal
}

func (r *refusals) add(needs ...permission.Need) {
	for _, need := range needs {
		r.note(event.Refusal{Reason: need.Reason, Setting: policy.Setting(need)})
	}
}

// addBarred notes what a finished call wanted that no yes could have allowed.
func (r *refusals) addBarred(j *job) {
	if len(j.output.Barred) > 0 {
		r.note(event.Refusal{Reason: "it wants to write " + strings.Join(j.output.Barred, ", ")})
	}
	if j.hooked.refusedBy != "" {
		r.note(event.Refusal{Reason: "a before_call hook said no to " + j.title()})
	}
	if kind := fault.KindOf(j.err); kind == fault.Protected || kind == fault.Denied && j.decision.Refusal != nil {
		r.note(event.Refusal{Reason: text.FirstSentence(j.err.Error())})
	}
}

func (r *refusals) note(refusal event.Refusal) {
	const most = 50
	r.listMu.Lock()
	defer r.listMu.Unlock()
	if len(r.list) < most && !slices.Contains(r.list, refusal) {
		r.list = append(r.list, refusal)
	}
}

// Refused returns what the run has wanted, and was not given without anyone being asked.
func (e *Executor) Refused() []event.Refusal {
	e.refusals.listMu.Lock()
	defer e.refusals.listMu.Unlock()
	var all []event.Refusal
	for _, refusal := range e.refusals.list {
		all = append(all, event.Refusal{Reason: e.Session.Redact(refusal.Reason), Setting: e.Session.Redact(refusal.Setting)})
	}
	return all
}
