package workspace

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"agentd/internal/permission"
	"agentd/test/rig"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
)

// A tenant is a session that shares the machine's ports with others.
type tenant struct {
	*Checkout
	t       *testing.T
	project *rig.Project
}

func newTenant(t *testing.T, network sandbox.Network, apart bool) tenant {
	rig.Require(t, Enforced().Contained, "commands cannot be contained here: "+Enforced().Why)
	rig.Need(t, "python3")
	rig.Need(t, "curl")
	p := rig.NewProject(t)
	rules := commandRules(t, p)
	rules.Commands.Network = network
	rules.Commands.Session = &command.Session{}
	rules.Commands.Ask = func(_ context.Context, _ string, need permission.Need) bool {
		t.Errorf("an unexpected question: %s", need.Reason)
		return false
	}
	if apart {
		rules.Commands.Session.KeepPortsApart()
	}
	return tenant{Checkout: open(t, p.Dir, rules), t: t, project: p}
}

// run returns what a command printed, and its notes.
func (n tenant) run(script string) string {
	out, err := n.Commands.Run(n.t.Context(), command.Command{Script: script, Timeout: time.Minute})
	rig.Must(n.t, err)
	return out.Text + strings.Join(out.Notes, "\n")
}

// start leaves a command running until it is ended, or the test is.
func (n tenant) start(script string) (p *Process, end func()) {
	p, _, err := n.Commands.Start(command.Command{Script: script})
	rig.Must(n.t, err)
	end = sync.OnceFunc(func() {
		p.Kill()
		p.Wait()
	})
	n.t.Cleanup(end)
	return p, end
}

func (n tenant) await(file string) {
	rig.Await(n.t, file, func() bool { return n.project.Has(file) })
}

func inPython(program string) string {
	return "python3 - <<'END'\nfrom socket import *\nimport time\n" + program + "\nEND"
}

// usersServer returns one that says "the user's", and its port.
func usersServer(t *testing.T) (*httptest.Server, string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the user's") }))
	t.Cleanup(server.Close)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	return server, port
}

func freePort(t *testing.T) string {
	server, port := usersServer(t)
	server.Close()
	return port
}

func realPortIn(t *testing.T, output string) string {
	t.Helper()
	match := regexp.MustCompile(`this run's server is on port (\d+)`).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("there is no note of a port in %q", output)
	}
	return match[1]
}

func browse(t *testing.T, port, path string) string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://127.0.0.1:" + port + path)
	rig.Must(t, err)
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

func TestTwoRunsEachStartADevServerOnOnePort(t *testing.T) {
	rig.Need(t, "node")
	for name, network := range map[string]sandbox.Network{"gated": sandbox.Gated, "open": sandbox.Open} {
		t.Run(name, func(t *testing.T) {
			port := freePort(t)
			first, second := newTenant(t, network, true), newTenant(t, network, true)
			first.project.Write("name", "python")
			first.start(inPython(`from http.server import *
server = HTTPServer(("127.0.0.1", ` + port + `), SimpleHTTPRequestHandler)
open("up", "w")
server.serve_forever()`))
			second.start(`node -e "require('http').createServer((_, r) => r.end('node')).listen(` + port + `, () => fs.writeFileSync('up', ''))"`)
			first.await("up")
			second.await("up")
			visit := "curl -s localhost:" + port + "/name"
			byFirst, bySecond := first.run(visit), second.run(visit)
			rig.Equal(t, strings.HasPrefix(byFirst, "python"), true)
			rig.Equal(t, strings.HasPrefix(bySecond, "node"), true)
			rig.Contains(t, byFirst+bySecond, "Port "+port+" was taken")
			rig.Lacks(t, first.run(visit)+second.run(visit), "was taken")
		})
	}
}

func TestARunsServerLivesBesideTheUsers(t *testing.T) {
	_, port := usersServer(t)
	n := newTenant(t, sandbox.Gated, true)
	n.project.Write("name", "the run's")
	serve := func() (given string, end func()) {
		server, end := n.start("python3 -u -m http.server -b 127.0.0.1 " + port)
		var output string
		rig.Await(t, "the server", func() bool {
			output += server.Output()
			return strings.Contains(output, "Serving HTTP")
		})
		return realPortIn(t, output), end
	}
	given, end := serve()
	rig.Equal(t, n.run("curl -s localhost:"+port+"/name"), "the run's")
	rig.Equal(t, browse(t, given, "/name"), "the run's")
	rig.Equal(t, browse(t, port, "/name"), "the user's")
	page, err := n.Commands.Fetch(t.Context(), &url.URL{Scheme: "http", Host: "localhost:" + port, Path: "/"})
	rig.Must(t, err)
	rig.Contains(t, page.Text, "Directory listing")
	rig.Contains(t, n.run("python3 -m http.server -b 127.0.0.1 "+port), "Address already in use")

	end()
	rig.Contains(t, n.run("curl -s localhost:"+port+"; echo status $?"), "status 7")
	again, _ := serve()
	rig.Equal(t, again, given)
}

func TestAPortIsTakenAtAnyAddressAndWhateverTheOptions(t *testing.T) {
	_, port := usersServer(t)
	output := newTenant(t, sandbox.Gated, true).run(inPython(`
def server(host):
    s = socket()
    s.setsockopt(SOL_SOCKET, SO_REUSEPORT, 1)
    s.bind((host, ` + port + `))
    s.listen()
    return s
servers = [server("127.0.0.2"), server("127.0.0.2"), server("127.0.0.3")]
print("ports", *{s.getsockname()[1] for s in servers}, "end")
socket(AF_INET, SOCK_DGRAM).bind(("127.0.0.1", ` + port + `))`))
	rig.Contains(t, output, "ports "+realPortIn(t, output)+" end")
	rig.Lacks(t, output, "Error")
	rig.Equal(t, strings.Count(output, "was taken"), 1)
}

func TestAPortThatAnotherRunHasOnlyBoundIsTaken(t *testing.T) {
	port := freePort(t)
	bind := `s = socket(); s.setsockopt(SOL_SOCKET, SO_REUSEADDR, 1); s.bind(("127.0.0.1", ` + port + "))\n"
	ordinary, isolated := newTenant(t, sandbox.Gated, false), newTenant(t, sandbox.Gated, true)
	_, end := ordinary.start(inPython(bind + `open("bound", "w"); time.sleep(600)`))
	ordinary.await("bound")
	rig.Contains(t, isolated.run(inPython(bind+"s.listen()")), "Port "+port+" was taken")
	end()
	rig.Equal(t, isolated.run(inPython(bind+"print(s.getsockname()[1])")), port+"\n")
}

func TestAnotherRunsServerIsOutOfReachBeforeOnesOwnIsUp(t *testing.T) {
	port := freePort(t)
	early, late := newTenant(t, sandbox.Open, true), newTenant(t, sandbox.Open, true)
	early.start(inPython(`s = create_server(("127.0.0.1", ` + port + `)); open("up", "w"); time.sleep(600)`))
	early.await("up")
	rig.Contains(t, late.run(inPython(`create_connection(("127.0.0.1", `+port+"))")), "Connection refused")
}

func TestAnOrdinarySessionsPortsAreNotMoved(t *testing.T) {
	_, port := usersServer(t)
	rig.Contains(t, newTenant(t, sandbox.Gated, false).run("python3 -m http.server -b 127.0.0.1 "+port), "Address already in use")
}
