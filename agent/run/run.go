// Package run owns the loop: ask the model, run its tool calls, ask again. A plain run, an
// autonomous one and a helper's are this one loop, each with another [Mode].
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/mcp"
	"agentd/agent/provider"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace"
)

// A Setup is what the host gives a run.
type Setup struct {
	call.Options // without Explain and Visit, which the run supplies

	Mode    Mode
	Model   provider.Options
	Kit     tool.Kit
	Servers []*mcp.Server

	UserDir string                     // where the user's own instructions are
	Reopen  func() *workspace.Checkout // like Env.Checkout, but having seen nothing

	// Unpriced reports, only the first time, that the user should hear of an unknown price.
	Unpriced func() bool
}

// A Run is the agent working in a session until it stops. It belongs to one goroutine.
type Run struct {
	session      *session.Session
	settings     *config.Settings
	mode         Mode
	model        *provider.Client
	calls        *call.Executor
	toolbox      toolbox
	instructions *instructions
	tally        tally
	unfinished   unfinished
	answer       string   // of the last turn
	pointedOut   []string // the tools of the written calls that the model has just been asked about

	// Set by [Run.Compare].
	attempts          []event.AttemptOutcome
	checkPassedBefore bool

	reopen   func() *workspace.Checkout
	unpriced func() bool
}

// New returns a run that has not begun. The caller must close it.
func New(setup Setup) *Run {
	setup.Mode.equip(&setup)
	r := &Run{
		session:      setup.Session,
		settings:     setup.Settings,
		mode:         setup.Mode,
		model:        provider.New(setup.Model),
		toolbox:      toolbox{servers: setup.Servers},
		instructions: newInstructions(setup.Env.Checkout, setup.UserDir),
		tally:        tally{spentBefore: setup.Model.Spent},
		reopen:       setup.Reopen,
		unpriced:     setup.Unpriced,
	}
	setup.Env.Delegate = r.delegate
	setup.Kit.Patches = r.model.EditsByPatch()
	r.connect(setup.Options, tool.NewSet(setup.Kit))
	return r
}

// connect gives the run its executor and its tools.
func (r *Run) connect(options call.Options, tools tool.Set) {
	options.Explain = r.interrogate
	options.Visit = r.instructions.enter
	options.Env.Plan = &r.session.Plan
	options.Env.OwnEdits = r.ownEdits
	r.calls = call.New(options)
	r.toolbox.builtIn = tools
	r.offer(tools)
}

// Close drops the run's connections.
func (r *Run) Close() { r.model.Close() }

// Work goes on until the mode is content with an answer, and there is nothing in the inbox
// that the model has missed. Meanwhile it answers for the session's commands.
func (r *Run) Work(ctx context.Context, commands *call.Commands) (answer string, err error) {
	defer fault.Recover(&err)
	leave := r.calls.Attend(commands)
	defer leave()
	mcp.Prepare(ctx, r.toolbox.servers)
	return r.loop(ctx)
}

func (r *Run) loop(ctx context.Context) (string, error) {
	for {
		steps, err := r.mode.beginTurn(r)
		if err != nil {
			return "", err
		}
		answer, ended := r.turn(ctx, steps)
		r.answer = answer
		next, err := r.mode.endTurn(ctx, r, ended)
		if err != nil {
			return answer, err
		}
		if next == goOn {
			continue
		}
		closed, err := r.session.CloseInbox(next == endNow)
		if closed || err != nil {
			return answer, err
		}
	}
}

// errOutOfSteps ends a turn that has had all its steps. The mode says what follows.
var errOutOfSteps = errors.New("the turn has used up its steps")

// turn takes steps until the model gives a final answer.
func (r *Run) turn(ctx context.Context, steps int) (answer string, err error) {
	for range steps {
		reply, err := r.step(ctx)
		if err != nil {
			return r.unfinished.text, err
		}
		answer = r.joinAnswer(reply)
		if err := r.calls.ServeWaiting(ctx); err != nil {
			return answer, err
		}
		if err := r.goOnAfterCut(reply); err != nil {
			return answer, err
		}
		if len(reply.Calls()) == 0 && !reply.Truncated {
			return answer, nil
		}
		if len(reply.Calls()) == 0 {
			continue
		}
		if err := r.act(ctx, reply); err != nil {
			return "", err
		}
	}
	return r.unfinished.text, cmp.Or(ctx.Err(), errOutOfSteps)
}

// act carries out the calls of a reply.
func (r *Run) act(ctx context.Context, reply provider.Reply) error {
	if err := r.askForMoney(ctx, r.model.Ledger.Overdrawn()); err != nil {
		return err
	}
	if err := r.awaitServers(ctx, reply.Calls()); err != nil {
		return err
	}
	dropped, err := r.backtrack(reply)
	if dropped || err != nil {
		return err
	}
	err = r.calls.Run(ctx, reply.Calls())
	if wanted, ok := errors.AsType[*call.Rewind](err); ok {
		return r.rewind(ctx, wanted.Verdict)
	}
	return err
}

func (r *Run) checkout() *workspace.Checkout { return r.calls.Env.Checkout }

// ownEdits names those of some files that the agent has changed.
func (r *Run) ownEdits(paths []string) string {
	var names []string
	for _, path := range paths {
		name := r.checkout().Files.Name(path)
		if _, changed := r.session.Changed.Files[name]; changed {
			names = append(names, name)
		}
	}
	return text.Brief(strings.Join(names, ", "), 500)
}

// note returns a message of agentd's to the model.
func note(format string, args ...any) session.Note {
	return session.Note{Text: "[agentd] " + fmt.Sprintf(format, args...)}
}
