package terminal

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/internal/text"
	"agentd/workspace"
)

// Doctor checks all that a run needs, and prints what it finds.
func Doctor(ctx context.Context, a *agent.Agent, env config.Env, settings *config.Settings, warnings []string) error {
	r := report{style: styleFor(os.Stdout)}
	_, missing := os.Stat(env.UserFile())
	r.either(missing == nil, "settings", env.UserFile(), env.UserFile()+" does not exist yet")
	for _, warning := range warnings {
		r.note("settings", warning)
	}
	sessions, err := a.Sessions(false)
	r.check("store", fmt.Sprintf("%s, with %s of this workspace", env.StateDir(), text.Count(len(sessions), "session")), err)
	r.sandbox(settings, workspace.Enforced())
	findings, _ := a.CheckAdditions(ctx) // the settings have been read above
	for _, f := range findings {
		if f.Err != nil && f.Topic != "mcp" {
			r.note(f.Topic, f.Err.Error())
		} else {
			r.check(f.Topic, f.Text, f.Err)
		}
	}
	checkup, err := a.CheckModel(ctx)
	r.check("model", fmt.Sprintf("%s at %s answers, and calls tools", settings.Model.Name, settings.Model.URL()), err)
	if err == nil {
		tokens := fmt.Sprint(checkup.ContextTokens, " tokens")
		r.either(checkup.ContextTokens >= 16000, "context", tokens, tokens+" is little; the agent will forget much. Give the server 32768 or more")
		r.either(checkup.Assumption == "", "price", "known", "unknown, so the cost limit counts it at "+checkup.Assumption+". Set model.input_price and model.output_price")
	}
	if r.failed {
		return exitError{status: exitFailure}
	}
	return nil
}

type report struct {
	style  style
	failed bool
}

func (r *report) line(c colour, verdict, topic, message string) {
	fmt.Printf("%s %-9s %s\n", r.style.paint(c, verdict), topic, text.Visible(message))
}

func (r *report) note(topic, message string) { r.line(yellow, "note", topic, message) }

func (r *report) check(topic, message string, err error) {
	if err != nil {
		r.failed = true
		r.line(red, "FAIL", topic, err.Error())
	} else {
		r.line(green, "ok  ", topic, message)
	}
}

func (r *report) either(holds bool, topic, yes, no string) {
	if holds {
		r.check(topic, yes, nil)
	} else {
		r.note(topic, no)
	}
}

func (r *report) sandbox(settings *config.Settings, p workspace.Protection) {
	const limits = "commands write only to the workspace, temporary folders, build caches and sandbox.writable"
	contained := p.Contained && settings.Sandbox.Enabled
	switch {
	case !settings.Sandbox.Enabled:
		r.note("sandbox", "nothing is enforced, since sandbox.enabled = false")
	case !p.Writes:
		r.note("sandbox", "nothing is enforced ("+p.Why+`), so approval "auto" is refused unless sandbox.enabled = false`)
	case contained:
		r.check("sandbox", "enforced by namespaces: commands write only to the workspace, temporary folders and sandbox.writable", nil)
		r.check("sandbox", "your home folder, your credentials, other processes and their sockets are closed to commands; caches are private", nil)
	case p.Seatbelt:
		r.check("sandbox", "enforced by sandbox-exec: "+limits, nil)
		r.note("sandbox", "credentials are hidden, but commands can see your other processes")
	case p.Namespaces:
		r.check("sandbox", "enforced by namespaces: "+limits, nil)
		r.either(p.Processes, "sandbox", "credentials and other processes are hidden", "credentials are hidden, but commands can see and signal your other processes")
	default:
		r.check("sandbox", "enforced by Landlock: "+limits, nil)
		r.note("sandbox", "there are no namespaces ("+p.Why+"): credentials are hidden, but nothing inside a writable folder is")
	}
	if !contained {
		r.note("contained", "not available: "+whyNotContained(settings, p)+". So commands can read the rest of your home folder, "+
			`reach any host and socket, and write to shared caches, and approval "contained" counts as "edits"`)
	}
	approval := settings.Approval
	if approval == config.Contained && !contained {
		approval = config.Edits
	}
	r.check("approval", string(approval), nil)
	if settings.Sandbox.Enabled && p.Writes {
		r.network(settings.Sandbox.Network, contained)
	}
	r.either(p.Namespaces, "buffers", "commands see unsaved text", "commands see the disk; their results name the unsaved files")
	r.either(p.Traced && settings.Sandbox.Enabled, "undo", "a command's writes are watched, and told apart from yours",
		"a command's changes may be found by comparing. That misses ignored files and git, and what another program saves meanwhile counts as the command's")
}

func whyNotContained(settings *config.Settings, p workspace.Protection) string {
	switch {
	case !settings.Sandbox.Enabled:
		return "sandbox.enabled = false"
	case runtime.GOOS != "linux":
		return "it needs Linux"
	}
	return "it needs Linux 5.14 with user namespaces and seccomp, which a container or AppArmor may forbid (" + p.Why + ")"
}

func (r *report) network(network config.Network, contained bool) {
	switch network {
	case config.NetworkCut:
		r.check("network", "cut off for commands", nil)
	case config.NetworkOpen:
		r.check("network", "commands may use it", nil)
	default:
		r.either(contained, "network", "commands reach the agent's own servers, your package registries and sandbox.hosts; the rest needs a yes",
			`commands may use it, since "hosts" cannot be enforced here`)
	}
}
