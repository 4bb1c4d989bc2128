package terminal

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"agentd/agent/event"
	"agentd/agent/present"
)

func TestAModelThatShowsNothingLeavesNoSilentMinute(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	usual := os.Stderr
	os.Stderr = log
	defer func() { os.Stderr = usual }()

	synctest.Test(t, func(*testing.T) {
		screen := NewScreen()
		for _, e := range []event.Event{event.Step{Number: 1}, event.Spending{}} {
			_ = screen.Print(e, present.Patch{})
			for range time.Minute / redrawTime {
				time.Sleep(redrawTime) // the clock is the test's own
				screen.tick()
			}
		}
	})
	got, _ := os.ReadFile(log.Name())
	if want := "∴ Thinking for 10 seconds…\n∴ Thinking for 40 seconds…\n"; string(got) != want {
		t.Errorf("got %q", got)
	}
}
