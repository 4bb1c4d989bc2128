package rig

import (
	"encoding/json"
	"fmt"
	"net/http"

	"agentd/internal/scripted"
)

// Thinking returns a reply that streams pieces of reasoning, and then an answer once that comes.
func Thinking(answer <-chan string, pieces ...string) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, piece := range pieces {
			quoted, _ := json.Marshal(piece)
			_, _ = fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"reasoning_content\":%s}}]}\n\n", quoted)
			_ = http.NewResponseController(w).Flush()
		}
		select {
		case words := <-answer:
			scripted.Say(words).Stream(w, 0, 400)
		case <-r.Context().Done():
		}
	}}
}
