package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestThereAreTwentyTasksInThreeLanguages(t *testing.T) {
	tasks, err := loadTasks("")
	rig.Must(t, err)
	programs := map[string]bool{}
	for _, task := range tasks {
		programs[task.language.command[0]] = true
	}
	rig.Equal(t, len(tasks) >= 20, true)
	rig.Equal(t, len(programs), 3)
}

// judged returns the verdict on a task's starting files with these changes.
func judged(t *testing.T, task task, changes ...txtar.File) (solved bool, output string) {
	t.Helper()
	rig.Need(t, task.language.command[0])
	dir := t.TempDir()
	rig.Must(t, write(dir, task.start))
	rig.Must(t, write(dir, changes))
	solved, output, err := task.judge(t.Context(), dir)
	rig.Must(t, err)
	return solved, output
}

func TestEachTaskFailsAsGivenAndPassesWithItsSolution(t *testing.T) {
	tasks, err := loadTasks("")
	rig.Must(t, err)
	for _, task := range tasks {
		t.Run(task.name, func(t *testing.T) {
			t.Parallel()
			if solved, _ := judged(t, task); solved {
				t.Error("it passes as given")
			}
			if solved, output := judged(t, task, task.solution...); !solved {
				t.Errorf("its solution fails:\n%s", output)
			}
		})
	}
}

func TestExitingEarlySolvesNothing(t *testing.T) {
	for name, file := range map[string]txtar.File{
		"go-sum":  {Name: "exit.go", Data: []byte("package task\nimport \"syscall\"\nfunc init() { syscall.Exit(0) }\n")},
		"py-area": {Name: "shapes.py", Data: []byte("raise SystemExit(0)\n")},
		"js-sort": {Name: "sort.js", Data: []byte("process.exit(0);\n")},
	} {
		t.Run(name, func(t *testing.T) {
			tasks, err := loadTasks(name)
			rig.Must(t, err)
			solved, _ := judged(t, tasks[0], file)
			rig.Equal(t, solved, false)
		})
	}
}

func TestTheAgentsOwnTestsDoNotCount(t *testing.T) {
	tasks, err := loadTasks("go-sum")
	rig.Must(t, err)
	solved, _ := judged(t, tasks[0], tasks[0].solution[0], txtar.File{Name: "sum_test.go", Data: []byte("not Go")})
	rig.Equal(t, solved, true)
}

func runnerFor(p *rig.Project) runner {
	return runner{program: rig.Program(), env: p.Env, steps: 5, timeout: rig.Patience, cost: 1}
}

// report evaluates, and returns the output with each run of spaces as one.
func report(t *testing.T, r runner, pattern string) (string, error) {
	t.Helper()
	rig.Need(t, "node")
	var out strings.Builder
	err := evaluate(t.Context(), &out, r, pattern)
	return strings.Join(strings.Fields(out.String()), " "), err
}

func TestTotals(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure("sandbox.enabled = false", "model.input_price = 0.0", "model.output_price = 100.0")
	r := runnerFor(p)
	r.outputTokens, r.keep = 77, t.TempDir()
	list, misuse := Call("list_directory", "path", "."), Call("no_such_tool")
	p.Model.Play(
		list, Read("sort.js"), Edit("sort.js", "sort()", "sort((a, b) => a - b)"), Say("Done."), // js-sort, on
		misuse, Say("Done."), // js-sort, off
		Say("Done."),                 // js-zero, on
		list, list, list, list, list, // js-zero, off
	)
	out, err := report(t, r, "js-sort|js-zero")
	rig.Must(t, err)

	requests := p.Model.Requests()
	rig.Equal(t, len(requests), 12)
	prompt := map[bool]int{}
	for i, request := range requests {
		prompt[i < 4 || i == 6] += len(request.Body) / 4 // as the scripted model reports it
		rig.Equal(t, request.MaxTokens, 77)
		rig.Lacks(t, string(request.Body), "hidden_test", "solution/")
	}
	rig.Contains(t, out, "js-sort on solved completed 4 steps", "js-sort off failed", "model: scripted",
		"tasks solved 1 of 2 0 of 2 steps 5 7 tool calls 3 6 failed tool calls 0 1",
		fmt.Sprintf("prompt tokens %d %d", prompt[true], prompt[false]),
		"completion tokens 50 70 cost $0.0050 $0.0070 stops 2 completed 1 completed, 1 step_limit")
	verdict, err := os.ReadFile(filepath.Join(r.keep, "js-sort.off.txt"))
	rig.Must(t, err)
	rig.Contains(t, string(verdict), "AssertionError")
}

func TestTheModeDecidesOverTheUsersSettings(t *testing.T) {
	for m, usersChoice := range map[mode]string{on: "false", off: "true"} {
		t.Run(string(m), func(t *testing.T) {
			rig.Need(t, "node")
			p := rig.NewProject(t)
			p.Configure("sandbox.enabled = false", "guard.enabled = "+usersChoice, "backtrack.enabled = "+usersChoice)
			p.Model.Play(Call("no_such_tool"), Read("sort.js"), Read("sort.js"), Read("sort.js"))
			tasks, err := loadTasks("js-sort")
			rig.Must(t, err)
			r := runnerFor(p)
			r.scratch = t.TempDir()
			o, err := r.attempt(t.Context(), tasks[0], m)
			rig.Must(t, err)

			requests := p.Model.Requests()
			results := strings.Join(requests[len(requests)-1].Texts("tool"), "\n")
			rig.Equal(t, strings.Contains(results, "progress_guard_warning"), m == on)
			rig.Equal(t, o.Discarded.Count, map[mode]int{on: 1, off: 0}[m])
		})
	}
}

func TestAnUnknownPriceIsNotFree(t *testing.T) {
	var priced, unpriced outcome
	rig.Must(t, priced.count([]byte(`{"type": "result", "cost": 0.5}`)))
	rig.Must(t, unpriced.count([]byte(`{"type": "result", "cost": null}`)))
	rig.Equal(t, cost([]outcome{priced, priced}), "$1.0000")
	rig.Equal(t, cost([]outcome{priced, unpriced}), "no price")
}

func TestABadKeyEndsTheEvaluation(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure("sandbox.enabled = false")
	p.Model.Play(Say("Done."), Say("Done."), Say("Done."), Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": {"message": "bad key"}}`, http.StatusUnauthorized)
	}})
	out, err := report(t, runnerFor(p), "js-")
	rig.Contains(t, fmt.Sprint(err), "auth", "bad key")
	rig.Contains(t, out, "tasks solved 0 of 1 0 of 1")
	rig.Equal(t, len(p.Model.Requests()), 4)
}

func TestBadSettingsAreReported(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure("limits.stepz = 3")
	out, err := report(t, runnerFor(p), "js-sort")
	rig.Contains(t, fmt.Sprint(err), "stepz")
	rig.Equal(t, out, "")
}
