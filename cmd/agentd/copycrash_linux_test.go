package main

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsnotify/fsnotify"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

var applyKills = flag.Int("apply-kills", 6, "how often TestAKillInTheMiddleOfAnApplyLosesNothing kills one")

// A tree has what a folder holds, by name: a file's content, a link's target, and the mode of each.
type tree map[string]string

func treeOf(t *testing.T, root string) tree {
	t.Helper()
	all := tree{}
	rig.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		all[strings.TrimPrefix(path, root+"/")] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return all
}

// expectOneOf fails the test unless each name is as one of the trees has it, or lacks it.
func (got tree) expectOneOf(t *testing.T, wanted ...tree) {
	t.Helper()
	names := maps.Clone(got)
	for _, want := range wanted {
		maps.Copy(names, want)
	}
	for name := range names {
		fits := false
		for _, want := range wanted {
			fits = fits || got[name] == want[name]
		}
		if !fits {
			t.Fatalf("%s is %.80q, and should be like %.80q", name, got[name], wanted[0][name])
		}
	}
}

func (got tree) withoutTemporaries() tree {
	rest := maps.Clone(got)
	maps.DeleteFunc(rest, func(name, _ string) bool { return strings.HasPrefix(filepath.Base(name), ".agentd-") })
	return rest
}

func succeed(t *testing.T, got outcome) {
	t.Helper()
	if got.status != 0 {
		t.Fatalf("exit status %d:\n%s%s", got.status, got.stdout, got.stderr)
	}
}

func copiesOf(p *rig.Project) []string {
	found, _ := filepath.Glob(filepath.Join(p.State, "isolated", "*"))
	return found
}

// killAt runs agentd until a change in a folder is the one to kill it at. It reports false if agentd
// has ended before the kill reached it, as it may on a busy machine.
func killAt(t *testing.T, p *rig.Project, folder string, isTheOne func(fsnotify.Event) bool, args ...string) bool {
	t.Helper()
	watcher, err := fsnotify.NewWatcher()
	rig.Must(t, err)
	defer watcher.Close()
	rig.Must(t, watcher.Add(folder))
	var output strings.Builder
	cmd := p.Command(args...)
	cmd.Stderr = &output
	rig.Must(t, cmd.Start())
	go func() {
		for event := range watcher.Events {
			if isTheOne(event) {
				_ = cmd.Process.Kill()
			}
		}
	}()
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() > 0 {
		t.Fatalf("agentd %s has failed: %s", args[0], &output)
	}
	return !cmd.ProcessState.Success()
}

// nth picks the file that is the nth to appear or to go, from 1.
func nth(n int) func(fsnotify.Event) bool {
	return func(event fsnotify.Event) bool {
		if event.Has(fsnotify.Create | fsnotify.Remove) {
			n--
		}
		return n == 0
	}
}

const sharedFiles = 12

// divergeFromACopy has an isolated run and then the user change the same files. It returns the project as it is, and as an apply should make it.
func divergeFromACopy(t *testing.T, p *rig.Project, run func(args ...string) outcome) (old, merged tree) {
	t.Helper()
	expected := rig.NewProject(t)
	middle := strings.Repeat("a line that stays\n", 1000)
	for i := range sharedFiles {
		p.Write(fmt.Sprint("both", i), "top\n"+middle+"bottom\n")
		expected.Write(fmt.Sprint("both", i), fmt.Sprint("the user's ", i, "\n", middle, "the agent's\n"))
	}
	p.Write("moving", "top\n"+middle)
	expected.Write("arrived", "the user's\n"+middle)
	p.Write("deleted", "old\n")
	p.Write("emptied/deleted", "old\n")
	expected.Write("new/deep/file", "new\n")
	rig.Must(t, os.Chmod(expected.Write("script", "true\n"), 0o755))
	rig.Must(t, os.Symlink("script", expected.Path("link")))

	p.Model.Play(Bash(`umask 022; sed -i "s/bottom/the agent's/" both*; mv moving arrived; rm -r deleted emptied; mkdir -p new/deep; echo new > new/deep/file; echo true > script; chmod +x script; ln -s script link`))
	succeed(t, run("run", "--isolated", "--approval", "auto", "the task"))
	rig.Equal(t, p.Results(), []string{"exit status 0"})
	for i := range sharedFiles {
		p.Write(fmt.Sprint("both", i), fmt.Sprint("the user's ", i, "\n", middle, "bottom\n"))
	}
	p.Write("moving", "the user's\n"+middle)
	return treeOf(t, p.Dir), treeOf(t, expected.Dir)
}

func TestAKillInTheMiddleOfAnApplyLosesNothing(t *testing.T) {
	p := newAutoProject(t)
	old, merged := divergeFromACopy(t, p, func(args ...string) outcome { return agentd(p, args...) })
	random := rand.New(rand.NewPCG(3, 4))
	for killed := 0; killed < *applyKills; {
		// Each file appears twice, first under a temporary name.
		wasKilled := killAt(t, p, p.Dir, nth(1+random.IntN(2*sharedFiles)), "apply")
		left := treeOf(t, p.Dir).withoutTemporaries()
		left.expectOneOf(t, old, merged)
		if wasKilled && !maps.Equal(left, merged) {
			killed++
			if killed%3 == 0 { // the one that is to finish it dies too
				killAt(t, p, p.Dir, nth(1), "apply")
				treeOf(t, p.Dir).withoutTemporaries().expectOneOf(t, old, merged)
			}
			if killed%3 != 1 {
				succeed(t, agentd(p, "apply"))
				treeOf(t, p.Dir).expectOneOf(t, merged)
			}
		}
		rig.Contains(t, agentd(p, "undo").stdout, `Undid the apply of "the task"`)
		treeOf(t, p.Dir).expectOneOf(t, old)
	}
	succeed(t, agentd(p, "apply"))
	treeOf(t, p.Dir).expectOneOf(t, merged)
}

// manyFiles makes a project so large that a kill can come while it is copied or removed.
func manyFiles(t *testing.T, p *rig.Project) tree {
	for i := range 300 {
		p.Write(fmt.Sprint("file", i), fmt.Sprintln(i))
	}
	return treeOf(t, p.Dir)
}

// expectWholeCopy has a run add a file. If its copy lacked any, the apply would delete those.
func expectWholeCopy(t *testing.T, p *rig.Project, before tree, args ...string) {
	t.Helper()
	p.Model.Play(Read("file299").And(Write("added", "new\n")))
	succeed(t, agentd(p, args...))
	rig.Worked(t, p.Results()...)
	treeOf(t, p.Dir).expectOneOf(t, before)
	succeed(t, agentd(p, "apply"))
	rig.Equal(t, p.Read("added"), "new\n")
	rig.Must(t, os.Remove(p.Path("added")))
	treeOf(t, p.Dir).expectOneOf(t, before)
	rig.Equal(t, len(copiesOf(p)), 1)
}

// killWhileCopying kills a run as soon as its copy has a folder. It reports whether that has left a part of one.
func killWhileCopying(t *testing.T, p *rig.Project, args ...string) bool {
	p.Model.Play(silence)
	killAt(t, p, filepath.Join(p.State, "isolated"), nth(1), args...)
	whole, _ := filepath.Glob(filepath.Join(p.State, "isolated", "*", "about.json"))
	return len(whole) == 0
}

func TestAKillWhileTheCopyIsMadeLeavesNothingForLong(t *testing.T) {
	var p *rig.Project
	var before tree
	rig.Await(t, "a kill that comes in time", func() bool {
		p = newAutoProject(t)
		before = manyFiles(t, p)
		rig.Must(t, os.MkdirAll(filepath.Join(p.State, "isolated"), 0o700))
		return killWhileCopying(t, p, "run", "--isolated", "the task")
	})
	rig.Contains(t, agentd(p, "apply").stderr, "no session of this workspace has a copy")
	expectWholeCopy(t, p, before, "run", "--isolated", "the task")
}

func TestHalfACopyIsNeverTakenForWork(t *testing.T) {
	p := newAutoProject(t)
	before := manyFiles(t, p)
	succeed(t, agentd(p, "run", "--isolated", "the task"))
	rig.Await(t, "a kill that comes in time", func() bool {
		succeed(t, agentd(p, "discard"))
		return killWhileCopying(t, p, "run", "--resume", "last", "again")
	})
	rig.Contains(t, agentd(p, "apply").stderr, "has been discarded")
	expectWholeCopy(t, p, before, "run", "--resume", "last", "again")
}

// killInCopy kills an isolated run that has edited a.txt, in the middle of a command.
func killInCopy(t *testing.T, p *rig.Project) {
	t.Helper()
	p.Model.Play(Edit("a.txt", "old", "new"), Bash("echo half > half.txt; touch begun; sleep 600"))
	cmd := p.Command("run", "--isolated", "--approval", "auto", "the task")
	rig.Must(t, cmd.Start())
	rig.Await(t, "the command", func() bool {
		found, _ := filepath.Glob(filepath.Join(p.State, "isolated", "*", "tree", "*", "begun"))
		return len(found) > 0
	})
	rig.Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
}

func TestAKilledRunsWorkCountsAfterANewMessage(t *testing.T) {
	p := newAutoProject(t)
	p.Write("a.txt", "old\n")
	killInCopy(t, p)
	p.Model.Play(Say("That is all."))
	resumed := agentd(p, "run", "--resume", "last", "is it done?")
	rig.Contains(t, resumed.stdout, "In a copy, not applied")
}

func TestAKilledIsolatedRunGoesOnInItsCopy(t *testing.T) {
	p := newAutoProject(t, "limits.isolated_runs = 1") // the dead run's place must be free
	p.Write("a.txt", "old\n")
	before := treeOf(t, p.Dir)
	killInCopy(t, p)

	p.Model.Play(Bash("cat a.txt half.txt > seen.txt; rm begun"))
	succeed(t, agentd(p, "run", "--resume", "last"))
	treeOf(t, p.Dir).expectOneOf(t, before)
	succeed(t, agentd(p, "apply"))
	rig.Equal(t, []any{p.Read("a.txt"), p.Read("half.txt"), p.Read("seen.txt"), p.Has("begun")}, []any{"new\n", "half\n", "new\nhalf\n", false})
	succeed(t, agentd(p, "undo"))
	treeOf(t, p.Dir).expectOneOf(t, before)
}

func TestAKilledDiscardIsFinishedLater(t *testing.T) {
	for _, next := range []string{"discard", "run"} {
		t.Run(next, func(t *testing.T) {
			var p *rig.Project
			var before tree
			rig.Await(t, "a kill that comes in time", func() bool {
				p = newAutoProject(t)
				before = manyFiles(t, p)
				p.Model.Play(Write("unwanted", "x\n"))
				succeed(t, agentd(p, "run", "--isolated", "the task"))
				killAt(t, p, filepath.Join(p.State, "isolated"), nth(1), "discard")
				return len(copiesOf(p)) > 0
			})
			rig.Equal(t, agentd(p, "apply").status != 0, true)
			treeOf(t, p.Dir).expectOneOf(t, before)
			if next == "discard" {
				agentd(p, "discard")
				rig.Equal(t, copiesOf(p), nil)
			} else {
				expectWholeCopy(t, p, before, "run", "--resume", "last", "again")
			}
		})
	}
}
