package agent_test

import (
	"testing"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAnIsolatedRunsServerGetsAPortBesideTheUsers(t *testing.T) {
	h, users := newContained(t), newService(t)
	rig.Need(t, "python3")
	h.Write("a.txt", "apples")
	h.Write("serve.py", `from http.server import *
server = HTTPServer(("127.0.0.1", `+users.port()+`), SimpleHTTPRequestHandler)
open("up", "w")
server.serve_forever()`)
	h.run(agent.Request{Isolated: true}, background("python3 serve.py"), Bash("until [ -e up ]; do sleep 0.01; done; curl -s "+users.address+"/a.txt"))
	results := h.Results()
	rig.Contains(t, results[1], "apples")
	rig.Contains(t, results[0]+results[1], "Port "+users.port()+" was taken, so this run's server is on port ")
	rig.Equal(t, users.visits.Load(), int32(0))
}
