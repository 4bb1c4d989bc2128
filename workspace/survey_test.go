//go:build unix

package workspace

import (
	"context"
	"os/exec"
	"testing"

	"agentd/test/rig"
	"agentd/workspace/git"
)

func inShell(t *testing.T, p *rig.Project, script string) {
	t.Helper()
	rig.Need(t, "git")
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.Dir
	cmd.Env = gitEnv(p)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestASurveyOfASubfolder(t *testing.T) {
	p := rig.NewProject(t)
	inShell(t, p, `git init -q -b fees; mkdir api; echo 1 > api/a; echo 1 > top; git add -A; git commit -qm "Add a berth"
		echo 2 | tee api/a top "api/new é" api/closed.txt`)
	rules := commandRules(t, p)
	rules.Protected = []string{"closed.txt"}
	s := open(t, p.Path("api"), rules).Survey(t.Context(), "")
	rig.Equal(t, s.Branch, "fees")
	rig.Contains(t, s.Commits[0], " Add a berth")
	rig.Equal(t, s.Modified, []git.Modification{{State: "M", Path: "a"}, {State: "??", Path: "new é"}})
	rig.Equal(t, len(s.Top), 2)
}

func TestASurveyRunsNoFilterAndWritesNothing(t *testing.T) {
	p := rig.NewProject(t)
	inShell(t, p, `git init -q; echo 1 > a; echo "a filter=Strip" > .gitattributes; git add -A; git commit -qm first
		git config filter.Strip.clean "touch ran; cat"; git config filter.Strip.required true; git config core.fsmonitor "touch ran"
		echo 2 > a; touch -t 200001010000 .gitattributes`)
	index := p.Read(".git/index")
	s := open(t, p.Dir, commandRules(t, p)).Survey(t.Context(), "")
	rig.Equal(t, s.Modified, []git.Modification{{State: "M", Path: "a"}})
	rig.Equal(t, []bool{p.Has("ran"), p.Read(".git/index") == index}, []bool{false, true})
}

func TestASurveyDoesNotWaitForGit(t *testing.T) {
	p := rig.NewProject(t)
	inShell(t, p, `git init -q -b fees; echo 1 > a; touch .git/MERGE_HEAD`)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	s := open(t, p.Dir, commandRules(t, p)).Survey(over, "")
	rig.Equal(t, []any{s.Branch, s.Unfinished, s.Compared, s.Top[0].Name}, []any{"fees", "merge", false, "a"})
}
