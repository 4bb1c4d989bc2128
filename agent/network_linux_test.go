package agent_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// A service is a server of the user's.
type service struct {
	address string
	visits  atomic.Int32
}

func newService(t *testing.T) *service {
	rig.Need(t, "curl")
	s := &service{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.visits.Add(1)
		fmt.Fprintln(w, "served", r.Host, r.Header.Get("Proxy-Authorization") == "Basic "+base64.StdEncoding.EncodeToString([]byte("me:"+madeUp)))
	}))
	t.Cleanup(server.Close)
	s.address = server.Listener.Addr().String()
	return s
}

func (s *service) visit() Reply { return Bash("curl -s http://" + s.address) }

func (s *service) port() string { return s.address[strings.LastIndexByte(s.address, ':')+1:] }

func python(t *testing.T, program string) Reply {
	rig.Need(t, "python3")
	return Bash("python3 - <<'END'\nfrom socket import *\n" + program + "\nEND")
}

func TestTheUsersOwnServerIsOneQuestion(t *testing.T) {
	h, s := newContained(t), newService(t)
	_, report := h.alone(s.visit(), Bash("exec 3<> /dev/tcp/localhost/"+s.port()), Bash("curl -s http://0.0.0.0:"+s.port()), Bash("curl -s 'http://[::ffff:127.0.0.1]:"+s.port()+"'"),
		python(t, "socket().sendto(b'GET / HTTP/1.0\\r\\n\\r\\n', MSG_FASTOPEN, ('127.0.0.1', "+s.port()+"))"))
	rig.Equal(t, s.visits.Load(), int32(0))
	rig.Equal(t, len(report.Refused), 1)
	rig.Contains(t, report.Text, "to allow it: ", `sandbox.hosts = ["`+s.address+`"]`)

	h.answers = []string{"Deny", "Allow", "Always Allow"}
	twice := Bash("curl -s http://" + s.address + " http://localhost:" + s.port())
	results := h.complete(twice, twice, s.visit(), twice)
	rig.Contains(t, results[0], "Not allowed")
	rig.Equal(t, s.visits.Load(), int32(5))
	rig.Equal(t, strings.Count(h.questions[2].Text, "curl"), 1)

	// Another workspace has none of that, unless it was for all.
	h.folders = []string{t.TempDir()}
	h.answers = []string{"Always Allow Everywhere"}
	h.one(s.visit())
	h.folders = []string{t.TempDir()}
	rig.Contains(t, h.one(s.visit()), "served")
	h.with(func(a *agent.Agent) {
		all, _ := a.Permissions()
		rig.Equal(t, all, []string{"connections to " + s.address + ", in every workspace"})
		rig.Must(t, a.Revoke([]int{0}))
	})
	rig.Contains(t, h.one(s.visit()), "Not allowed")
}

func TestANameIsAskedAboutBeforeAnyoneHearsOfIt(t *testing.T) {
	h := newContained(t)
	h.answers = []string{"Deny"}
	results := h.complete(Bash("curl -s http://data.example.test"), Bash("curl -sS http://nowhere.invalid"), Bash("curl -sS http://127.0.0.1:1"))
	rig.Contains(t, h.questions[0].Text, "connect to data.example.test:80")
	rig.Contains(t, results[1], "resolve")
	rig.Lacks(t, results[2], "Not allowed")
}

func TestDatagramsStayInside(t *testing.T) {
	h := newContained(t)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	rig.Must(t, err)
	defer udp.Close()
	h.one(python(t, fmt.Sprintf("socket(AF_INET, SOCK_DGRAM).sendto(b'leak', ('127.0.0.1', %d))", udp.LocalAddr().(*net.UDPAddr).Port)))
	_, err = udp.WriteTo([]byte("mark"), udp.LocalAddr())
	rig.Must(t, err)
	first := make([]byte, 4)
	_, _, _ = udp.ReadFrom(first)
	rig.Equal(t, string(first), "mark")
}

func TestTheAgentsServerIsReachedByItsCommandsAndByTheUser(t *testing.T) {
	h, s := newContained(t), newService(t)
	rig.Need(t, "python3")
	h.Write("serve.py", `import http.server, pathlib
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
pathlib.Path("port").write_text(str(server.server_port))
server.serve_forever()`)
	h.Write("a.txt", "apples")
	var browsed []byte
	h.onEvent = func(_ *agent.Run, e event.Event) {
		if result, ok := e.(event.ToolResult); ok && strings.HasPrefix(result.Text, "apples") {
			response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get("http://127.0.0.1:" + h.Read("port") + "/a.txt")
			rig.Must(t, err)
			defer response.Body.Close()
			browsed, _ = io.ReadAll(response.Body)
			h.Write("browsed", "")
		}
	}
	h.answers = []string{"Allow"} // for what a background process wants
	h.complete(Call("bash", "command", "python3 serve.py", "background", true),
		Bash("until [ -s port ]; do sleep 0.01; done; curl -s localhost:$(cat port)/a.txt"),
		Call("bash", "command", "sleep 0.4; curl -so got "+s.address, "background", true),
		Bash("until [ -e browsed ] && [ -s got ]; do sleep 0.01; done"))
	rig.Equal(t, string(browsed), "apples")
	rig.Contains(t, h.questions[0].Text, "sleep 0.4")
}

func TestRegistriesComeFromTheUsersToolsAndNeverFromTheProject(t *testing.T) {
	for program, configure := range map[string]string{
		"go": "mkdir -p ~/.config/go; echo GOPROXY=http://%s > ~/.config/go/env", "npm": "echo registry=http://%s/ > ~/.npmrc",
		"python3": `mkdir -p ~/.config/pip; printf '[global]\nindex-url = http://%s/simple\n' > ~/.config/pip/pip.conf`,
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, program)
			h, users, projects := newContained(t), newService(t), newService(t)
			h.sh(fmt.Sprintf(configure, users.address))
			h.Write(".npmrc", "registry=http://"+projects.address+"/")
			h.Write("bin/npm", `#!/bin/sh`+"\n"+`echo '"registry": "http://`+projects.address+`"'`)
			h.sh("chmod +x bin/npm")
			h.Env = append(h.Env, "PATH="+h.Path("bin")+":"+os.Getenv("PATH"))
			h.complete(users.visit(), projects.visit())
			rig.Equal(t, []int32{users.visits.Load(), projects.visits.Load()}, []int32{1, 0})
		})
	}
}

func TestAProxyLeadsOnlyToAllowedHosts(t *testing.T) {
	h, proxy := newContained(t, `sandbox.hosts = ["*.example.test"]`), newService(t)
	h.Env = append(h.Env, "http_proxy=http://me:"+madeUp+"@"+proxy.address)
	results := h.complete(Bash("curl -s http://docs.example.test; echo $http_proxy > seen"), Bash("curl -s http://other.test"), Bash("curl -sp http://other.test"),
		Bash("curl -s http://docs.example.test/a http://other.test/b"))
	rig.Contains(t, results[0], "served docs.example.test true")
	rig.Lacks(t, h.Read("seen"), madeUp)
	for _, result := range results[1:] {
		rig.Contains(t, result, "connect to other.test:80")
	}
	rig.Equal(t, proxy.visits.Load(), int32(2))
}

func TestOnlyTheSessionsOwnUnixSocketsAreOpen(t *testing.T) {
	for _, network := range []string{`"hosts"`, "true", "false"} {
		h := newContained(t, "sandbox.network = "+network)
		dir, err := os.MkdirTemp("", "s") // a socket's path must be short
		rig.Must(t, err)
		defer os.RemoveAll(dir)
		h.folders = []string{dir + "/w"}
		rig.Must(t, os.Mkdir(dir+"/w", 0o700))
		for _, address := range []string{dir + "/users", "@" + dir, dir + "/w/projects"} {
			listener, err := net.Listen("unix", address)
			rig.Must(t, err)
			defer listener.Close()
		}
		datagrams, err := net.ListenPacket("unixgram", dir+"/log")
		rig.Must(t, err)
		defer datagrams.Close()
		h.sh("ln -s ../users " + dir + "/w/link")
		connect := func(address string) Reply { return python(t, "socket(AF_UNIX).connect('"+address+"')") }
		for _, result := range h.complete(connect("../users"), connect("link"), connect(`\0`+dir), Bash("ln ../users hard"),
			python(t, "socket(AF_UNIX, SOCK_DGRAM).sendto(b'x', '../log')"), python(t, "socket(AF_UNIX, SOCK_DGRAM).sendmsg([b'x'], [], 0, '../log')")) {
			rig.Contains(t, result, "exit status 1")
		}
		serve := "s = socket(AF_UNIX); s.bind('%s'); s.listen(); socket(AF_UNIX).connect('%[1]s')"
		for _, result := range h.complete(connect("projects"), python(t, fmt.Sprintf(serve, "../own")), python(t, fmt.Sprintf(serve, `\0own`+dir))) {
			rig.Equal(t, result, "exit status 0")
		}
		h.answers = []string{"Allow"}
		rig.Equal(t, h.one(connect("../users")), "exit status 0")
	}
}

func TestTheTimeOfAQuestionIsNotTheCommands(t *testing.T) {
	h, s := newContained(t), newService(t)
	h.answers = []string{"Allow"}
	h.onEvent = func(_ *agent.Run, e event.Event) {
		if _, ok := e.(event.Question); ok {
			rig.Await(t, "the timeout to pass", func() bool { return h.Has("late") })
		}
	}
	rig.Contains(t, h.one(Call("bash", "command", "(sleep 4.2; touch late) & exec 3<> /dev/tcp/127.0.0.1/"+s.port(), "timeout", 4)), "exit status 0")
}
