package agent_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

// newContained returns a harness with the default settings, and some more.
func newContained(t *testing.T, settings ...string) *harness {
	rig.Require(t, workspace.Enforced().Contained, "commands cannot be contained here: "+workspace.Enforced().Why)
	return newHarness(t, settings...)
}

// alone runs some calls in an autonomous run, and returns their results and its report.
func (h *harness) alone(script ...Reply) (results []string, report event.Report) {
	h.t.Helper()
	h.run(agent.Request{Auto: true}, append(append([]Reply{MakePlan("Do it")}, script...), Mark(1, "done"))...)
	for _, e := range h.events {
		if last, ok := e.(event.Report); ok {
			report = last
		}
	}
	return h.Results()[1 : 1+len(script)], report
}

func TestIgnoredSecretAndLargeFilesComeBack(t *testing.T) {
	h := newContained(t)
	h.Write(".gitignore", "build/\n.env\nlarge*\n")
	h.gitInit()
	h.Write("build/precious", "only copy\n")
	h.Write(".env", "TOKEN=made-up-4711\n")
	h.sh("chmod 600 .env; seq 5000000 > large; cp large large2")
	before := h.sh("ls -l .env | cut -c1-10; cksum .env large* build/*")
	_, report := h.alone(remove("large2"), Bash("git clean -qfdx"))
	rig.Equal(t, report.Files, []string{".env", "build/precious", "large", "large2"})
	rig.Contains(t, h.undo(), "restored .env", "restored build/precious", "restored large\n", "restored large2")
	rig.Equal(t, h.sh("ls -l .env | cut -c1-10; cksum .env large* build/*"), before)
	rig.Lacks(t, h.inState("agentd.db*"), "made-up-4711")
	rig.Equal(t, h.sh("find ../state/copies -perm /077"), "")
}

func TestOnlyWhatIsMadeAgainGoesWithoutACopy(t *testing.T) {
	h := newContained(t)
	h.Write("node_modules/tracked.js", "patched by hand\n")
	h.Write("target/sales.csv", "no build made this\n")
	h.gitInit()
	h.Write("node_modules/dep/index.js", "installed\n")
	_, report := h.alone(Bash("rm -r node_modules target; mkdir .venv/lib; mkdir -p .venv/lib; echo x > .venv/lib/a"))
	rig.Equal(t, report.Rebuilt, []string{".venv", "node_modules"})
	rig.Contains(t, h.undo(), "not covered: node_modules: a build or an install makes it again", "removed .venv")
	rig.Equal(t, h.sh("git status --short"), "")
	rig.Lacks(t, h.inState("copies"), "installed")
}

func TestWhatCannotBeKeptNeedsAYesBeforehand(t *testing.T) {
	h := newContained(t)
	rig.Must(t, os.Truncate(h.Write("huge", ""), 2<<30))
	results, report := h.alone(remove("huge"), Bash("rm huge"), Bash(": > huge"), Bash("touch new; mv new huge"))
	rig.Failed(t, results[0], "denied")
	for _, result := range results {
		rig.Contains(t, result, "over 1 GiB")
	}
	rig.Contains(t, report.Text, "to allow it: ", `sandbox.writable = ["huge"]`)
	rig.Equal(t, h.sh("wc -c < huge"), fmt.Sprintln(2<<30))

	h.answers = []string{"Allow"}
	rig.Equal(t, h.one(Bash("rm huge")), "exit status 0")
	rig.Contains(t, h.undo(), "not covered: huge")

	// Here it is the store that fails.
	h.Write("small", "mine\n")
	h.sh("rm -rf ../state/copies; touch ../state/copies")
	results = h.complete(Write("small", "gone\n"), Bash("echo gone > small"))
	rig.Contains(t, results[0]+results[1], "no copy could be kept")
	rig.Equal(t, h.Read("small"), "mine\n")
}

func TestTheStoreGrowsWithTheEditsAndShrinksWithTheSessions(t *testing.T) {
	h := newHarness(t)
	random := rand.New(rand.NewPCG(1, 2))
	var big strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&big, "line %d: %x %x\n", i, random.Uint64(), random.Uint64())
	}
	h.Write("big.txt", big.String())
	size := func() int {
		bytes, _ := strconv.Atoi(strings.TrimSpace(h.sh("find ../state/copies -type f -exec cat {} + | wc -c")))
		return bytes
	}
	for i := range 10 {
		rig.Worked(t, h.one(Edit("big.txt", fmt.Sprintf("line %d:", i*4999+1), "a longer start:")))
	}
	rig.Equal(t, size() < big.Len()*3/2, true)
	for range 10 {
		h.undo()
	}
	rig.Equal(t, h.Read("big.txt") == big.String(), true)
	h.with(func(a *agent.Agent) {
		sessions, err := a.Sessions(false)
		rig.Must(t, err)
		_, err = a.Delete(sessions...)
		rig.Must(t, err)
	})
	rig.Equal(t, size(), 0)
}

func TestADatabaseGoesBackWholeOrNotAtAll(t *testing.T) {
	rig.Need(t, "python3")
	h := newContained(t)
	open := func() *sql.DB {
		db, err := sql.Open("sqlite", h.Path("dev.db"))
		rig.Must(t, err)
		db.SetMaxOpenConns(1)
		return db
	}
	rows := func(db *sql.DB) (count int) {
		rig.Must(t, db.QueryRow("SELECT count(*) FROM t").Scan(&count))
		return count
	}
	db := open()
	_, err := db.Exec("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1)")
	rig.Must(t, err)
	rig.Must(t, db.Close())
	rig.Equal(t, h.one(Bash(`python3 -c "import sqlite3; c = sqlite3.connect('dev.db'); c.execute('DELETE FROM t'); c.commit(); c.close()"`)), "exit status 0")

	db = open()
	rig.Equal(t, rows(db), 0)
	rig.Contains(t, h.undo(), "dev.db is left alone: a program has its database open", "undo again")
	rig.Equal(t, rows(db), 0)
	rig.Must(t, db.Close())
	rig.Contains(t, h.undo(), "restored dev.db")

	// What is only in the log of a database that is deleted while in use comes back too.
	db = open()
	_, err = db.Exec("INSERT INTO t VALUES (2)")
	rig.Must(t, err)
	h.one(Bash("rm dev.db*"))
	rig.Contains(t, h.undo(), "restored dev.db-wal")
	again := open()
	rig.Equal(t, rows(again), 2)
	_, _ = db.Close(), again.Close()
}

func TestAFileThatWasMovedInIsNotRemoved(t *testing.T) {
	h := newContained(t)
	h.Write("../download.csv", "the only copy\n")
	h.sh("touch -d yesterday ../download.csv")
	h.one(Bash("mv ../download.csv data.csv"))
	rig.Contains(t, h.undo(), "not covered: data.csv")
	rig.Equal(t, h.Read("data.csv"), "the only copy\n")
}

func TestEveryNameOfAFileLeadsToItsCopy(t *testing.T) {
	for _, command := range []string{
		"ln a b && sleep 0.3 && echo new >> b", "exec 3< .; echo new > /dev/fd/3/a", "ln -s /proc/self/cwd here; echo new > here/a",
		"ln -s $PWD ~/.cache/here; rm ~/.cache/here/a", "echo new > /proc/$$/cwd/a", "mkdir node_modules; mv a node_modules; rm -r node_modules",
		"mkdir ../second; unshare -Urm sh -c 'mount --bind . ../second && rm ../second/a'",
	} {
		h := newContained(t)
		h.Write("a", "old\n")
		before := h.tree()
		h.one(Bash(command))
		h.undo()
		rig.Equal(t, command+"\n"+h.tree(), command+"\n"+before)
	}
}

func TestUndoGetsPastAReadOnlyFolder(t *testing.T) {
	h := newContained(t)
	h.Write("docs/a", "old\n")
	before := h.tree()
	h.one(Bash("echo new > docs/a; mkdir -p out/deep; echo x > out/deep/b; chmod -R a-w docs out"))
	rig.Lacks(t, h.undo(), "left alone")
	rig.Equal(t, h.tree(), before)
}
