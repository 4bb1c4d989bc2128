package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/run"
	"agentd/agent/session"
	"agentd/internal/secret"
	"agentd/workspace"
)

const (
	maxPrompt  = 1 << 20
	maxContext = 50 // files and selections, beside the focus
)

// A Request asks for a run.
type Request struct {
	Prompt  string  // may be empty to resume a session
	Command string  // the name of one of [Agent.Commands], whose arguments Prompt then is
	Focus   *Focus  // the code that the prompt is about; a new session works in its folder
	Context []Focus // more code that it refers to

	Session string // a session to continue, as for [Agent.Session]; empty for a new one
	NewID   string // for a new session, if it had to be named before its first run

	// AsOf, unless it is zero, is when the session was last updated as far as the user knows.
	// If more has happened in it, nothing starts, and the error is [ErrMovedOn].
	AsOf time.Time

	// Auto makes the run autonomous. One that resumes an autonomous run with no prompt is anyway.
	Auto bool
	// CheckMayChange says that its task is to change the tests or the check, which then count as the agent leaves them.
	CheckMayChange bool

	// Plan makes the run one that only reads, and proposes a plan. To resume its session with no prompt starts that plan.
	Plan bool
	// Compact makes the run one that only summarises its session. Prompt may then say what to keep.
	Compact bool

	// Isolated has the session work in a copy of the workspace, from this run on.
	Isolated bool
	// Resolve merges the workspace's newer changes into the session's copy, and has the model settle the conflicts. It needs no prompt.
	Resolve bool
	// Attempts is for [Agent.StartAttempts].
	Attempts *Attempts

	ReadOnly bool           // whatever the approval mode
	Attended bool           // there is someone to answer questions
	Timeout  time.Duration  // 0 for none
	Settings map[string]any // for this run, like flags but stronger

	// Set by expand:
	typed    string         // the command that the prompt has come from
	briefing string         // what goes with the prompt of a built-in command
	secrets  []secret.Value // that the briefing may have
	review   *run.Review    // if that is /review

	attempt *attempt // set by its contest
}

func (req Request) onlyReads() bool { return req.ReadOnly || req.Plan }

// Foci returns all the code that the request refers to.
func (req Request) Foci() []Focus {
	if req.Focus == nil {
		return req.Context
	}
	return append([]Focus{*req.Focus}, req.Context...)
}

// Start begins a run and returns at once, unless an MCP server must fill in its prompt or the workspace be copied.
// The run stops when ctx ends.
func (a *Agent) Start(ctx context.Context, req Request) (*Run, error) {
	if err := a.admit(ctx, &req); err != nil {
		return nil, err
	}
	id, dir, err := a.place(req)
	if err != nil {
		return nil, err
	}
	settings, warnings, err := a.loadWithModel(dir, req.Settings)
	if err != nil {
		return nil, err
	}
	store, err := a.openStore()
	if err != nil {
		return nil, err
	}
	view := present.New(id)
	claimed, err := store.Claim(id, view.Apply)
	if err != nil {
		return nil, err
	}
	// Only now that the session is held can nobody else resume it between the check and the run.
	if err := cmp.Or(a.checkUnchanged(id, req.AsOf), req.takeUp(claimed.State)); err != nil {
		claimed.Close()
		return nil, err
	}
	view.Patch() // the past is no news

	r := newRun(id, store, view)
	ctx, r.cancel = context.WithCancelCause(ctx)
	r.folder = dir
	r.stopping = ctx.Done()
	l := &launch{agent: a, req: req, project: workspace.ProjectAt(dir), settings: settings, store: store, session: claimed, run: r, warnings: warnings}
	if err := l.isolate(ctx); err != nil {
		r.cancel(nil)
		claimed.Close()
		return nil, err
	}
	l.equip()
	l.warnings = append(l.warnings, l.warningsAbout(req.Foci())...)
	if err := l.begin(ctx); err != nil {
		r.cancel(nil)
		if l.madeCopy {
			_ = store.RemoveCopy(id)
		}
		l.close()
		return nil, err
	}
	r.autonomous = claimed.Run.Auto != nil
	slog.Info("run", "session", id, "approval", settings.Approval, "attended", r.asker.Attended(), "auto", r.autonomous, "steps", claimed.Steps())
	a.register(l.hosted, r)
	go l.work(ctx)
	return r, nil
}

var errNothingToCompact = errors.New("there is nothing to compact: the model has not answered yet")

// takeUp settles what a request means for a session as it stands.
func (req *Request) takeUp(state *session.State) error {
	wasPlanning := state.Run.Kind == event.Planning
	switch {
	case req.Compact && !state.Answered && len(state.History.Messages()) <= 2:
		return errNothingToCompact
	case req.briefing == initPrompt && state.HasProposal():
		return errors.New("a plan is waiting, and /init would end the planning. Start the plan first, or use a new conversation")
	case req.Compact || req.Prompt != "":
	case len(state.Points) == 0:
		return errors.New("the conversation has no message, so there is nothing to go on with. Say what the agent should do")
	case state.Run.Kind == event.Reviewing:
		return errors.New("the review was cut short, and cannot go on. Start it again with /review")
	case req.Plan && state.HasProposal():
		return errors.New("the plan is ready. Say how to change it, or start it")
	case state.HasProposal() || wasPlanning && req.Auto:
		req.Prompt = StartPlan
	case wasPlanning:
		req.Plan = true
	}
	return nil
}

// ErrMovedOn means that a request was for a session as it no longer is.
var ErrMovedOn = errors.New("the session has moved on")

func (a *Agent) checkUnchanged(id string, asOf time.Time) error {
	if asOf.IsZero() {
		return nil
	}
	info, err := a.Session(id)
	if err == nil && !info.Updated.Equal(asOf) {
		return ErrMovedOn
	}
	return err
}

// admit expands a request's command and takes in its images. It refuses one that is empty or too large.
func (a *Agent) admit(ctx context.Context, req *Request) error {
	if req.attempt != nil {
		return nil // once for all attempts, so that they have the same task
	}
	req.Prompt = strings.TrimSpace(req.Prompt)
	if err := a.expand(ctx, req); err != nil {
		return err
	}
	if req.Resolve {
		if err := a.admitResolve(req); err != nil {
			return err
		}
	}
	if req.Prompt == "" && countImages(req.Foci()) > 0 {
		req.Prompt = wordsForImages
	}
	switch {
	case req.Plan && req.Auto:
		return errors.New("a run either plans or works alone. Plan first, and then start the plan alone")
	case req.Compact && req.Session == "":
		return errNothingToCompact
	case req.Prompt == "" && req.Session == "":
		return errors.New("the task is empty. Say what the agent should do")
	case len(req.Prompt) > maxPrompt:
		return errors.New("the task is longer than 1 MiB. Put the material in a file, and name that")
	case len(req.Context) > maxContext:
		return tooMuchContext(req.Context)
	}
	foci, err := takeIn(req.Foci())
	if err != nil {
		return err
	}
	if req.Focus != nil {
		req.Focus = &foci[0]
		foci = foci[1:]
	}
	req.Context = foci
	return nil
}

func tooMuchContext(foci []Focus) error {
	return fmt.Errorf("%d files and selections were added, and %d is the most. The agent can read the others itself", len(foci), maxContext)
}

// place returns the session that a request is for, and the folder to work in.
func (a *Agent) place(req Request) (id, dir string, err error) {
	if req.Session != "" {
		info, err := a.OwnSession(req.Session)
		return info.ID, info.Workspace, err
	}
	path := ""
	if req.Focus != nil && !req.Focus.isImage() { // a screenshot can be anywhere
		path = req.Focus.Path
	}
	dir, err = a.folder(path)
	return cmp.Or(req.NewID, session.NewID()), dir, err
}
