package agent

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/internal/environ"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace"
)

// checkHooks lists the hooks, each with what would keep it from running. It runs none.
func (a *Agent) checkHooks(settings *config.Settings, checkout *workspace.Checkout) (findings []Finding) {
	for _, hook := range settings.Hooks.All() {
		var err error
		if hook.Event == config.Notify {
			site := a.notifySite(settings, checkout)
			if _, err = site.admit(hook.Command); err == nil {
				err = findPrograms(hook.Command, site.dir, site.env)
			}
		} else {
			err = findPrograms(hook.Command, checkout.Root, a.env())
		}
		finding := Finding{Topic: "hooks", Text: hook.Event + ": " + text.Brief(a.Redact(checkout.Root, hook.Command), 200)}
		if err != nil {
			finding = Finding{Topic: "hooks", Err: fmt.Errorf("%s: %w", finding.Text, err)}
		}
		findings = append(findings, finding)
	}
	return findings
}

const shellBuiltins = ": . [ break cd command continue echo eval exec exit export false hash kill mapfile popd printf pushd pwd " +
	"read readarray return set shift shopt source test trap true type ulimit umask unset wait"

// findPrograms returns what is wrong with the first program of a command that could not be started.
func findPrograms(command, dir string, env config.Env) error {
	for _, c := range script.Parse(command, dir, env.Get("HOME")).Commands {
		name := c.Words[0].Text
		isOwn := slices.Contains(strings.Fields(shellBuiltins), name) || strings.Contains(command, name+"()")
		if c.Inner || c.Words[0].Dynamic || isOwn {
			continue
		}
		program, err := environ.FindProgram(env, name)
		if err != nil {
			return err
		}
		if _, err := exec.LookPath(script.Path(c.Dir, program)); err != nil {
			return fmt.Errorf("%s is missing or not executable", name)
		}
	}
	return nil
}
