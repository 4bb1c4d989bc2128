package command

import (
	"context"
	"net/url"

	"agentd/internal/fault"
	"agentd/workspace/command/network"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/command/web"
)

// Fetch returns the text of a page, if a command could have connected to it. The rules hold even
// where commands cannot be held to them.
func (r *Runner) Fetch(ctx context.Context, address *url.URL) (web.Page, error) {
	if r.bounds.Network == sandbox.Cut {
		return web.Page{}, fault.New(fault.Denied, "the user's settings turn the network off (sandbox.network = false). Go on without the page")
	}
	c := &Confinement{runner: r, permits: &permits{ask: r.bounds.Ask}}
	gate := c.newGate()
	if r.bounds.Network == sandbox.Open {
		gate.Permit = func(context.Context, sandbox.Caller, string, func() bool) bool { return true }
	}
	client := web.Client{Secrets: r.bounds.Secrets}
	client.WayTo = func(ctx context.Context, address *url.URL) (network.Way, error) {
		way, err := gate.WayTo(ctx, address, &r.bounds.Session.sockets, r.bounds.Env)
		if refused := c.permits.news(); len(refused) > 0 && ctx.Err() == nil {
			return way, fault.New(fault.Denied, "this needs the user's yes because %s, and there was none. Do not work around that. Go on without the page, or say what must be allowed", refused[0].Reason)
		}
		return way, err
	}
	page, err := client.Get(ctx, address)
	if err == nil {
		r.bounds.Session.pages.Add(address, page)
	}
	return page, err
}

// Fetched returns a page as the session has last fetched it, if that was lately.
func (r *Runner) Fetched(address *url.URL) (web.Page, bool) {
	return r.bounds.Session.pages.Find(address)
}
