package call

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/question"
	"agentd/agent/session"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/workspace/command"
)

// An approval is a question for a yes, before it is asked.
type approval struct {
	needs       []permission.Need
	destructive string
	job         *job // nil if it is about a background process

	// preview says what would be done, as a question and its details.
	preview func() (title, details string, err error)
}

// approve gets the user's yes for a call that needs it, or refuses the call.
func (e *Executor) approve(ctx context.Context, j *job) error {
	if len(j.decision.Needs) == 0 && j.call.Script == "" {
		return nil
	}
	remembered, err := e.Grants.Granted()
	if err != nil {
		return err
	}
	// From here on the call either has every yes that it needs, or does not run.
	j.env.Granted = command.Lasting(slices.Concat(remembered, e.policy.Standing()))
	for _, need := range j.decision.Needs {
		j.env.Granted = append(j.env.Granted, need.Grant)
		if need.Grant.Kind == permission.Secret {
			j.env.Checkout = j.env.WithSecrets()
		}
	}
	refusal, err := e.obtain(ctx, approval{
		needs: e.policy.Unmet(j.decision, remembered), destructive: j.decision.Destructive, job: j,
		preview: func() (string, string, error) { return j.call.Preview(j.env) },
	})
	if refusal != nil {
		j.refuse(refusal)
	}
	return err
}

// runAgain runs a command anew for as long as its bounds stop it and the user widens them.
func (e *Executor) runAgain(ctx context.Context, j *job) error {
	const most = 3
	for range most {
		decision := j.decision
		decision.Needs = slices.DeleteFunc(j.output.Needs, func(n permission.Need) bool { return slices.Contains(j.output.Granted, n.Grant) })
		if len(decision.Needs) == 0 || ctx.Err() != nil || e.Strictness.Mode() == config.ReadOnly {
			return nil
		}
		remembered, err := e.Grants.Granted()
		if err != nil {
			return err
		}
		refusal, err := e.obtain(ctx, approval{
			needs: e.policy.Unmet(decision, remembered), destructive: decision.Destructive, job: j,
			preview: func() (string, string, error) {
				title, details, err := j.call.Preview(j.env)
				return "It was stopped. " + strings.TrimSuffix(title, "?") + " again?", details, err
			},
		})
		if refusal != nil || err != nil {
			return err
		}
		j.env.Granted = j.output.Granted
		for _, need := range decision.Needs {
			j.env.Granted = append(j.env.Granted, need.Grant)
		}
		j.start(ctx)
		if err := e.await(ctx, j); err != nil {
			return err
		}
		j.output.Text += "\nThe sandbox stopped a first try, so the command was run again with the user's leave."
	}
	return nil
}

// obtain asks for what is needed, or returns why the call must not run.
func (e *Executor) obtain(ctx context.Context, a approval) (refusal, err error) {
	if len(a.needs) == 0 {
		return nil, nil
	}
	if !e.Asker.Attended() {
		e.refusals.add(a.needs...)
		return fault.New(fault.Denied, "this needs the user's yes because %s, and nobody can be asked. Find another way, or say in your answer what must be allowed", reasonsFor(a.needs)), nil
	}
	q, refusal := a.question()
	if refusal != nil {
		return refusal, nil
	}
	reply, err := e.ask(ctx, a.job, q)
	if err != nil {
		return nil, err
	}
	switch reply.Choice {
	case event.ChoiceAllow:
		return nil, nil
	case event.ChoiceAlways, event.ChoiceEverywhere:
		return nil, e.remember(a.needs, reply)
	}
	return fault.New(fault.Denied, "the user said no to this call. Do not repeat it or work around it. Take another way, or stop and explain"), nil
}

// remember stores the grants of some needs. A prefix stands in for that of each need it meets.
func (e *Executor) remember(needs []permission.Need, reply question.Reply) error {
	edited := permission.Grant{Kind: permission.Prefix, Value: reply.Prefix}
	for _, need := range needs {
		grant := session.Grant{Grant: need.Grant, Everywhere: reply.Choice == event.ChoiceEverywhere}
		if slices.Contains(need.Others, edited) {
			grant.Grant = edited
		}
		if err := e.Grants.Add(grant); err != nil {
			return err
		}
	}
	return nil
}

func (a approval) question() (event.Question, error) {
	title, details, err := a.preview()
	if a.destructive != "" {
		title += " This is destructive: it " + a.destructive + "."
	}
	q := event.Question{
		Kind:    event.ApprovalQuestion,
		Text:    fmt.Sprintf("%s\nAsked because %s.", title, reasonsFor(a.needs)),
		Details: details,
		Choices: []string{event.ChoiceAllow, event.ChoiceDeny},
	}
	q.Destructive = a.destructive != ""
	if j := a.job; j != nil {
		q.Command = j.call.Script
		q.Diff = details != "" && j.call.Script == "" && !j.call.Foreign && !j.decision.ReadOnly
	}
	if slices.ContainsFunc(a.needs, func(n permission.Need) bool { return n.Once }) {
		return q, err
	}
	q.Text += fmt.Sprintf(" %q covers %s in this workspace.", event.ChoiceAlways, listOf(a.needs, describeGrant))
	q.Choices = []string{event.ChoiceAllow, event.ChoiceAlways, event.ChoiceDeny}
	if !slices.ContainsFunc(a.needs, func(n permission.Need) bool { return n.Grant.Kind != permission.Host }) {
		q.Choices = append(q.Choices, event.ChoiceEverywhere)
	}
	for _, need := range a.needs {
		if starts := permission.Values(need.Others, permission.Prefix); len(starts) > 0 {
			q.Prefixes = append(q.Prefixes, starts...)
			q.Prefix = starts[len(starts)-1]
			if slices.Contains(starts, need.Rule) {
				q.Prefix = need.Rule
			}
		}
	}
	return q, err
}

// describeGrant does not repeat the command, which the question shows already.
func describeGrant(need permission.Need) string {
	switch need.Grant.Kind {
	case permission.Push:
		return "this very push"
	case permission.Command, permission.Script, permission.Outside:
		return "this very command"
	}
	return need.Grant.String()
}

func reasonsFor(needs []permission.Need) string {
	return listOf(needs, func(n permission.Need) string { return n.Reason })
}

func listOf(needs []permission.Need, describe func(permission.Need) string) string {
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
