package lsp

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/internal/text"
)

// A progress shows one run through $/progress.
type progress struct {
	server *server
	token  protocol.String
	step   int
	plan   *agent.Plan // nil until the run has one

	mu      sync.Mutex
	shown   bool // the editor has agreed
	waiting any  // the last value from before that
}

func newProgress(s *server) *progress {
	return &progress{server: s, token: protocol.String("agentd-" + rand.Text())}
}

func (p *progress) relay(event agent.Event) {
	switch e := event.(type) {
	case agent.Start:
		p.begin(e.Auto != nil)
	case agent.Plan:
		p.plan = &e
		p.report("working")
	case agent.Step:
		p.step = e.Number
		p.report("waiting for the model")
	case agent.ToolCall:
		p.report(e.Tool + " " + e.Subject)
	case agent.Retry:
		p.wait(agent.Countdown(e))
	case agent.Countdown:
		p.wait(e)
	case agent.Compaction:
		p.report(e.String())
	case agent.Question:
		p.report("waiting for your answer")
	case agent.Rollback:
		p.report(e.Reason)
	case agent.Answer:
		p.report("working")
	case agent.Result:
		p.send(&protocol.WorkDoneProgressEnd{Kind: "end", Message: new(e.Summary())})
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
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shown = true
	if p.notify(begin); p.waiting != nil {
		p.notify(p.waiting)
	}
}

func (p *progress) report(doing string) { p.say(text.Brief(doing, 100)) }

func (p *progress) wait(c agent.Countdown) {
	if _, words, ok := strings.Cut(c.Reason, " answered "); ok {
		c.Reason = words // there is no room for the address
	}
	p.say(text.Brief(c.String(), 120) + " (agentd.stop stops)")
}

func (p *progress) say(doing string) {
	message := fmt.Sprintf("step %d: %s", p.step, inert(doing))
	report := &protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: &message}
	if p.plan != nil && len(p.plan.Tasks) > 0 {
		message = inert(text.Brief(p.plan.Progress(), 80)) + " · " + message
		report.Percentage = new(percentage(p.plan))
	}
	p.send(report)
}

func percentage(plan *agent.Plan) uint32 {
	over := 0
	for _, task := range plan.Tasks {
		if task.Status == "done" || task.Status == "skipped" {
			over++
		}
	}
	return uint32(100 * over / len(plan.Tasks))
}

func (p *progress) send(value any) {
	p.mu.Lock()
	defer p.mu.Unlock()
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
