package agent_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

func newShared(t *testing.T, settings ...string) *harness {
	rig.Require(t, workspace.Enforced().Contained, "commands cannot be contained here")
	h := newAuto(t, settings...)
	h.Write(".gitignore", "deps/\n")
	h.Write("deps/lib/index.js", "the library\n")
	h.Write("deps/lib/old.js", "old library\n")
	h.fill("deps")
	return h
}

func TestALargeIgnoredFolderTakesSpaceOnlyWhereItChanges(t *testing.T) {
	h := newShared(t)
	results := h.isolated(
		Call("read_file", "path", "deps/lib/index.js"),
		Bash("echo patched >> deps/lib/index.js; rm deps/lib/old.js; echo new library > deps/lib/new.js; wc -c < deps/large.bin"),
		Call("list_directory", "path", "deps/lib"), Call("read_file", "path", h.Path("deps/lib/index.js")), Call("read_file", "path", "deps/lib/old.js"),
		Call("grep_files", "pattern", "library", "path", "deps"), Write("deps/lib/index.js", "lost\n"),
	)
	rig.Contains(t, results[0], "the library")
	rig.Equal(t, results[1], "3145728\nexit status 0")
	rig.Equal(t, strings.Fields(results[2]), []string{"index.js", "new.js"})
	rig.Contains(t, results[3], "patched")
	rig.Failed(t, results[4], "not_found")
	rig.Contains(t, results[5], "deps/lib/index.js", "deps/lib/new.js")
	rig.Equal(t, strings.Count(results[5], "library"), 2)
	rig.Contains(t, results[6], "Change it with a command")
	rig.Equal(t, h.sh("cat deps/lib/*"), "the library\nold library\n")
	rig.Equal(t, h.sh("find "+h.State+"/isolated -size +1000k"), "")
	rig.Contains(t, h.merge(), "nothing to apply", "What commands wrote to deps stays in the copy")
}

func TestASharedFolderCanBeRemovedAndMadeAgain(t *testing.T) {
	h := newShared(t)
	results := h.isolated(
		Bash("mv deps/lib deps/moved && cat deps/moved/old.js && rm -rf deps && mkdir deps && mkdir deps/lib && echo fresh > deps/lib/a.js && find deps -type f"),
		Call("list_directory", "path", "deps/lib"),
	)
	rig.Equal(t, results[0], "old library\ndeps/lib/a.js\nexit status 0")
	rig.Equal(t, strings.TrimSpace(results[1]), "a.js")
	rig.Equal(t, h.Read("deps/lib/old.js"), "old library\n")
}

func TestASharedFolderOutlastsTheUsersNewInstall(t *testing.T) {
	h := newShared(t)
	show := Bash("cat deps/lib/index.js deps/own.js")
	install := func(removed, version string) func() {
		return func() { h.sh("rm -rf " + removed + "; mkdir -p deps/lib; echo " + version + " > deps/lib/index.js") }
	}
	results := h.isolated(
		Bash("echo own > deps/own.js; cat deps/lib/index.js"),
		show.After(install("deps/lib/*", "first")),
		Call("bash", "command", "exec 3< deps/lib/index.js; echo holding; sleep 600", "background", true),
		show.After(install("deps/*", "second")),
		show.After(install("deps", "third")),
		Bash("ls deps").After(func() { h.sh("rm -rf deps") }),
		show.After(install("deps", "fourth")),
	)
	rig.Equal(t, results[1], "first\nown\nexit status 0")
	rig.Contains(t, results[2], "holding")
	rig.Equal(t, results[3:], []string{"second\nown\nexit status 0", "third\nown\nexit status 0", "own.js\nexit status 0", "fourth\nown\nexit status 0"})
}

func TestAWorkspaceThatMovesDuringARunIsNotMadeAgain(t *testing.T) {
	h := newShared(t)
	results := h.isolated(
		Bash("echo 1 > a.txt"),
		Bash("echo 2 > a.txt").After(func() { rig.Must(t, os.Rename(h.Dir, h.Dir+"-moved")) }),
		Bash("cat a.txt deps/lib/index.js").After(func() { rig.Must(t, os.Rename(h.Dir+"-moved", h.Dir)) }),
	)
	rig.Contains(t, results[1], "has been moved or deleted")
	rig.Equal(t, results[2], "1\nthe library\nexit status 0")
}

func TestAnApplyMentionsDependenciesOnlyIfTheyHaveChanged(t *testing.T) {
	h := newShared(t)
	h.Write(".gitignore", "node_modules/\ndeps/\n")
	h.fill("node_modules")
	h.isolated(Bash("mkdir -p node_modules/.vite; echo cached > node_modules/.vite/results.json; echo 1 > a.txt"))
	rig.Lacks(t, h.merge(), "node_modules")
	h.followUp(Bash("mkdir node_modules/added; echo code > node_modules/added/index.js; echo 2 > a.txt"))
	rig.Contains(t, h.merge(), "What commands wrote to node_modules stays in the copy")
}

func TestSecretsAndProtectedFilesStayClosedInACopy(t *testing.T) {
	const secret = "sk-made-up-0123456789abcdefghij"
	h := newShared(t, `permissions.protected = ["private.txt"]`)
	h.Write(".env", "API_KEY="+secret+"\n")
	h.Write("deps/.env", "OTHER_KEY=x"+secret+"\n")
	h.Write("deps/private.txt", "for my eyes\n")
	h.Write("../beside.txt", "beside\n")
	h.isolated(Say("Ready."))
	h.Write(".env", "API_KEY=\n")
	h.sh("rm deps/.env; echo DEPS_KEY=y" + secret + " > deps/.env")
	h.followUp(
		Call("read_file", "path", ".env"), Call("read_file", "path", "deps/.env"), Call("read_file", "path", "deps/private.txt"),
		Bash(`python3 -c "print(open('.e'+'nv').read())"; cat deps/priv*; ls `+h.State+` `+h.State+`/isolated/*`),
		Bash("cat deps/.env"), Bash("cd .. && cat beside.txt"),
	)
	rig.Failed(t, h.Results()[0], "denied")
	rig.Failed(t, h.Results()[1], "denied")
	rig.Failed(t, h.Results()[2], "protected")
	rig.Failed(t, h.Results()[4], "denied")
	rig.Equal(t, h.Results()[5], "beside\nexit status 0")
	rig.Lacks(t, h.lastRequest(""), secret, "for my eyes", "agentd.db", "origin.pack")
}

func TestTheCheckAsItWasSeesTheSharedFolders(t *testing.T) {
	h := newShared(t, `auto.check = "sh test.sh"`)
	h.Write("test.sh", "grep -q library deps/lib/index.js && grep -q 42 answer.txt\n")
	result := h.run(agent.Request{Isolated: true, Auto: true},
		MakePlan("Answer"), Write("answer.txt", "42\n"), Bash("echo 'test -f answer.txt' >> test.sh"), Mark(1, "done"))
	rig.Equal(t, []any{result.Stop, last[event.Report](h).Checked}, []any{event.Completed, true})
}

func TestDockerNeedsAYesOfItsOwnInACopy(t *testing.T) {
	h := newShared(t)
	rig.Need(t, "python3")
	socket := filepath.Join(h.Root, "docker.sock")
	listener, err := net.Listen("unix", socket)
	rig.Must(t, err)
	defer listener.Close()
	connect := Bash(fmt.Sprintf(`python3 -c "import socket; socket.socket(socket.AF_UNIX).connect('%s')"`, socket))
	h.Configure(auto, fmt.Sprintf("sandbox.hosts = [%q]", socket))
	rig.Equal(t, h.one(connect), "exit status 0")
	rig.Contains(t, h.isolated(connect)[0], "see your own files and not the copy")
	h.Configure(auto, fmt.Sprintf("sandbox.hosts = [%q]", socket+":isolated"))
	rig.Equal(t, h.isolated(connect)[0], "exit status 0")
}
