package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// TestMain lets the test binary stand in for the program, when it has that name.
func TestMain(m *testing.M) {
	if os.Getenv(scratchVariable) != "" || filepath.Base(os.Args[0]) == "bench" {
		main()
		return
	}
	rig.Main(m)
}

func bench(t *testing.T, env []string, args ...string) (string, error) {
	t.Helper()
	self, err := os.Executable()
	rig.Must(t, err)
	cmd := exec.CommandContext(t.Context(), self, append([]string{"-agentd", rig.Program(), "-contestants", "agentd"}, args...)...)
	cmd.Args[0], cmd.Env = "bench", append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	said, err := cmd.CombinedOutput()
	return regexp.MustCompile(" +").ReplaceAllString(string(said), " "), err
}

func TestAgentdAlone(t *testing.T) {
	rig.Need(t, "git")
	if err := exec.Command(rig.Need(t, "unshare"), "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skipf("this user cannot make namespaces: %v", err)
	}
	// Not t.TempDir, where the sandbox lets commands write.
	user, err := os.UserCacheDir()
	rig.Must(t, err)
	rig.Must(t, os.MkdirAll(user, 0o755))
	cache, err := os.MkdirTemp(user, "agentd-bench-test-")
	rig.Must(t, err)
	defer os.RemoveAll(cache)

	// Go's own settings lead to the task's project.
	said, err := bench(t, os.Environ(), "-cache", cache, "-rounds", "1", "-calls", "20")
	if err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	rig.Contains(t, said, "commands in a sandbox yes")
	rig.Equal(t, strings.Count(said, "then exit status 4"), 2)
	for _, m := range measures {
		if !regexp.MustCompile(strings.TrimSpace(m.title) + ` [0.]*[1-9]`).MatchString(said) {
			t.Errorf("no figure for %q in:\n%s", m.title, said)
		}
	}
	for _, title := range kindTitles {
		if !regexp.MustCompile(title + ` [0.]*[1-9]`).MatchString(said) {
			t.Errorf("no cost for %q in:\n%s", title, said)
		}
	}
	rig.Contains(t, said, "requests that changed the prefix 0")
	left, _ := os.ReadDir(cache)
	rig.Equal(t, len(left), 0)
}

func TestRefusals(t *testing.T) {
	said, err := bench(t, []string{scratchVariable + "=" + t.TempDir()})
	rig.Equal(t, err != nil, true)
	rig.Contains(t, said, "this is not a new namespace")
	said, err = bench(t, nil, "-contestants", "agentd,nobody")
	rig.Equal(t, err != nil, true)
	rig.Contains(t, said, `no contestant is called "nobody"`)
}

// unconfinedAgentd has no need of a sandbox, so that it works on every machine.
func unconfinedAgentd(t *testing.T) contestant {
	t.Helper()
	rig.Need(t, "git")
	c := agentd(rig.Program())
	for name := range c.home {
		c.home[name] += "[sandbox]\nenabled = false\n"
	}
	return c
}

func agentdTrack(t *testing.T) *track {
	t.Helper()
	track, err := newTrack(t.Context(), unconfinedAgentd(t), t.TempDir(), texts())
	rig.Must(t, err)
	t.Cleanup(track.model.Close)
	return track
}

func TestWorkThatWasNotDoneGivesNoFigures(t *testing.T) {
	for want, spoil := range map[string]func(*track){
		"step 1 did not bring the text of file00.txt": func(t *track) {
			t.read = func(path string) scripted.Reply { return scripted.Call("read_file", "path", path, "limit", lines-1) }
		},
		"step 16 did not make copy15.txt": func(t *track) {
			t.command = func(line string) scripted.Reply { return scripted.Bash("cat " + strings.Fields(line)[3]) }
		},
		"it ended after 0 requests, with exit status 2": func(t *track) { t.args = []string{"run", "--nonsense"} },
	} {
		track := agentdTrack(t)
		spoil(track)
		_, err := track.round(t.Context())
		rig.Contains(t, fmt.Sprint(err), want)
	}
}

func TestASandboxMustHold(t *testing.T) {
	_, err := agentdTrack(t).warmUp(t.Context())
	rig.Contains(t, fmt.Sprint(err), "its sandbox let a command write")
}

func TestTheCapIsNotAStop(t *testing.T) {
	l, err := agentdTrack(t).loop(t.Context(), 2, 3)
	rig.Must(t, err)
	rig.Equal(t, l.String(), "no stop in 3 (the cap)")
}

func TestTheModelsTimeIsLeftOut(t *testing.T) {
	r := trial{started: time.Unix(0, 0)}
	now := r.started.Add(8 * time.Second)
	for n := range steps + 1 {
		r.exchanges = append(r.exchanges, exchange{make([]byte, 4000+n), now, now.Add(time.Hour)})
		now = now.Add(time.Hour + time.Duration(n)*time.Second)
	}
	rig.Equal(t, r.figures(), round{start: 8000, read: 7000, command: 22000, total: 435000, request: 4})
}

func TestEachRatioIsAgainstTheBetterPeer(t *testing.T) {
	var page strings.Builder
	report(&page, []result{
		{name: "agentd", rounds: []round{{start: 30, read: 1}, {start: 8, read: 1}, {start: 10, read: 1}}},
		{name: "codex", rounds: []round{{start: 90, read: 70}, {start: 110, read: 70}}},
		{name: "opencode", rounds: []round{{start: 2500, read: 49.99}}},
	}, options{})
	rig.Contains(t, strings.Join(strings.Fields(page.String()), " "),
		"10 (8-30) 100 (90-110) 2500 (2500-2500) 10.0x codex 10x met", "49.9x opencode 50x MISSED")
}
