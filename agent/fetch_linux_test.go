package agent_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func fetch(address string) Reply { return Call("fetch_url", "url", address) }

// newSite starts a server, and returns its address.
func newSite(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func allowing(hosts ...string) string {
	return `sandbox.hosts = ["` + strings.Join(hosts, `", "`) + `"]`
}

func TestAFetchAsksAboutAHostAsACommandDoes(t *testing.T) {
	h, s := newContained(t), newService(t)
	page := fetch("http://" + s.address + "/")
	results, report := h.alone(page, fetch("http://localhost:"+s.port()), fetch("http://[::ffff:127.0.0.1]:"+s.port()))
	for _, result := range results {
		rig.Failed(t, result, "denied")
	}
	rig.Contains(t, report.Text, "to allow it: ", allowing(s.address))

	h.answers = []string{"Deny", "Allow", "Always Allow"}
	results = h.complete(page, page, page, s.visit())
	rig.Failed(t, results[0], "denied")
	rig.Contains(t, h.questions[0].Text, "Fetch `http://"+s.address+"/`?", "connect to "+s.address)
	rig.Contains(t, results[3], "served")
	rig.Equal(t, s.visits.Load(), int32(3))
}

func TestAFetchInEachMode(t *testing.T) {
	s := newService(t)
	page := fetch("http://" + s.address)
	for _, mode := range []string{"read-only", "ask", "edits", "auto"} {
		approval := fmt.Sprintf("approval = %q", mode)
		rig.Contains(t, newContained(t, approval, allowing(s.address)).one(page), "served")
		rig.Failed(t, newContained(t, approval).one(page), "denied")
	}
	rig.Contains(t, newHarness(t, "sandbox.network = true").one(page), "served")
	rig.Failed(t, newHarness(t, "sandbox.network = false", allowing(s.address)).one(page), "denied")

	// Someone is there, and is asked only about the secret file.
	h := newHarness(t, `approval = "read-only"`)
	h.Write(".env", "A=b\n")
	h.answers = []string{"Deny"}
	rig.Failed(t, h.complete(page, Read(".env"))[0], "denied")
	rig.Contains(t, h.questions[0].Text, ".env")
}

func TestAFetchReachesTheSessionsOwnServer(t *testing.T) {
	rig.Need(t, "python3")
	h := newContained(t)
	h.sh("mkfifo up")
	h.Write("a.txt", "own page\n")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	rig.Must(t, listener.Close())
	h.Write("serve.py", "from http.server import *\ns = HTTPServer(('127.0.0.1', "+port+"), SimpleHTTPRequestHandler)\nopen('up', 'w').close()\ns.serve_forever()\n")
	page := fetch("http://localhost:" + port + "/a.txt")
	results := h.complete(page, background("python3 serve.py"), Bash("cat up"), page)
	rig.Contains(t, results[0], "connection refused")
	rig.Equal(t, results[3], "own page\n")
}

func TestEachRedirectIsChecked(t *testing.T) {
	other := newService(t)
	site := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "a", Value: "b"})
		switch to := r.FormValue("to"); {
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case r.URL.Path == "/secret":
			http.Redirect(w, r, "/?key="+madeUp, http.StatusFound)
		case to != "":
			http.Redirect(w, r, to, http.StatusFound)
		default:
			fmt.Fprint(w, "arrived", r.Header.Get("Cookie"), r.Referer())
		}
	})
	h := newHarness(t, allowing(site))
	h.Write(".env", "TOKEN="+madeUp+"\n")
	to := func(address string) Reply { return fetch("http://" + site + "/?to=" + url.QueryEscape(address)) }
	results := h.complete(to("/there"), fetch("http://"+site+"/loop"),
		to("http://"+other.address), to("file:///a"), to("http://me:pw@"+site), fetch("http://"+site+"/secret"))
	rig.Equal(t, results[0], "[Redirected to http://"+site+"/there]\narrived")
	rig.Contains(t, results[1], "redirects more than")
	for _, result := range results[2:] {
		rig.Failed(t, result, "denied")
	}
	rig.Equal(t, other.visits.Load(), int32(0))
}

func TestAFetchSendsNoSecret(t *testing.T) {
	s := newService(t)
	h := newHarness(t, allowing(s.address))
	h.Write(".env", "TOKEN="+madeUp+"\n")
	for _, query := range []string{madeUp, "%zz%6B" + madeUp[1:], "[secret:TOKEN]"} {
		rig.Failed(t, h.one(fetch("http://"+s.address+"/?q="+query)), "denied")
	}
	for _, address := range []string{"http://me:pw@" + s.address, "file:///a", s.address} {
		rig.Failed(t, h.one(fetch(address)), "invalid_args")
	}
	rig.Equal(t, s.visits.Load(), int32(0))
}

func TestAFetchGoesThroughTheUsersProxy(t *testing.T) {
	proxy := newService(t)
	h := newHarness(t, allowing("docs.example.test"))
	h.Env = append(h.Env, "http_proxy=http://me:"+madeUp+"@"+proxy.address)
	results := h.complete(fetch("http://docs.example.test/"), fetch("http://other.example.test/"), fetch("http://"+proxy.address))
	rig.Equal(t, results[0], "served docs.example.test true\n")
	rig.Failed(t, results[1], "denied")
	rig.Failed(t, results[2], "denied")
	rig.Equal(t, proxy.visits.Load(), int32(1))
}

func TestAPageComesInPartsFromOneFetch(t *testing.T) {
	var visits atomic.Int32
	page := strings.Repeat("é"+strings.Repeat("-", 97)+"\n", 300)
	site := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		visits.Add(1)
		fmt.Fprint(w, page)
	})
	from := func(offset int) Reply { return Call("fetch_url", "url", "http://"+site, "offset", offset) }
	results := newHarness(t, allowing(site)).complete(from(0), from(20400), from(30000))
	rig.Equal(t, results[0], page[:20400]+"[Bytes 0-20400 of 30000. For more, call again with offset 20400]")
	rig.Equal(t, results[1], page[20400:])
	rig.Failed(t, results[2], "invalid_args")
	rig.Equal(t, visits.Load(), int32(1))
}
