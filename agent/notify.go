package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"strings"
	"sync"
	"time"

	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/tool"
	"agentd/internal/procgroup"
	"agentd/internal/text"
)

const (
	notifyTimeout = 10 * time.Second
	notifyAtExit  = 5 * time.Second // how long those that are running hold up the agent's end
)

// A notifier runs the notify hooks of an agent's runs. It never holds a run up, so a failure can
// come after the run's last event, and waits for the next chance to be shown.
type notifier struct {
	running sync.WaitGroup
	ctx     context.Context
	cancel  context.CancelFunc

	warningsMu sync.Mutex // no other lock is taken under it
	warned     map[string]bool
	unshown    []string
}

func newNotifier() *notifier {
	n := &notifier{warned: map[string]bool{}}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	return n
}

// listener returns what hears the events of the run's session.
func (l *launch) listener() func(event.Event) {
	if len(l.settings.Hooks.Notify) == 0 {
		return l.run.events.add
	}
	l.began = time.Now()
	return func(e event.Event) {
		if q, isQuestion := e.(event.Question); isQuestion {
			l.notify(call.HookInput{Title: present.WaitingTitle, Text: &q.Text})
		}
		l.run.events.add(e)
	}
}

// conclude ends the run's log, and tells the notify hooks.
func (l *launch) conclude(answer string, why error) event.Result {
	for _, warning := range l.agent.notifier.takeWarnings() {
		_ = l.session.Append(event.Warning{Text: warning}) // if the store has failed, the next record finds out
	}
	result := l.loop.Conclude(answer, why)
	if len(l.settings.Hooks.Notify) > 0 {
		l.notify(call.HookInput{
			Stop:  string(result.Stop),
			Title: "agentd: " + text.Capitalize(result.Stop.Words()),
			Text:  new(cmp.Or(result.Detail, strings.TrimSpace(result.Text))),
			Paths: call.ChangedPaths(l.session.Work.Since(0)),
		})
	}
	return result
}

// notify starts the hooks side by side, so that one which hangs keeps no other from the user.
func (l *launch) notify(in call.HookInput) {
	in.Event = config.Notify
	in.Session = l.session.ID
	in.Workspace = l.project.Path
	in.Seconds = time.Since(l.began).Round(time.Millisecond).Seconds()
	input := in.Encode(l.secrets.Redact)
	site := l.agent.notifySite(l.settings, l.checkout)
	timeout := min(l.settings.Hooks.Timeout, notifyTimeout)
	redact := l.secrets.Redact
	n := l.agent.notifier
	for _, hook := range l.settings.Hooks.For(config.Notify) {
		n.running.Go(func() {
			if failure, detail := n.run(site, hook.Command, input, timeout); failure != "" {
				n.warn(hook.Command+failure, call.HookWarning(hook, failure, detail, redact))
			}
		})
	}
}

// run returns how a hook has failed, if it has.
func (n *notifier) run(site notifySite, command string, input []byte, timeout time.Duration) (failure, detail string) {
	shell, err := site.admit(command)
	if err != nil {
		return "was not run", err.Error()
	}
	ctx, cancel := context.WithTimeout(n.ctx, timeout)
	defer cancel()
	printed := &boundedOutput{overflow: cancel}
	cmd := exec.Command(shell, "-c", command)
	cmd.Dir = site.dir
	cmd.Env = site.env
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stdout = printed
	cmd.Stderr = printed
	cmd.WaitDelay = tool.HookLinger
	kill, err := procgroup.Start(cmd)
	if err != nil {
		return "could not be run", err.Error()
	}
	defer kill()
	context.AfterFunc(ctx, kill)
	err = cmd.Wait()

	switch {
	case printed.total > tool.MaxHookOutput:
		return fmt.Sprintf("was ended after %d MiB of output", tool.MaxHookOutput>>20), ""
	case err == nil:
		return "", ""
	case n.ctx.Err() != nil:
		return "was ended, since agentd could wait no longer to exit", ""
	case ctx.Err() != nil:
		return "was ended after " + text.Duration(timeout), ""
	case errors.Is(err, exec.ErrWaitDelay):
		return "left processes running, which were ended", ""
	}
	// What was kept last may be the start of a secret.
	return fmt.Sprint("failed with status ", cmd.ProcessState.ExitCode()), text.Opening(string(printed.start), maxKey-1)
}

func (n *notifier) warn(key, warning string) {
	n.warningsMu.Lock()
	defer n.warningsMu.Unlock()
	if !n.warned[key] {
		slog.Warn("hook", "warning", warning)
		n.warned[key] = true
		n.unshown = append(n.unshown, warning)
	}
}

func (n *notifier) takeWarnings() []string {
	n.warningsMu.Lock()
	defer n.warningsMu.Unlock()
	warnings := n.unshown
	n.unshown = nil
	return warnings
}

// close gives the hooks that are running a little time, and then passes on the warnings that no run has shown.
func (n *notifier) close(warn func(string)) {
	impatience := time.AfterFunc(notifyAtExit, n.cancel)
	defer impatience.Stop()
	n.running.Wait()
	for _, warning := range n.takeWarnings() {
		if warn != nil {
			warn(warning)
		}
	}
}

// A boundedOutput keeps the start of what a hook prints, and says when that is too much.
type boundedOutput struct {
	start    firstBytes
	total    int
	overflow func()
}

func (o *boundedOutput) Write(p []byte) (int, error) {
	o.total += len(p)
	if o.total > tool.MaxHookOutput {
		o.overflow()
	}
	return o.start.Write(p)
}
