package command

import (
	"context"
	"slices"
	"sync"
	"time"

	"agentd/internal/permission"
)

// maxRefusals is the number of noes after which a command gets no more questions.
const maxRefusals = 5

// permits are the answers that one command has had. They are safe for concurrent use.
type permits struct {
	script string
	ask    func(ctx context.Context, script string, need permission.Need) bool

	// askMu is held through a question, so that ten connections to one host ask once. It is
	// taken before answersMu.
	askMu sync.Mutex

	answersMu   sync.Mutex // guards the rest
	granted     []permission.Grant
	refused     []permission.Need
	told        int       // of the refused, so many have been returned by news
	askingSince time.Time // zero unless a question is open
	spentAsking time.Duration
}

func (p *permits) has(grant permission.Grant) bool {
	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	return slices.Contains(p.granted, grant)
}

func (p *permits) hasKind(kind string) bool {
	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	return len(permission.Values(p.granted, kind)) > 0
}

func (p *permits) obtain(ctx context.Context, need permission.Need) bool {
	if p.has(need.Grant) {
		return true
	}
	p.askMu.Lock()
	defer p.askMu.Unlock()
	if allowed, known := p.beginQuestion(need); known {
		return allowed
	}
	allowed := p.ask != nil && p.ask(ctx, p.script, need)

	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	p.spentAsking += time.Since(p.askingSince)
	p.askingSince = time.Time{}
	if allowed {
		p.granted = append(p.granted, need.Grant)
	} else {
		p.refused = append(p.refused, need)
	}
	return allowed
}

// beginQuestion starts the clock, unless the answer is known.
func (p *permits) beginQuestion(need permission.Need) (allowed, known bool) {
	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	if slices.Contains(p.granted, need.Grant) {
		return true, true
	}
	if len(p.refused) >= maxRefusals || slices.ContainsFunc(p.refused, func(n permission.Need) bool { return n.Grant == need.Grant }) {
		return false, true
	}
	p.askingSince = time.Now()
	return false, false
}

// waited returns how long the command has been held up by questions.
func (p *permits) waited() time.Duration {
	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	if p.askingSince.IsZero() {
		return p.spentAsking
	}
	return p.spentAsking + time.Since(p.askingSince)
}

// news returns what has been refused since the last call.
func (p *permits) news() []permission.Need {
	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	fresh := p.refused[p.told:]
	p.told = len(p.refused)
	return fresh
}

func (p *permits) all() []permission.Grant {
	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	return slices.Clone(p.granted)
}

func (p *permits) allRefused() []permission.Need {
	p.answersMu.Lock()
	defer p.answersMu.Unlock()
	return slices.Clone(p.refused)
}
