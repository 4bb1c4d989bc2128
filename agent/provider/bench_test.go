package provider

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func BenchmarkAStreamOfAThousandEvents(b *testing.B) {
	const chunk = `data: {"id":"c","object":"chat.completion.chunk","model":"m","choices":[{"index":0,"delta":{"content":"word "}}]}` + "\n\n"
	body := strings.Repeat(chunk, 1000) + `data: {"choices":[{"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
	o := options("http://scripted.invalid")
	o.Transport = transportFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
	})
	client := New(o)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.Complete(b.Context(), &History{}, Observer{}); err != nil {
			b.Fatal(err)
		}
	}
}
