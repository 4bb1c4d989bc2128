package agent

import (
	"slices"
	"strings"
	"sync"

	"agentd/agent/policy"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/text"
)

// A Refusal is something that a run wanted, and was not given without anyone being asked.
type Refusal struct {
	Reason  string `json:"reason"`
	Setting string `json:"setting,omitempty"` // the line that would allow it, if there is one
}

// refusals are those of one run. They are safe for concurrent use.
type refusals struct {
	mu   sync.Mutex
	list []Refusal
}

func (r *refusals) add(needs ...permission.Need) {
	for _, need := range needs {
		r.note(Refusal{need.Reason, policy.Setting(need)})
	}
}

// addBarred notes what a finished call wanted that no yes could have allowed.
func (r *refusals) addBarred(j *job) {
	if len(j.output.Barred) > 0 {
		r.note(Refusal{Reason: "it wants to write " + strings.Join(j.output.Barred, ", ")})
	}
	if kind := fault.KindOf(j.err); kind == fault.Protected || kind == fault.Denied && j.decision.Refusal != nil {
		r.note(Refusal{Reason: text.FirstSentence(j.err.Error())})
	}
}

func (r *refusals) note(refusal Refusal) {
	const most = 50
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.list) < most && !slices.Contains(r.list, refusal) {
		r.list = append(r.list, refusal)
	}
}

func (r *refusals) all() []Refusal {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.list)
}
