package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentd/agent/event"
	"agentd/agent/present"
)

// capture sends an output to a file, and returns a function that reads it.
func capture(t *testing.T, output **os.File) func() string {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	usual := *output
	*output = log
	t.Cleanup(func() {
		*output = usual
		_ = log.Close()
	})
	return func() string {
		written, _ := os.ReadFile(log.Name())
		return string(written)
	}
}

// aMinuteApart prints events, each with a silent minute after it.
func aMinuteApart(t *testing.T, inPlace bool, events ...event.Event) (stdout, stderr string) {
	readOut, readErr := capture(t, &os.Stdout), capture(t, &os.Stderr)
	synctest.Test(t, func(*testing.T) {
		screen := NewScreen()
		screen.thought.inPlace = inPlace
		view := present.New("s")
		for _, e := range events {
			_ = screen.Print(e, view.Show(e))
			for range time.Minute / redrawTime {
				time.Sleep(redrawTime) // the clock is the test's own
				screen.tick()
			}
		}
	})
	return readOut(), readErr()
}

const thinkingMinute = "∴ Thinking for 10 seconds…\n∴ Thinking for 40 seconds…\n"

func TestAModelThatShowsNothingLeavesNoSilentMinute(t *testing.T) {
	if _, got := aMinuteApart(t, false, event.Step{Number: 1}, event.Spending{}); got != thinkingMinute {
		t.Errorf("got %q", got)
	}
}

func TestTheLineComesBackAfterAFewWords(t *testing.T) {
	events := []event.Event{event.Step{Number: 1}, event.Text{Text: "Let me"}, event.Text{Text: " write.\n"}, event.Spending{}}
	const writingMinute = "∴ Writing for 10 seconds…\n∴ Writing for 40 seconds…\n"
	stdout, stderr := aMinuteApart(t, false, events...)
	if stdout != "Let me write.\n" || stderr != thinkingMinute+"\n"+writingMinute+writingMinute {
		t.Errorf("a pipe got %q and %q", stdout, stderr)
	}
	_, stderr = aMinuteApart(t, true, events...)
	if strings.Count(stderr, "∴ Wrote for 1 minute") != 2 || !strings.Contains(stderr, "∴ Writing for 35 seconds") {
		t.Errorf("a terminal got %q", stderr)
	}
}

func TestTheLineComesBackAfterAWarning(t *testing.T) {
	_, got := aMinuteApart(t, false, event.Step{Number: 1}, event.Warning{Text: "mind"})
	if strings.Count(got, thinkingMinute) != 2 {
		t.Errorf("got %q", got)
	}
}
