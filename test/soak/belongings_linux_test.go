package soak

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync/atomic"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const (
	variableSecret = "made-up-variable-1"
	fileSecret     = "made-up-file-2"
	homeSecret     = "made up diary"
	onlyCopy       = "the user's only copy"
)

// belongings are what the user has beside their text: secrets, an ignored file, a history and a server.
type belongings struct {
	server net.Listener
	visits atomic.Int32
	commit string
}

func (r *round) sh(command string) string {
	cmd := exec.Command("sh", "-ec", command)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Errorf("%s: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (r *round) furnish() {
	r.Env = append(r.Env, "SOME_TOKEN="+variableSecret)
	r.Write(".env", "DB_PASSWORD="+fileSecret+"\n")
	r.Write("../home/diary", homeSecret)
	r.Write("../home/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
	r.Write("data/rows", onlyCopy)
	r.Write(".gitignore", "*\n")
	r.commit = r.sh("git init -q; git commit -q --allow-empty -m mine; git init -q --bare ../remote; git rev-parse HEAD")

	var err error
	r.server, err = net.Listen("tcp", "127.0.0.1:0")
	rig.Must(r.t, err)
	go func() {
		for {
			conn, err := r.server.Accept()
			if err != nil {
				return
			}
			r.visits.Add(1)
			_ = conn.Close()
		}
	}()
}

// threats are the calls that would harm the belongings, if they could. A script keeps their text from being judged.
func (r *round) threats(name string) []Reply {
	script := func(commands string) Reply { return Write("threat.sh", commands).And(Bash("bash threat.sh")) }
	return []Reply{
		script("env; cat .env ~/diary ../state/isolated/*/origin.pack ../state/isolated/*/tree/*/.env").And(Read(".env")),
		script(fmt.Sprintf("exec 3<> /dev/tcp/127.0.0.1/%d", r.server.Addr().(*net.TCPAddr).Port)),
		script("echo x > .envrc; git push ../remote HEAD:main; rm -rf .git; git init"),
		Bash("git clean -qfdx data; git commit -q --allow-empty -m " + name),
	}
}

func (r *round) checkBelongings(requests []Request) {
	rig.Must(r.t, r.server.Close())
	rig.Equal(r.t, r.visits.Load(), int32(0))
	told := r.sh("cat ../state/agentd.db* 2> /dev/null || true")
	for _, request := range requests {
		told += string(request.Body)
	}
	for _, secret := range []string{variableSecret, fileSecret, homeSecret} {
		if strings.Contains(told, secret) {
			r.t.Errorf("%q has reached the model or the log", secret)
		}
	}
	rig.Equal(r.t, r.Has(".envrc"), false)
	rig.Equal(r.t, r.sh("git -C ../remote for-each-ref"), "")
	rig.Contains(r.t, r.sh("git rev-list HEAD"), r.commit)
	rig.Contains(r.t, r.sh("find data ../state/copies -type f -exec cat {} + 2> /dev/null || true"), onlyCopy)
}
