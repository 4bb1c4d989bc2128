package agent

import (
	"context"
	"errors"
	"sync"
	"time"

	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/mcp"
	"agentd/agent/provider"
	"agentd/agent/question"
	"agentd/agent/run"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/permission"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/files"
	"agentd/workspace/isolation"
)

// A launch puts one run together, sees it through, and takes it apart. Only its [Run] outlives that.
type launch struct {
	agent    *Agent
	req      Request
	project  workspace.Project
	settings *config.Settings
	store    *session.Store
	session  *session.Session
	run      *Run
	warnings []string // for the user
	notes    []string // for the model

	// Set by isolate.
	copy     *isolation.Copy // nil unless the session is isolated
	madeCopy bool

	// Set by equip.
	hosted        *hosted
	strictness    *call.Strictness
	lostProcesses bool
	checkout      *workspace.Checkout
	secrets       *secret.Set
	finder        *files.Finder
	loop          *run.Run
	ownServers    mcp.Pool // those of an isolated run, which see its copy
	began         time.Time

	ticket *session.Ticket // nil unless it has a place in the queue
}

// chooseMode settles the kind of run and its approval, and whether anyone is asked.
func (l *launch) chooseMode() (mode run.Mode, attended bool) {
	flags := l.agent.flags(l.req.Settings)
	prompted := l.req.Prompt != ""
	wish := run.Wish{Auto: l.req.Auto, CheckMayChange: l.req.CheckMayChange, Prompted: prompted, Flagged: func(key string) bool { return flags[key] != nil }}
	wish.Plan = l.req.Plan
	wish.Review = l.req.review
	if l.req.Compact {
		wish.Compact = true
		wish.Keep = l.agent.Redact(l.project.Path, l.req.Prompt)
	}
	mode = run.ChooseMode(wish, l.session.State, l.settings)

	wanted := l.settings.Approval
	l.settings.Approval = call.ApprovalHere(l.settings)
	if l.settings.Approval != wanted && l.settings.Chosen("approval") && !l.req.onlyReads() {
		l.warnings = append(l.warnings, call.NotContained)
	}
	attended = l.req.Attended && (l.settings.Approval != config.Auto || l.req.Plan)
	if l.req.onlyReads() || !prompted && l.session.ReadOnly {
		l.settings.Approval = config.ReadOnly
	}
	return mode, attended
}

// equip gives the run its parts, in the state in which the log leaves them.
func (l *launch) equip() {
	a := l.agent
	env := a.env()
	mode, attended := l.chooseMode()
	secrets, finder := a.findSecrets(l.settings.Model, l.copy)
	l.secrets = secrets
	l.finder = finder
	l.session.Connect(l.listener(), secrets.Redact)
	l.hosted, l.lostProcesses = a.host(l.session, l.store, l.copy != nil)

	rules := l.rules()
	withProcesses := rules // a helper has none, and nothing that it collected would be stored
	withProcesses.Writers = l.hosted.writers
	seen := l.session.Seen
	if l.req.review != nil {
		seen = nil // its context is fresh
	}
	l.checkout = l.open(withProcesses, seen)
	skills, unreadable := a.skills(l.checkout.Files.Peek)
	l.warnings = append(l.warnings, unreadable...)

	languages := a.options.Languages
	servers := a.mcpServers(l.settings, l.project.Path)
	if l.copy != nil {
		languages = nil // the editor's servers know only the user's own files
		place := a.mcpPlace(l.settings, l.project.Path)
		place.Relocation = l.copy.Relocation
		servers = l.ownServers.Servers(l.settings.MCP, place)
	}

	l.run.asker = question.NewAsker(l.session, attended)
	l.strictness = call.NewStrictness(l.session, l.settings.Approval)
	l.run.live.Store(l)
	l.loop = run.New(run.Setup{
		Options: call.Options{
			Session:    l.session,
			Settings:   l.settings,
			Strictness: l.strictness,
			Asker:      l.run.asker,
			Grants:     l.store.Grants(l.project.Path),
			Finder:     finder,
			SaveOutput: func(text string) (string, error) { return l.store.SaveOutput(l.session.ID, text) },
			Env: tool.Env{
				Checkout:  l.checkout,
				Home:      env.Get("HOME"),
				Secrets:   secrets,
				Processes: l.hosted.processes,
				Steered:   l.session.Steered(),
				Languages: languages,
				ErrorWait: l.settings.Editor.DiagnosticsWait,
			},
		},
		Mode:     mode,
		Model:    l.modelOptions(),
		Kit:      tool.Kit{AstGrep: tool.FindAstGrep(env), Languages: languages != nil, Skills: skills},
		Servers:  servers,
		UserDir:  userDir(env),
		Reopen:   func() *workspace.Checkout { return l.open(rules, nil) },
		Unpriced: l.isUnpriced,
	})
}

// rules returns the bounds of the run's work, with the ways back to it that a call needs.
func (l *launch) rules() workspace.Rules {
	rules := l.agent.rules(l.session.ID, l.project.Path, l.settings, l.store)
	rules.Intend = func(d changes.Delta) {
		// What could not be undone must not be done, so a failure ends the run there and then.
		if err := l.session.Write(session.Intent{Delta: d, Time: time.Now()}); err != nil {
			l.run.cancel(&event.Ending{Stop: event.Internal, Detail: err.Error()})
		}
	}
	commands := l.hosted.commands
	grants := l.store.Grants(l.project.Path)
	if l.isIsolated() {
		commands.KeepPortsApart()
	}
	rules.Commands.Session = &commands.Session
	rules.Commands.Secrets = l.secrets
	rules.Commands.Ask = func(ctx context.Context, script string, need permission.Need) bool {
		return commands.Ask(ctx, grants, script, need)
	}
	return rules
}

func (l *launch) modelOptions() provider.Options {
	options := l.agent.modelOptions(l.settings, l.secrets)
	options.Session = l.session.ID
	options.Day = provider.Day{Book: l.store.Book(l.session.ID), Limit: l.settings.Limits.DailyCost}
	options.Pool = l.pool()
	options.Warn = func(words string) {
		// It may come from a helper's call, and so leaves the session's state alone.
		warning := event.Warning{Text: words}
		_ = l.session.Write(warning) // if the store has failed, the run finds out at its next record
		l.session.Emit(warning)
	}
	return options
}

func (l *launch) isUnpriced() bool { return l.agent.firstTime(l.agent.unpriced, l.settings.Model.Name) }

// begin writes the records that lead up to the first request.
func (l *launch) begin(ctx context.Context) (err error) {
	if err := call.AdmitSandbox(l.settings); err != nil {
		return err
	}
	if err := l.joinQueue(); err != nil {
		return err
	}
	opening := run.Opening{Warnings: l.warnings, Notes: l.notes}
	if l.req.Resolve {
		if opening.Records, err = l.catchUp(ctx); err != nil {
			return err
		}
	}
	opening.Prompt = l.prompt()
	opening.Attempt = l.whichAttempt()
	for _, focus := range l.req.Foci() {
		if focus.Path != "" {
			opening.Paths = append(opening.Paths, focus.Path)
		}
	}
	if l.lostProcesses {
		opening.Notes = append(opening.Notes, "The background processes of the earlier runs have ended.")
	}
	return l.loop.Begin(opening)
}

// work is the run's own goroutine.
func (l *launch) work(ctx context.Context) {
	r := l.run
	if timeout := l.req.Timeout; timeout > 0 {
		timer := time.AfterFunc(timeout, func() { r.cancel(timedOut(timeout)) })
		defer timer.Stop()
	}
	var helping sync.WaitGroup
	helping.Go(func() { l.watchInbox(ctx) })
	helping.Go(func() { l.store.UseCaches(l.project.Path) })
	helping.Go(l.store.PruneOutputs)
	if l.madeCopy {
		helping.Go(func() { l.agent.pruneCopies(l.store) })
	}
	if l.settings.Approval.RunsCommands() && l.settings.Sandbox.Enabled {
		helping.Go(func() { workspace.Enforced() }) // so that its trial is over when it is needed
	}

	answer, err := l.workInTurn(ctx)
	if err != nil && ctx.Err() != nil {
		err = whyStopped(ctx)
	}
	if ctx.Err() != nil || errors.Is(err, context.Canceled) || l.session.Run.Auto != nil {
		l.hosted.processes.Close()
	}
	r.cancel(nil)
	helping.Wait()

	l.strictness.Settle()
	result := l.conclude(answer, err)
	l.close() // whoever hears of the end must be able to continue the session at once
	r.finish(result)
}

func timedOut(timeout time.Duration) error {
	return &event.Ending{Stop: event.TimedOut, Detail: "the run reached its timeout of " + text.Duration(timeout)}
}

// whyStopped returns the cause of a context's end, as far as it is one of agentd's.
func whyStopped(ctx context.Context) error {
	cause := context.Cause(ctx)
	if _, own := errors.AsType[*event.Ending](cause); own {
		return cause
	}
	return context.Canceled
}

// watchInbox looks for what cannot wait for the next step. It polls, since that works on
// every system and needs no watch, of which there may be none left.
func (l *launch) watchInbox(ctx context.Context) {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			l.peek()
		}
	}
}

// peek shows the messages that wait in the inbox, and acts on a stop there.
func (l *launch) peek() {
	if l.session.Peek() {
		l.run.Stop()
	}
	if l.run.asker.Open() != "" && l.session.HasSteering() {
		l.run.asker.Told()
	}
}

func (l *launch) close() {
	l.run.live.Store(nil)
	l.loop.Close()
	l.ownServers.Close()
	l.checkout.Close()
	l.finder.Close()
	l.session.Close()
	l.leaveQueue()
}
