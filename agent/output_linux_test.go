package agent_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

var cutNote = regexp.MustCompile(`They are in (\S+) from line (\d+)\.`)

// savedIn returns the file and the line that the note at a result's cut names.
func savedIn(t *testing.T, result string) (path string, line int) {
	t.Helper()
	match := cutNote.FindStringSubmatch(result)
	if match == nil {
		t.Fatalf("no note on a saved output in %.200q", result)
	}
	line, _ = strconv.Atoi(match[2])
	return match[1], line
}

// again continues the last session with some calls, and returns their results.
func (h *harness) again(session string, script ...Reply) []string {
	h.t.Helper()
	h.run(agent.Request{Session: session, Prompt: "go on"}, script...)
	results := h.Results()
	return results[len(results)-len(script):]
}

func TestFramesDoNotCrowdOutContent(t *testing.T) {
	h := newAuto(t)
	frames := strings.Repeat("\r\x1b[32mfetch\x1b[0m 1/2", 9000) + "\rfetch 2/2\n"
	h.Write("log", frames+"\x1b[31merror\x1b[0m: no berth\r\n"+frames)
	const shown = "fetch 2/2\nerror: no berth\nfetch 2/2\n"
	results := h.complete(Bash("cat log"), background("cat log").And(process("wait", "p1")))
	rig.Equal(t, results[0], shown+"exit status 0")
	rig.Contains(t, results[1]+results[2], "error: no berth\n")
	rig.Lacks(t, results[1]+results[2], "\x1b", "\r", "were cut")
}

func TestASecretStaysHiddenHoweverItIsDrawn(t *testing.T) {
	h := newAuto(t)
	start, end := madeUp[:8], madeUp[8:]
	h.Write(".env", "TOKEN="+madeUp+"\n")
	h.Write("log", start+"\x1b[1m"+end+"\n"+"wait\r\x1b[K"+start+"x\b"+end+"\n"+madeUp+"\rdone\n")
	rig.Equal(t, h.one(Bash("cat log")), "[secret:TOKEN]\n[secret:TOKEN]\ndone\nexit status 0")

	for _, split := range []int{2, 8} {
		h.Write("start", "key "+madeUp[:split])
		h.Write("end", madeUp[split:]+"\n")
		h.sh("rm -f up go; mkfifo up go")
		results := h.complete(background("cat start; echo > up; read x < go; cat end"), Bash("cat up").And(process("output", "p1")), Bash("echo > go").And(process("wait", "p1")))
		rig.Contains(t, strings.Join(results, ""), "[secret:TOKEN]")
		rig.Lacks(t, strings.Join(results, ""), start, end)
	}
}

func TestOutputThatWasCutCanBeReadAndSearched(t *testing.T) {
	h := newAuto(t)
	h.Write(".env", "TOKEN="+madeUp+"\n")
	h.Write("middle", "the cause: "+madeUp+"\n")
	h.gitInit()
	session := h.run(agent.Request{}, Bash("seq 20000; cat middle; seq 20000")).Session
	path, line := savedIn(t, h.Results()[0])
	rig.Contains(t, h.Results()[0], "\n"+strconv.Itoa(line-1)+"\n[")

	results := h.again(session,
		Call("read_file", "path", path, "offset", 20001, "limit", 1), Call("grep_files", "pattern", "cause", "path_pattern", path),
		Write(path, "changed"), Read(filepath.Join(path, "../../../agentd.db")), Bash("grep cause "+path))
	rig.Contains(t, results[0], "20001|the cause: [secret:TOKEN]")
	rig.Contains(t, results[1], ":20001:the cause: [secret:TOKEN]")
	rig.Failed(t, results[2], "protected")
	rig.Failed(t, results[3], "protected")
	if workspace.Enforced().Contained {
		rig.Contains(t, results[4], "the cause: [secret:TOKEN]")
	}
	rig.Failed(t, h.one(Read(path)), "protected") // in another session

	saved, err := os.ReadFile(path)
	rig.Must(t, err)
	rig.Lacks(t, string(saved), madeUp)
	rig.Equal(t, h.sh("stat -c %a "+path+"; git status --short"), "600\n")
}

func TestSavedOutputIsBoundedAndGoesInTime(t *testing.T) {
	h := newAuto(t)
	path, _ := savedIn(t, h.one(Bash("yes | head -c 60M")))
	saved, err := os.ReadFile(path)
	rig.Must(t, err)
	rig.Equal(t, len(saved) < 17<<20 && strings.Contains(string(saved), "bytes are lost here"), true)

	rig.Must(t, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -8)))
	h.one(Bash("true"))
	_, err = os.Stat(filepath.Dir(path))
	rig.Equal(t, os.IsNotExist(err), true)
}

func TestSavedOutputGoesWithItsSession(t *testing.T) {
	h := newAuto(t)
	session := h.run(agent.Request{}, Bash("seq 20000")).Session
	rig.Contains(t, h.stored(), "\n10000\n")
	rig.Must(t, h.delete(session))
	rig.Lacks(t, h.stored(), "\n10000\n")
}
