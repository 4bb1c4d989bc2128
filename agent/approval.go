package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/agent/internal/policy"
	"agentd/agent/internal/store"
	"agentd/internal/fault"
)

// approve gets the user's yes for a call that needs it, or refuses the call.
func (r *Run) approve(ctx context.Context, j *job) error {
	// From here on the call either has every yes that it needs, or does not run.
	if slices.ContainsFunc(j.decision.Needs, func(n policy.Need) bool { return n.Grant.Kind == policy.GrantSecret }) {
		j.env.Files = j.env.Files.WithSecrets()
	}
	refusal, err := r.obtain(ctx, j, j.decision)
	if refusal != nil {
		j.refuse(refusal)
	}
	return err
}

// offerWayOut runs a command again outside the sandbox, if that stopped it and the
// user says yes.
func (r *Run) offerWayOut(ctx context.Context, j *job) error {
	if j.output.Stopped == "" || ctx.Err() != nil || r.settings.Approval == config.ReadOnly {
		return nil
	}
	refusal, err := r.obtain(ctx, j, policy.Decision{Destructive: j.decision.Destructive, Needs: []policy.Need{{
		Reason: "the sandbox stopped it from " + j.output.Stopped + ", and it would now run again, outside the sandbox",
		Grant:  policy.Grant{Kind: policy.GrantOutside, Value: j.call.Script},
	}}})
	if refusal == nil && err == nil {
		j.env.Unconfined = true
		j.start(ctx)
		<-j.done
		j.output.Text += "\nThe sandbox stopped a first try, so the user let the command run again outside it."
	}
	return err
}

// obtain meets a decision's needs, by earlier grants or by asking, or returns why
// the call must not run.
func (r *Run) obtain(ctx context.Context, j *job, decision policy.Decision) (refusal, err error) {
	if len(decision.Needs) == 0 {
		return nil, nil
	}
	grants, err := grantsOf(r.store, r.env.Files.Dir())
	needs := decision.Unmet(grants)
	if err != nil || len(needs) == 0 {
		return nil, err
	}
	reasons, remembered := describeNeeds(needs)
	if !r.attended {
		return fault.New(fault.Denied, "this needs the user's yes because %s, and nobody can be asked. Find another way, or say in your answer what must be allowed", reasons), nil
	}
	question, details, refusal := j.call.Preview(j.env)
	if refusal != nil {
		return refusal, nil
	}
	if j.output.Stopped != "" {
		question = "Outside the sandbox: " + question
	}
	if decision.Destructive != "" {
		question += " This is destructive: it " + decision.Destructive + "."
	}
	choice, err := r.ask(ctx, j, Question{
		Kind:    approvalQuestion,
		Text:    fmt.Sprintf("%s\nAsked because %s. %q covers %s in this workspace.", question, reasons, choiceAlways, remembered),
		Details: details,
		Diff:    details != "" && j.call.Script == "" && !j.call.Foreign && !decision.ReadOnly,
		Choices: []string{choiceAllow, choiceAlways, choiceDeny},
	})
	switch choice {
	case choiceAlways:
		for _, need := range needs {
			err = cmp.Or(err, r.store.Grant(r.env.Files.Dir(), store.Grant(need.Grant)))
		}
	case choiceAllow:
	default:
		refusal = fault.New(fault.Denied, "the user said no to this call. Do not repeat it or work around it. Take another way, or stop and explain")
	}
	return refusal, err
}

// describeNeeds returns why a call is asked about, and what would be remembered.
func describeNeeds(needs []policy.Need) (reasons, grants string) {
	list := func(describe func(policy.Need) string) string {
		const most = 4
		var all []string
		for _, need := range needs {
			if item := describe(need); !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
		if len(all) > most {
			all = append(all[:most], fmt.Sprintf("%d more", len(all)-most))
		}
		return strings.Join(all, " and ")
	}
	return list(func(n policy.Need) string { return n.Reason }), list(func(n policy.Need) string { return n.Grant.String() })
}
