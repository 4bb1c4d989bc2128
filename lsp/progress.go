package lsp

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"agentd/agent/present"
	"agentd/internal/text"
)

// thoughtPause is the least time between two reports that differ only in the model's reasoning.
const thoughtPause = 500 * time.Millisecond

// A progress shows one run through $/progress.
type progress struct {
	server *server
	run    *run
	token  protocol.String
	status present.Status
	plan   *present.Plan

	thought string // the latest words of the reasoning, while that is the last row
	limits  string // of an autonomous run, for an editor whose one status line has lost them to the progress

	shownMu sync.Mutex
	shown   bool // the editor has agreed
	waiting any  // the last value from before that, or from during a pause
	paused  bool // a thought has just been sent
}

func newProgress(s *server, r *run) *progress {
	return &progress{server: s, run: r, token: protocol.String("agentd-" + rand.Text())}
}

// show takes a snapshot, and then the patches that follow it, each with the rows that it leaves.
func (p *progress) show(patch present.Patch, rows []present.Row) {
	earlier := p.thought
	if !p.server.can.view {
		p.thought = latestThought(rows)
	}
	for _, change := range patch.Changes {
		if change.Row.Kind == present.LimitsRow && !p.server.can.plugin() {
			p.limits = text.Brief(text.FirstSentence(change.Row.Text), 100)
		}
	}
	if patch.Status == nil && patch.Plan == nil {
		if p.thought != earlier && p.status.State == present.Running {
			p.sendThrottled(p.report())
		}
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
	} else if p.status.Step > 0 || p.status.InQueue {
		p.send(p.report())
	}
}

// latestThought returns the end of the last row on one line, if that row is reasoning.
func latestThought(rows []present.Row) string {
	const mostBytes = 60
	if len(rows) == 0 || rows[len(rows)-1].Kind != present.ReasoningRow {
		return ""
	}
	thought := strings.TrimSpace(rows[len(rows)-1].Text)
	if len(thought) > mostBytes {
		thought = "…" + strings.ToValidUTF8(thought[len(thought)-mostBytes:], "")
	}
	return strings.Join(strings.Fields(thought), " ")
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
		p.waiting = nil
	}
}

func (p *progress) report() *protocol.WorkDoneProgressReport {
	doing := p.status.Doing
	question := p.status.Question
	if p.status.Retry != "" {
		doing += ": " + text.Brief(p.status.Retry, 100) + " (agentd.stop stops)"
	} else if question == nil {
		doing = text.Join(": ", doing, p.thought)
	}
	if question != nil && !p.server.can.plugin() {
		doing += ": " + headline(question)
	}
	message := text.Uncapitalize(doing)
	if !p.status.InQueue {
		message = fmt.Sprintf("step %d: %s", p.status.Step, message)
	}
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
	} else if question == nil && p.status.Retry == "" {
		message = text.Join(" · ", p.limits, message)
	}
	report.Message = new(inert(text.Join(" · ", p.heading(), message)))
	return report
}

// heading says which run it is and where it works, as far as that is in doubt.
func (p *progress) heading() string {
	name := p.server.nameOfRun(p.run)
	if p.run.isolated.Load() && p.run.attempt.contest == nil {
		return text.Join(" ", name, "in a copy")
	}
	return name
}

func (p *progress) send(value any) {
	p.shownMu.Lock()
	defer p.shownMu.Unlock()
	if p.shown {
		p.notify(value)
		p.waiting = nil
	} else {
		p.waiting = value
	}
}

// sendThrottled sends a value now, or else at the end of the pause unless a newer one has come by then.
func (p *progress) sendThrottled(value any) {
	p.shownMu.Lock()
	defer p.shownMu.Unlock()
	p.waiting = value
	p.sendWaiting()
}

// sendWaiting sends what waits if it may, and then pauses. The caller holds shownMu.
func (p *progress) sendWaiting() {
	if !p.shown || p.paused || p.waiting == nil {
		return
	}
	p.notify(p.waiting)
	p.waiting = nil
	p.paused = true
	time.AfterFunc(thoughtPause, func() {
		p.shownMu.Lock()
		defer p.shownMu.Unlock()
		p.paused = false
		p.sendWaiting()
	})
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
