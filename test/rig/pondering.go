package rig

import (
	"encoding/json"
	"fmt"
	"net/http"

	"agentd/internal/scripted"
)

// Pondering returns a reply that streams each of the thoughts as reasoning. Once they are closed, it goes on as then.
func Pondering(thoughts <-chan string, then scripted.Reply) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			select {
			case thought, more := <-thoughts:
				if !more {
					then.Stream(w, 0, int(r.ContentLength))
					return
				}
				chunk, _ := json.Marshal(Object{"choices": []Object{{"delta": Object{"reasoning_content": thought}}}})
				_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk)
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
				return
			}
		}
	}}
}
