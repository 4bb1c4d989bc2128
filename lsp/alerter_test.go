package lsp

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/test/rig"
)

func TestWhoIsCalledBackAndWhen(t *testing.T) {
	const (
		waits = "[agentd is waiting for your answer]"
		ended = "[agentd: Completed in 0 steps]"
		none  = "[]"
	)
	for user, want := range map[presence]struct{ atOnce, overdue, atEnd string }{
		away:       {waits, none, ended},
		unreported: {none, waits, ended},
		active:     {none, waits, none},
		focused:    {none, none, none},
	} {
		synctest.Test(t, func(t *testing.T) {
			titles := make(chan string, 10)
			a := &alerter{began: time.Now(), presence: func() presence { return user }, raise: func(alert present.Alert) { titles <- alert.Title }}
			view := present.New("s")
			after := func(wait time.Duration, events ...event.Event) string {
				for _, e := range events {
					a.see(view.Show(e))
				}
				time.Sleep(wait)
				synctest.Wait()
				var raised []string
				for len(titles) > 0 {
					raised = append(raised, <-titles)
				}
				return fmt.Sprint(raised)
			}
			rig.Equal(t, after(0, event.Start{}, event.Result{Stop: event.Completed}), none) // it was short
			rig.Equal(t, after(time.Second, event.Start{}, event.Question{ID: "1"}), want.atOnce)
			rig.Equal(t, after(time.Hour, event.Answer{Question: "1"}), none)
			rig.Equal(t, after(0, event.Question{ID: "2"}, event.Queued{Texts: []string{"more"}}), want.atOnce)
			rig.Equal(t, after(time.Hour), want.overdue)
			rig.Equal(t, after(0, event.Result{Stop: event.Completed}), want.atEnd)
			rig.Equal(t, after(0, event.Start{}, event.Result{Stop: event.Cancelled}), none)
		})
	}
}
