package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"agentd/internal/fault"
	"agentd/internal/secret"
	"agentd/test/rig"
	"agentd/workspace/command/network"
)

// get fetches from a handler, under a name that only the way leads to.
func get(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	defer server.Close()
	client := Client{Secrets: &secret.Set{}, WayTo: func(context.Context, *url.URL) (network.Way, error) {
		return network.Way{Addresses: []netip.AddrPort{netip.MustParseAddrPort(server.Listener.Addr().String())}}, nil
	}}
	client.Secrets.Add(secret.Value{Name: "TOKEN", Text: "made*up*<1>"})
	address, err := Parse("http://docs.example.test/guide/page#part", client.Secrets)
	rig.Must(t, err)
	page, err := client.Get(t.Context(), address)
	if err != nil {
		return fault.Result(err)
	}
	return page.Text
}

func serve(t *testing.T, contentType, body string) string {
	return get(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		_, _ = io.WriteString(w, body)
	})
}

func TestAPageBecomesMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"<style>a{}</style><h1>Tides</h1><script>x</script><svg><text>icon</text></svg><p>At <b>six</b>": "# Tides\n\nAt **six**",

		`<a href="../a?b=1">a</a> <a href="javascript:go()">b</a>`:                  "[a](http://docs.example.test/a?b=1) b",
		`<base href="/v2/"><img src="a.png" alt="a"> <img src=" DATA:x,y" alt="b">`: "![a](http://docs.example.test/v2/a.png) b",
		"<table><tr><td>a<td>b<tr><td>1|2<td>3</table>":                             "| a | b |\n|---|---|\n| 1\\|2 | 3 |",
		"<table><tr><td colspan=999999999 rowspan=999999999>a<td>b</table>":         "a b",
		`<pre><code class="language-go">a := b &lt; c</code></pre>`:                 "```go\na := b < c\n```",
		"2<sup>10</sup>": "2^(10)",
		"<details><summary>Fees</summary>none</details>":                "Fees\n\nnone",
		"<table><tr><th>a<th>b<tr><td>1<td><ul><li>x<li>y</ul></table>": "| a | b |\n|---|---|\n| 1 | x  <br />y |",
		"<p>made*up*&lt;1&gt;":                                          "[secret:TOKEN]",
	} {
		rig.Equal(t, strings.ReplaceAll(serve(t, "text/html", source), `\[`, "["), want)
	}
}

func TestTextIsDecoded(t *testing.T) {
	late := strings.Repeat("a", 2000) + "é"
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html; charset=shift_jis", "<p>\x8d\x60", "港"},
		{"text/html", `<meta charset="windows-1251"><p>` + "\xef\xee\xf0\xf2", "порт"},
		{"", "<html><p>a", "a"},
		{"text/plain", "\xff\xfea\x00", "a"},
		{"text/plain", late, late},
		{"application/json", `{"a": "<b>"}`, `{"a": "<b>"}`},
		{"application/octet-stream", "BM is no bitmap\n", "BM is no bitmap\n"},
		{"video/mp2t", "let a: number\n", "let a: number\n"},
	} {
		rig.Equal(t, serve(t, c.contentType, c.body), c.want)
	}
}

func TestWhatIsRefused(t *testing.T) {
	image := string(rig.PNG(8, 8, 1))
	for _, contentType := range []string{"image/png", "application/octet-stream", "text/plain", "text/html", ""} {
		rig.Failed(t, serve(t, contentType, image), "binary")
	}
	rig.Failed(t, get(t, http.NotFound), "not_found")
	rig.Failed(t, serve(t, "text/html", strings.Repeat("<div>", 10_000)), "too_large")
	rig.Failed(t, serve(t, "text/html", `<base href="/`+strings.Repeat("a", 8000)+`">`+strings.Repeat("<a href=#>a</a>", 2000)), "too_large")

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(bytes.Repeat([]byte("a"), maxSize+1))
	rig.Must(t, packer.Close())
	rig.Failed(t, get(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed.Bytes())
	}), "too_large")
}

func TestIndentationIsBounded(t *testing.T) {
	page := serve(t, "text/html", strings.Repeat("<ul><li><blockquote>", 150)+"deep")
	rig.Equal(t, len(page) < 100 && strings.HasSuffix(page, "deep"), true)
}

func TestASilentServerIsATimeout(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	address, _ := url.Parse(server.URL)
	way := network.Way{Addresses: []netip.AddrPort{netip.MustParseAddrPort(address.Host)}}
	_, _, err := Client{}.request(t.Context(), address, way, 1)
	rig.Equal(t, fault.KindOf(explain(t.Context(), address, err)), fault.Timeout)
}
