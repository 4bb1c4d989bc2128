package desktop

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestACleanEnvironmentHasNoDesktop(t *testing.T) {
	p := rig.NewProject(t)
	for _, system := range []string{"linux", "freebsd", "darwin", "windows"} {
		rig.Equal(t, len(waysOn(system, p.Env, "a", "b")), 0)
	}
	rig.Equal(t, errors.Is(Notify(p.Env, "a", "b"), ErrNoDesktop), true)
}

func TestTheTextIsNoPartOfAScript(t *testing.T) {
	const title, body = `-t "x`, `<b>"a" & \n $(b)`
	only := func(system, variable string) way { return waysOn(system, []string{variable + "=1"}, title, body)[0] }
	last := func(w way, n int) string { return strings.Join(w.args[len(w.args)-n:], "|") }

	rig.Equal(t, last(only("linux", "DISPLAY"), 3), `--|-t "x|&lt;b&gt;"a" &amp; \\n $(b)`)
	rig.Contains(t, last(gdbus(title, body), 5), `"-t \"x"|"&lt;b&gt;\"a\" &amp; \\n $(b)"`)
	rig.Equal(t, last(only("darwin", "XPC_SERVICE_NAME"), 3), "--|"+title+"|"+body)
	for _, w := range []way{only("windows", "SESSIONNAME"), only("linux", "WSL_DISTRO_NAME")} {
		rig.Equal(t, last(w, 1), toastScript)
		rig.Equal(t, slices.Contains(w.env, "AGENTD_BODY="+body), true)
	}
}

func TestTheProgramIsNeverTheWorkspaces(t *testing.T) {
	p := rig.NewProject(t)
	desktop := p.Desktop()
	for _, program := range []string{"notify-send", "osascript"} {
		rig.Must(t, os.Chmod(p.Write(".venv/bin/"+program, "#!/bin/sh\n"), 0o755))
	}
	p.Env[0] = strings.Replace(p.Env[0], "=", "="+p.Path(".venv/bin")+":", 1)
	rig.Must(t, Notify(p.Env, "two\nlines", "\x1b[2Jred\x00", p.Dir))
	rig.Contains(t, desktop.Await("red")[0], "two lines", "x1b[2J")
}
