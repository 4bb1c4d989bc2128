package tool

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/command/web"
)

var fetchURL = Spec{
	Name:        "fetch_url",
	Description: "Get a web page as Markdown, or text or JSON as it is.",
	Verb:        "Fetch",
	Kind:        Fetches,
	Subject:     "url",
	ReadOnly:    true, // a host that is not allowed is asked about when it is reached, as for a command
	New:         func(Kit) Action { return &fetchAction{} },
}

// partSize is the most bytes of a page in one result.
const partSize = 20 << 10

type fetchAction struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitzero" doc:"to go on where a part ended"`

	address *url.URL
}

func (a *fetchAction) Validate(env Env) (subject string, err error) {
	if a.Offset < 0 {
		return "", fault.New(fault.InvalidArgs, "offset must not be negative. Leave it out to read from the start")
	}
	if a.address, err = web.Parse(a.URL, env.Secrets); err != nil {
		return "", err
	}
	a.URL = a.address.String()
	if a.Offset > 0 {
		return fmt.Sprintf("%s from byte %d", a.URL, a.Offset), nil
	}
	return a.URL, nil
}

func (a *fetchAction) describe(c *Call, _ Env) {
	c.explores(a.URL)
	c.Alone = true // so that a question is known to be about this call
}

func (a *fetchAction) Preview(Env) (string, string, error) {
	const short = 100
	if len(a.URL) <= short {
		return "Fetch " + text.CodeSpan(a.URL) + "?", "", nil
	}
	return "Fetch this page of " + a.address.Host + "?", a.URL, nil
}

func (a *fetchAction) Run(ctx context.Context, env Env) (_ Result, err error) {
	// The start is always fetched anew, since the agent may have just changed what its own server sends.
	page, known := env.Commands.Fetched(a.address)
	if a.Offset == 0 || !known {
		if page, err = env.Commands.Fetch(ctx, a.address); err != nil {
			return Result{}, err
		}
	}
	part, err := partOf(page.Text, a.Offset)
	if err == nil && page.Address != a.URL && a.Offset == 0 {
		part = fmt.Sprintf("[Redirected to %s]\n%s", page.Address, part)
	}
	return Result{Text: part}, err
}

// partOf returns the part of a page that starts at an offset, and how to get the next.
func partOf(page string, offset int) (string, error) {
	switch {
	case strings.TrimSpace(page) == "":
		return "[The page has no text. Scripts are not run]", nil
	case offset >= len(page):
		return "", fault.New(fault.InvalidArgs, "offset %d is past the end. The page has %s", offset, text.Count(len(page), "byte"))
	}
	rest := page[len(text.Head(page, offset)):]
	part := text.Part(rest, partSize)
	if part == rest {
		return rest, nil
	}
	end := len(page) - len(rest) + len(part)
	return fmt.Sprintf("%s\n[Bytes %d-%d of %d. For more, call again with offset %[3]d]", strings.TrimSuffix(part, "\n"), offset, end, len(page)), nil
}
