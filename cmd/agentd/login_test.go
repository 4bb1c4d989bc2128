package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// logIn runs the command, and plays the browser. A stray request comes to the way back first.
func logIn(t *testing.T, p *rig.Project, name string) outcome {
	t.Helper()
	visit := func(address string) {
		resp, err := http.Get(address)
		rig.Must(t, err)
		rig.Must(t, resp.Body.Close())
	}
	var stdout, stderr strings.Builder
	cmd := p.Command("mcp", "login", name)
	cmd.Stderr = &stderr
	printed, err := cmd.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, cmd.Start())
	for lines := bufio.NewScanner(io.TeeReader(printed, &stdout)); lines.Scan(); {
		if page, err := url.Parse(lines.Text()); err == nil && page.Query().Has("redirect_uri") {
			visit(page.Query().Get("redirect_uri") + "?state=other&code=other")
			visit(page.String())
		}
	}
	_ = cmd.Wait()
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func behindLogin(t *testing.T, settings ...string) (*rig.Project, *issuer) {
	p := rig.NewProject(t)
	i := newIssuer(t)
	p.Configure(append(settings, fmt.Sprintf("mcp.dock.url = %q", i.url+"/mcp"), `permissions.allow = ["mcp_dock_who"]`)...)
	return p, i
}

// who returns the result of a call to the server, in a new run.
func who(t *testing.T, p *rig.Project) string {
	t.Helper()
	p.Model.Play(Call("mcp_dock_who"))
	rig.Equal(t, agentd(p, "run", "ask who I am").status, 0)
	return p.Results()[0]
}

func TestALoginFromItsStartToItsEnd(t *testing.T) {
	const advice = "run `agentd mcp login dock`"
	p, i := behindLogin(t)
	rig.Contains(t, who(t, p), advice)
	rig.Contains(t, agentd(p, "doctor").stdout, "FAIL mcp", advice)

	got := logIn(t, p, "dock")
	rig.Equal(t, []any{got.status, got.stderr}, []any{0, ""})
	rig.Contains(t, got.stdout, "Logged in.", "dock answers, and has 1 tool")
	rig.Equal(t, who(t, p), "you are in as Bearer [key]")

	stored, _ := filepath.Glob(filepath.Join(p.State, "logins", "*.json"))
	info, err := os.Stat(stored[0])
	rig.Must(t, err)
	rig.Equal(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows", true)
	p.Write("notes.txt", "made-up-refresh-1")
	p.Model.Play(Read(stored[0]), Read("notes.txt"))
	agentd(p, "run", "look")
	rig.Failed(t, p.Results()[0], "protected")
	rig.Lacks(t, p.Results()[1], "made-up")

	i.with(func() { i.needs = "write" })
	rig.Contains(t, who(t, p), advice)
	rig.Equal(t, logIn(t, p, i.url+"/mcp").status, 0)
	i.with(func() { rig.Contains(t, i.asked.Get("scope"), "read", "write") })
	rig.Worked(t, who(t, p))

	rig.Contains(t, agentd(p, "mcp", "logout", "dock").stdout, "Logged out")
	rig.Contains(t, who(t, p), advice)
	rig.Contains(t, agentd(p, "mcp", "logout", "dock").stdout, "not logged in")
}

func TestATokenIsRenewed(t *testing.T) {
	p, i := behindLogin(t)
	i.with(func() { i.lifetime = 1 }) // as good as over
	rig.Equal(t, logIn(t, p, "dock").status, 0)

	i.with(func() { i.failure = "temporarily_unavailable" })
	rig.Contains(t, who(t, p), "could not be renewed")

	var before int
	i.with(func() {
		i.failure = ""
		i.lifetime = 3600
		before = i.issued
	})
	var doctors sync.WaitGroup
	for range 3 {
		doctors.Go(func() { rig.Contains(t, agentd(p, "doctor").stdout, "dock answers") })
	}
	doctors.Wait()
	i.with(func() { rig.Equal(t, i.issued, before+1) })

	i.with(func() { clear(i.access) })
	rig.Equal(t, who(t, p), "you are in as Bearer [key]")

	i.with(func() {
		clear(i.access)
		i.refresh = "revoked"
	})
	rig.Contains(t, who(t, p), "agentd mcp login dock")
}

func TestALoginOverSSEAsAKnownClient(t *testing.T) {
	p := rig.NewProject(t)
	i := newIssuer(t)
	p.Configure(`permissions.allow = ["mcp_dock_who"]`)
	p.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {"dock": {"type": "sse", "url": %q, "oauth": {"clientId": "known"}}}}`, i.url+"/sse"))
	rig.Contains(t, logIn(t, p, "dock").stderr, `no MCP server "dock"`, "agentd trust")
	agentd(p, "trust")
	rig.Contains(t, who(t, p), "agentd mcp login dock")
	rig.Equal(t, logIn(t, p, "dock").status, 0)
	i.with(func() { rig.Equal(t, i.asked.Get("client_id"), "known") })
	rig.Contains(t, who(t, p), "you are in")
}

func TestALoginThatFailsSaysWhy(t *testing.T) {
	p, i := behindLogin(t, `mcp.program.command = ["true"]`, `mcp.keyed = { url = "http://127.0.0.1/", headers.authorization = "Bearer made-up-key" }`)
	i.with(func() { i.failure = "access_denied" })
	for name, want := range map[string]string{"dock": "refused: access_denied", "program": "it is a program", "keyed": "Authorization header", "nope": "dock, keyed, program"} {
		got := logIn(t, p, name)
		rig.Equal(t, got.status, 1)
		rig.Contains(t, got.stderr, want)
	}
}
