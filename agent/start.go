package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"time"

	"agentd/agent/call/breaker"
	"agentd/agent/config"
	"agentd/agent/policy"
	"agentd/agent/provider"
	"agentd/agent/session/store"
	"agentd/agent/tool"
	"agentd/internal/text"
)

const (
	maxPrompt  = 1 << 20
	maxContext = 50 // files and selections
)

// A Request asks for a run.
type Request struct {
	Prompt   string // may be empty to resume a session
	Session  string // a session to continue, as for [Agent.Session]; empty for a new one
	Focus    *Focus
	ReadOnly bool          // whatever the approval mode
	Attended bool          // there is someone to answer questions
	Timeout  time.Duration // 0 for none

	// Auto makes the run autonomous. One that resumes an autonomous run with no prompt is anyway.
	Auto    bool
	Extras  *Extras
	Command string    // the name of one of [Agent.Commands], whose arguments Prompt then is
	ID      SessionID // for a new session, if it had to be named before its first run
}

// Extras stand apart from a [Request], so that it can be compared.
type Extras struct {
	Context  []Focus        // more code that the prompt refers to
	Settings map[string]any // for this run, like flags but stronger
}

// A SessionID names a session that has no run yet. The zero value is no name.
type SessionID struct{ id string }

// NewSessionID returns a name for [Request.ID].
func NewSessionID() SessionID { return SessionID{store.NewID()} }

func (s SessionID) String() string { return s.id }

// Start begins a run and returns at once. The run stops when ctx ends. The caller
// must read its events to the end.
func (a *Agent) Start(ctx context.Context, req Request) (*Run, error) {
	req.Prompt, req.Extras = strings.TrimSpace(req.Prompt), cmp.Or(req.Extras, &Extras{})
	if err := a.expand(&req); err != nil {
		return nil, err
	}
	switch {
	case req.Prompt == "" && req.Session == "":
		return nil, errors.New("the task is empty. Say what the agent should do")
	case len(req.Prompt) > maxPrompt:
		return nil, errors.New("the task is longer than 1 MiB. Put the material in a file, and name that")
	case len(req.Extras.Context) > maxContext:
		return nil, tooMuchContext(req.Extras.Context)
	}
	session, dir, err := a.place(req)
	if err != nil {
		return nil, err
	}
	settings, warnings, err := a.settings(dir, req.Extras.Settings)
	if err != nil {
		return nil, err
	}
	sessions, err := a.openStore()
	if err != nil {
		return nil, err
	}
	release, err := sessions.Claim(session)
	if err != nil {
		return nil, err
	}
	log, err := readLog(sessions, session)
	if err != nil {
		release()
		return nil, err
	}

	r := &Run{id: session, settings: settings, store: sessions, release: release}
	ctx, r.cancel = context.WithCancelCause(ctx)
	warnings = append(warnings, a.equip(r, req, dir, log)...)
	if err = cmp.Or(admitSandbox(settings), r.admitCheck()); err == nil {
		err = a.begin(r, req, warnings)
	}
	if err != nil {
		r.cancel(nil)
		r.close()
		return nil, err
	}
	slog.Info("run", "session", session, "approval", settings.Approval, "attended", r.attended, "auto", r.pilot != nil, "records", len(log))
	go r.run(ctx, req.Timeout)
	return r, nil
}

func tooMuchContext(foci []Focus) error {
	return fmt.Errorf("%d files and selections were added, and %d is the most. The agent can read the others itself", len(foci), maxContext)
}

// place returns the session that a request is for, and the folder to work in.
func (a *Agent) place(req Request) (session, dir string, err error) {
	if req.Session == "" {
		path := ""
		if req.Focus != nil {
			path = req.Focus.Path
		}
		dir, err = a.folder(path)
		return cmp.Or(req.ID.id, store.NewID()), dir, err
	}
	s, err := a.ownSession(req.Session)
	return s.ID, s.Workspace, err
}

// equip gives a run its parts, in the state in which the log leaves them.
func (a *Agent) equip(r *Run, req Request, dir string, log []record) (warnings []string) {
	env, settings := a.options.Settings.Env, r.settings
	for _, record := range log {
		r.conversation.fold(record)
	}
	tools, options := tool.Available(env.Get("PATH")), a.modelOptions(settings)
	if a.options.Languages != nil {
		tools = tools.WithLanguages()
	}
	if req.Auto || req.Prompt == "" && r.conversation.auto {
		r.pilot = a.newPilot(r, req, log)
		settings.Approval, tools = settings.Auto.Approval, tools.WithPlan()
		options.Budget, options.Spent, options.Paid, options.Patience = r.pilot.Cost, r.pilot.Spent, r.paid, rateLimitPatience
	} else if c := &r.conversation; req.Prompt == "" && c.cutShort && c.approval != "" && a.flags(req.Extras.Settings)["approval"] == nil {
		settings.Approval = settings.Approval.AtMost(c.approval)
	}
	wanted := settings.Approval
	if settings.Approval = ApprovalHere(settings); settings.Approval != wanted && settings.Chosen("approval") && !req.ReadOnly {
		warnings = append(warnings, notContained)
	}
	r.attended = req.Attended && settings.Approval != config.Auto
	if req.ReadOnly || req.Prompt == "" && r.conversation.readOnly {
		settings.Approval = config.ReadOnly
	}
	r.nonce, r.events, r.steered = store.NewID(), newQueue(), make(chan struct{}, 1)
	r.requests, r.ended = make(chan request), make(chan struct{})
	r.visits.barren = map[string]bool{}
	r.ws, r.rules = a.options.Workspace, a.rules(r.id, dir, settings, r.store)
	r.rules.Intend = r.intend
	commands, _ := a.commandsOf.LoadOrStore(r.id, &sessionCommands{})
	r.commands = commands.(*sessionCommands)
	r.rules.Commands.Session = &r.commands.Session
	r.rules.Commands.Ask = r.commands.asker(r.store, dir)
	secrets, finder := a.findSecrets(settings.Model)
	r.finder = finder
	a.reviewed.Store(r.id, true)
	r.guard = restoreGuard(settings.Guard.Limits(), log)
	r.breakers = breaker.NewBreakers(settings.Breaker.Failures, settings.Breaker.Cooldown)
	r.limiter = policy.NewLimiter(settings.Rate.Rate, settings.Rate.Tools)
	r.warnOfPrice = func() bool {
		_, told := a.unpriced.LoadOrStore(settings.Model.Name, true)
		return !told && !settings.Model.Preset().Local()
	}
	r.env = tool.Env{
		Files: r.ws.View(dir, r.rules, seenIn(log)), Home: env.Get("HOME"), Secrets: secrets, Delegate: r.delegate, Plan: &r.conversation.plan, Steered: r.steered,
		OwnEdits: r.ownEdits, Languages: a.options.Languages, ErrorWait: settings.Editor.DiagnosticsWait,
	}
	r.policy = newPolicy(settings, r.env.Files)
	r.standing = r.policy.Standing()
	skills, unreadable := a.skills(r.env.Files)
	r.env.Tools, r.userDir = tools.WithSkills(skills), userDir(env)
	r.servers = servers{all: a.mcpServers(settings, dir), builtIn: r.env.Tools}
	options.Tools = r.env.Tools.Definitions()
	r.model = provider.New(options)
	return append(warnings, unreadable...)
}

// flags returns the strongest layer of settings, with more on top.
func (a *Agent) flags(more map[string]any) map[string]any {
	flags := map[string]any{}
	maps.Copy(flags, a.options.Settings.Flags)
	maps.Copy(flags, more)
	return flags
}

// begin writes the records that lead up to the first request, all or none.
func (a *Agent) begin(r *Run, req Request, warnings []string) error {
	files, c := r.env.Files, &r.conversation
	prompt := promptRecord{Prompt: Prompt{Text: r.redact(req.Prompt)}, ReadOnly: req.ReadOnly}
	foci := req.Extras.Context
	if req.Focus != nil {
		foci = append([]Focus{*req.Focus}, foci...)
	}
	prompt.About, prompt.Context = r.describe(foci)
	for _, f := range foci {
		if f.Path != "" {
			r.enter(files.Path(f.Path))
		}
	}
	start := Start{Session: r.id, Workspace: files.Dir(), Model: r.settings.Model.Name, Approval: string(r.settings.Approval)}
	if r.pilot != nil {
		start.Auto = new(r.pilot.AutoLimits)
		start.Auto.Check = r.redact(r.settings.Auto.Check)
		if !r.model.Ledger.Priced() && r.warnOfPrice() { // now, while the user may still be looking
			warnings = append(warnings, r.priceWarning())
		}
	}
	records := append(c.afterCrash(files), start)
	if len(c.history.Messages()) == 0 {
		if err := r.store.Create(r.id, files.Dir(), text.Brief(prompt.Text, 100)); err != nil {
			return storeError{err}
		}
		system, more := r.systemPrompt(basePrompt)
		records, warnings = append(records, systemRecord{system + prompt.Context}), append(warnings, more...)
		prompt.Context = ""
	} else if prompt.Context != "" {
		prompt.Context = "\n" + prompt.Context
	}
	var isNew bool
	if r.processes, isNew = a.processesOf(r); isNew && c.started > 0 {
		records = append(records, noteRecord{Text: "[agentd] The background processes of the earlier runs have ended."})
	}
	r.env.Processes = r.processes.Table
	past := len(records) // mail that an earlier run left unread is older than the prompt
	if prompt.Text != "" {
		records = append(records, prompt)
	} else if c.answered {
		records = append(records, noteRecord{Text: "[agentd] The user resumed the session. Go on with whatever is left of the task."})
	}
	if r.pilot != nil && (!c.auto || prompt.Text != "") {
		records = append(records, noteRecord{Text: autoPrompt})
	} else if r.pilot == nil && c.auto {
		records = append(records, noteRecord{Text: "[agentd] The user is back, and this run is not autonomous: it has no plan tools."})
	}
	for _, warning := range warnings {
		records = append(records, Warning{warning})
	}
	err := r.store.OpenInbox(r.id)
	if err == nil {
		err = r.drainBetween(records[:past], records[past:])
	}
	if err != nil {
		return storeError{err}
	}
	if r.pilot != nil && c.plan.Current() != nil {
		r.emit(planEvent(&c.plan))
	}
	return nil
}

func (a *Agent) modelOptions(s *config.Settings) provider.Options {
	return provider.Options{Model: s.Model, Retry: s.Retry, Key: a.options.Settings.Env.Key(s.Model), Budget: s.Limits.Cost, Transport: a.options.Transport}
}
