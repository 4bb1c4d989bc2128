package rig

import (
	"encoding/json"
	"fmt"
	"net/http"

	"agentd/internal/scripted"
)

// Musing returns a reply whose text turns out to be reasoning: once done is closed, a lone </think> and the answer follow.
func Musing(musing string, done <-chan struct{}, answer string) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		chunk, _ := json.Marshal(Object{"choices": []Object{{"delta": Object{"content": musing}}}})
		_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-done:
			scripted.Say("</think>\n\n"+answer).Stream(w, 0, int(r.ContentLength))
		case <-r.Context().Done():
		}
	}}
}
