// Package soak throws everything at agentd at once, round after seeded round.
package soak

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"agentd/test/rig"
	"agentd/workspace"
)

var (
	rounds = flag.Int("rounds", 40, "how many rounds to run")
	first  = flag.Int("first", 1, "the number of the first round, which is its seed")

	isolatedEvery = flag.Int("isolated", 5, "a round has isolated runs if its number is a multiple of this")
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	rig.Main(m)
}

func TestSoak(t *testing.T) {
	rig.Require(t, workspace.Enforced().Contained, "commands cannot be contained here")
	rig.Need(t, "git")
	outside := rig.Unwritable(t)
	rig.Must(t, os.WriteFile(filepath.Join(outside, "notes"), []byte("mine\n"), 0o644))
	descriptors, tally := 0, map[string]int{}
	for n := *first; n < *first+*rounds && !t.Failed(); n++ {
		root := ""
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			r := &round{Project: rig.NewProject(t), t: t, random: rand.New(rand.NewPCG(uint64(n), 0)), outside: outside, tally: tally}
			root = r.Root
			if n%*isolatedEvery == 0 {
				r.playIsolated()
			} else {
				r.play()
			}
		})
		entries, _ := os.ReadDir(outside)
		notes, _ := os.ReadFile(filepath.Join(outside, "notes"))
		rig.Equal(t, []any{len(entries), string(notes)}, []any{1, "mine\n"})
		rig.Await(t, "the last process to end", func() bool { return !anyProcess(root) })
		rig.Await(t, "the last goroutine to end", func() bool { return goleak.Find() == nil })
		if n == *first {
			descriptors = openDescriptors() + 2 // the runtime opens its own when it first needs them
		}
		rig.Await(t, "the last descriptor to be closed", func() bool { return openDescriptors() <= descriptors })
	}
	t.Logf("%d rounds on %d cores: %v", *rounds, runtime.NumCPU(), tally)
}

func openDescriptors() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

// anyProcess reports whether this process has a child, or any works below root.
func anyProcess(root string) bool {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		if children, _ := os.ReadFile(list); len(children) > 0 {
			return true
		}
	}
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, root) {
			return true
		}
	}
	return false
}
