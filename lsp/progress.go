package lsp

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"agentd/agent/present"
	"agentd/internal/text"
)

// A progress shows one run through $/progress.
type progress struct {
	server *server
	token  protocol.String
	status present.Status
	plan   *present.Plan

	shownMu sync.Mutex
	shown   bool // the editor has agreed
	waiting any  // the last value from before that
}

func newProgress(s *server) *progress {
	return &progress{server: s, token: protocol.String("agentd-" + rand.Text())}
}

// show takes a snapshot, and then the patches that follow it.
func (p *progress) show(patch present.Patch) {
	if patch.Status == nil && patch.Plan == nil {
		return
	}
	if patch.Snapshot {
		p.begin(patch.Status.Auto)
	}
	if patch.Status != nil {
		p.status = *patch.Status
	}
	p.plan = cmp.Or(patch.Plan, p.plan)
	if p.status.State == present.Idle {
		p.send(&protocol.WorkDoneProgressEnd{Kind: "end", Message: new(text.Uncapitalize(p.status.Outcome))})
	} else if p.status.Step > 0 {
		p.report()
	}
}

func (p *progress) begin(planned bool) {
	if !p.server.can.progress {
		return
	}
	begin := &protocol.WorkDoneProgressBegin{Kind: "begin", Title: "agentd", Cancellable: new(true)}
	if planned {
		begin.Percentage = new(uint32(0))
	}
	answered := make(chan struct{})
	p.server.beside(func() {
		defer close(answered)
		p.create(begin)
	})
	// An editor that is slow to agree must not hold up the run's questions for long.
	select {
	case <-answered:
	case <-p.server.ctx.Done():
	case <-time.After(2 * time.Second):
	}
}

func (p *progress) create(begin *protocol.WorkDoneProgressBegin) {
	ctx, cancel := context.WithTimeout(p.server.ctx, time.Minute)
	defer cancel()
	if p.server.client.WorkDoneProgressCreate(ctx, &protocol.WorkDoneProgressCreateParams{Token: p.token}) != nil {
		return
	}
	p.shownMu.Lock()
	defer p.shownMu.Unlock()
	p.shown = true
	p.notify(begin)
	if p.waiting != nil {
		p.notify(p.waiting)
	}
}

func (p *progress) report() {
	doing := p.status.Doing
	if p.status.Retry != "" {
		doing += ": " + text.Brief(p.status.Retry, 100) + " (agentd.stop stops)"
	}
	question := p.status.Question
	if question != nil && !p.server.can.plugin() {
		doing += ": " + headline(question)
	}
	message := fmt.Sprintf("step %d: %s", p.status.Step, text.Uncapitalize(doing))
	report := &protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true)}
	if plan := p.plan; p.status.Auto && len(plan.Tasks) > 0 {
		inHand := ""
		if plan.Current >= 0 {
			inHand = plan.Tasks[plan.Current].Title
		}
		if question == nil { // which needs the room
			message = text.Brief(text.Join(": ", plan.Progress, inHand), 80) + " · " + message
		}
		report.Percentage = new(uint32(100 * plan.Closed / len(plan.Tasks)))
	}
	report.Message = new(inert(message))
	p.send(report)
}

func (p *progress) send(value any) {
	p.shownMu.Lock()
	defer p.shownMu.Unlock()
	if p.shown {
		p.notify(value)
	} else {
		p.waiting = value
	}
}

func (p *progress) notify(value any) {
	p.server.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: p.token, Value: encode(value)})
}

func (s *server) WorkDoneProgressCancel(_ context.Context, params *protocol.WorkDoneProgressCancelParams) error {
	if r := s.find(func(r *run) bool { return params.Token == r.progress.token }); r != nil {
		r.Stop()
	}
	return nil
}
