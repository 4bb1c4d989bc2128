package soak

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// A task is one of the sessions that work side by side in an isolated round. It has a model of its own.
type task struct {
	name       string // its prompt, and what it signs its work with
	isIsolated bool
	model      Model
	session    string // "" until it has one
	hasCopy    bool
}

// workFile is the first that a task writes, and that nothing changes afterwards.
func (k *task) workFile() string { return k.name + ".txt" }

// hasWorked reports whether the model has been told that the file is written.
func (k *task) hasWorked() bool {
	return slices.ContainsFunc(k.model.Requests(), func(request Request) bool {
		return slices.ContainsFunc(request.Texts("tool"), func(result string) bool {
			return strings.Contains(result, k.workFile()) && strings.HasPrefix(strings.ToLower(result), "created")
		})
	})
}

// An isolatedRound has one or two runs in copies, and may have an ordinary one beside them. One editor
// starts them, and something may end them early. A second resumes them, and settles what becomes of their work.
type isolatedRound struct {
	*round
	tasks     []*task
	ending    string
	untouched string // the fingerprint of the project, unless an ordinary run changes it
}

func (r *round) playIsolated() {
	s := &isolatedRound{round: r, tasks: []*task{{name: "first-copy", isIsolated: true}}}
	if r.random.IntN(2) == 0 {
		s.tasks = append(s.tasks, &task{name: "second-copy", isIsolated: true})
	}
	r.tally[fmt.Sprint("copies at once: ", len(s.tasks))]++
	hasOrdinary := r.random.IntN(3) == 0
	if hasOrdinary {
		r.tally["beside an ordinary run"]++
		s.tasks = append(s.tasks, &task{name: "in-place"})
	}
	server := httptest.NewServer(s)
	defer server.Close()
	r.URL = server.URL + "/v1"
	defer s.showOnFailure()
	s.ending = r.prepare(fmt.Sprint("limits.isolated_runs = ", 1+r.random.IntN(2)))
	s.furnishForCopies()
	if !hasOrdinary {
		s.untouched = s.fingerprint()
	}

	l := r.begin(s.ending, true)
	s.runAll(l, s.ending)
	l.leave()
	s.findSessions()
	s.checkApart(l)

	l = r.begin("none", true)
	s.runAll(l, "none")
	s.findSessions()
	s.checkApart(l)
	for _, k := range s.isolated() {
		r.checkAsked(&k.model)
		s.settle(l, k)
	}
	l.leave()
	r.checkTexts()
	r.checkBelongings(s.requests())
	s.checkLeftovers()
}

// furnishForCopies gives the project sources that git does not ignore, and at times a folder so large that a copy shares it.
func (s *isolatedRound) furnishForCopies() {
	s.Write(".gitignore", ".env\ndata/\ndeps/\n")
	s.Write("deps/library", "")
	if s.random.IntN(2) == 0 {
		s.tally["shared folder"]++
		rig.Must(s.t, os.Truncate(s.Write("deps/large", ""), 3<<20))
	}
	temporary := filepath.Join(s.Root, "tmp")
	rig.Must(s.t, os.Mkdir(temporary, 0o700))
	s.Env = append(s.Env, "TMPDIR="+temporary)
}

func (s *isolatedRound) isolated() []*task {
	return slices.DeleteFunc(slices.Clone(s.tasks), func(k *task) bool { return !k.isIsolated })
}

// ServeHTTP hands a request to the model of the task that it is about. A helper's is about none.
func (s *isolatedRound) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	for _, k := range s.tasks {
		if bytes.Contains(body, []byte("the task "+k.name)) {
			k.model.ServeHTTP(w, r)
			return
		}
	}
	s.Model.ServeHTTP(w, r)
}

// requests returns those of all tasks, and checks their form.
func (s *isolatedRound) requests() []Request {
	all := s.Model.Requests()
	for _, k := range s.tasks {
		all = append(all, k.model.Requests()...)
	}
	rig.Equal(s.t, slices.IndexFunc(all, func(request Request) bool { return !request.WellFormed() }), -1)
	return all
}

// runAll starts or resumes every task, and waits until all have ended or the editor is gone.
func (s *isolatedRound) runAll(l *life, ending string) {
	for i, k := range s.tasks {
		billed := &bill{}
		defer billed.check(s.t)
		// Only the last has events. They come while it waits, or a save could race with an ordinary run's command.
		k.model.Play(s.someScript(l, k, billed, i == len(s.tasks)-1, ending)...)
	}
	var started []string
	for _, k := range s.tasks {
		command := rig.Command{Command: "agentd.resume", Arguments: []any{rig.Object{"session": k.session}}}
		if k.session == "" {
			command = rig.Command{Command: s.someCommand(), Arguments: []any{rig.Object{"prompt": "the task " + k.name, "isolated": k.isIsolated}}}
		}
		var status rig.Status
		if l.try(ending, command, &status) {
			started = append(started, status.Session)
		}
	}
	for _, id := range started {
		l.awaitEnd(ending, id)
	}
}

func (s *isolatedRound) someScript(l *life, k *task, billed *bill, isEventful bool, ending string) []Reply {
	script := make([]Reply, 2+s.random.IntN(3))
	for i := range script {
		script[i] = l.someReply(k.name, billed)
	}
	if k.isIsolated && !k.hasWorked() {
		script[0] = Write(k.workFile(), k.name+"\n").And(Edit("open.txt", "agent's place\n", "agent's place\n"+k.name+"\n"))
	} else if k.isIsolated {
		script[0] = Bash("echo " + k.name + " >> deps/library; git add -A; git commit -qm " + k.name + "; git branch " + k.name)
	}
	if isEventful {
		for i := range script {
			script[i].Before = l.someEvent()
		}
		script[s.random.IntN(len(script))].Before = l.end(ending)
	}
	return script
}

// try runs a command, which may fail only under an ending that takes the server away.
func (l *life) try(ending string, command rig.Command, result any) bool {
	err := l.editor.Try("workspace/executeCommand", command, result)
	if ending == "none" || ending == "stop" {
		rig.Must(l.t, err)
	}
	return err == nil
}

func (l *life) awaitEnd(ending, id string) {
	ask := rig.Command{Command: "agentd.status", Arguments: []any{rig.Object{"session": id}}}
	rig.Await(l.t, "the end of a run", func() bool {
		var status rig.Status
		return !l.try(ending, ask, &status) || status.State == "ended"
	})
}

// findSessions goes by the store, since the answer to a start may have been lost.
func (s *isolatedRound) findSessions() {
	for _, info := range s.stored() {
		k := s.tasks[slices.IndexFunc(s.tasks, func(k *task) bool { return strings.HasSuffix(info.Title, k.name) })]
		k.session = info.ID
		k.hasCopy = k.isIsolated
	}
}

func (s *isolatedRound) copyOf(k *task) string { return session.CopyFolder(s.State, k.session) }

// fingerprint covers the project with its repository, but for the two files that others than agentd write.
func (s *isolatedRound) fingerprint() string {
	return s.sh("find . | sort; find . -type f ! -name open.txt ! -name closed.txt -exec cksum {} + | sort")
}

// checkApart checks that each task's work is in its copy, and nowhere else.
func (s *isolatedRound) checkApart(l *life) {
	if s.untouched != "" {
		rig.Equal(s.t, s.fingerprint(), s.untouched)
	}
	for _, k := range s.isolated() {
		s.checkAbsent(l, k)
		rig.Lacks(s.t, s.sh("git log --all --reflog --format=%s; git for-each-ref"), k.name)
		s.checkKept(k)
	}
}

func (s *isolatedRound) checkAbsent(l *life, k *task) {
	rig.Equal(s.t, s.sh("grep -rl --exclude-dir=.git "+k.name+" . || true"), "")
	rig.Lacks(s.t, l.buffer.Text(), k.name)
}

func (s *isolatedRound) checkKept(k *task) {
	if k.hasWorked() {
		s.tally["work found in its copy"]++
		work, err := os.ReadFile(filepath.Join(s.copyOf(k), "tree", filepath.Base(s.Dir), k.workFile()))
		rig.Must(s.t, err)
		rig.Equal(s.t, string(work), k.name+"\n")
	}
}

// checkLeftovers checks that only the copies stay which were not discarded.
func (s *isolatedRound) checkLeftovers() {
	list := func(folder, pattern string) []string {
		found, _ := filepath.Glob(filepath.Join(folder, pattern))
		return found
	}
	var kept []string
	for _, k := range s.tasks {
		if k.hasCopy {
			kept = append(kept, s.copyOf(k))
		}
	}
	slices.Sort(kept)
	rig.Equal(s.t, list(s.State, "isolated/*"), kept)
	rig.Equal(s.t, list(s.State, "queue/[0-9]*"), nil)
	if s.ending != "kill" { // after which nobody is left to remove what is temporary
		rig.Equal(s.t, list(s.State, "isolated/*/tree/.work-*"), nil)
		rig.Equal(s.t, list(s.Root, "tmp/*"), nil)
		rig.Equal(s.t, s.sh("find . -name '.agentd-*'"), "")
	}
}

func (s *isolatedRound) showOnFailure() {
	if !s.t.Failed() {
		return
	}
	for _, k := range s.tasks {
		transcript, _ := s.Command("show", k.session).CombinedOutput()
		s.t.Logf("the ending was %q, and the session of %s:\n%s", s.ending, k.name, transcript)
	}
}
