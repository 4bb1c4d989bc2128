// Package terminal tests agentd on a real screen.
package terminal

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// What the screen shows when the box is empty and nothing is going on, and when a key answers.
const (
	idle  = "> Say what to do"
	ready = "Press a number"
)

// start runs agentd in a shell that says how it has ended, which tmux now and then fails to.
func start(t *testing.T, p *rig.Project, columns, rows int, args ...string) *tmux.Screen {
	t.Helper()
	return tmux.Start(t, p, columns, rows, append([]string{"sh", "-c", `agentd "$@"; echo "ended with $?"; exec cat`, "sh"}, args...)...)
}

func converse(t *testing.T, p *rig.Project, args ...string) *tmux.Screen {
	t.Helper()
	screen := start(t, p, 80, 40, args...)
	screen.See("scripted · ")
	return screen
}

// say enters a message, and waits until the screen shows some parts and the agent is idle.
func say(screen *tmux.Screen, message string, parts ...string) {
	screen.Type(message + "\r")
	screen.See(append(parts, idle)...)
}

func awaitMail(t *testing.T, p *rig.Project) {
	t.Helper()
	rig.Await(t, "the mail", func() bool { return p.Rows("inbox WHERE kind = 'steer'") == 1 })
}

func lastMessage(p *rig.Project) string {
	messages := p.LastRequest().Texts("user")
	return messages[len(messages)-1]
}

// streaming returns a reply that says each of the pieces as it comes.
func streaming(pieces <-chan string) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			select {
			case piece, more := <-pieces:
				if !more {
					scripted.Say("\n").Stream(w, 0, int(r.ContentLength))
					return
				}
				quoted, _ := json.Marshal(piece)
				_, _ = fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%s}}]}\n\n", quoted)
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
				return
			}
		}
	}}
}

// silence is a reply that never comes.
var silence = streaming(nil)

func once(t *testing.T, shown string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if count := strings.Count(shown, part); count != 1 {
			t.Fatalf("%q is there %d times:\n%s", part, count, shown)
		}
	}
}
