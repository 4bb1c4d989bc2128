package present

import (
	"time"

	"agentd/agent/event"
	"agentd/internal/text"
)

// An Alert calls back a user who is looking elsewhere.
type Alert struct{ Title, Body string }

// LongRun is how long a run must take for its end to be worth an alert.
const LongRun = 30 * time.Second

// WaitingTitle is that of the alert for any question.
const WaitingTitle = "agentd is waiting for your answer"

// AlertOf returns the alert for a patch, if a question has opened in it or a long run has ended.
// took is how long the run has been going. A snapshot is no news, and has none.
func AlertOf(patch Patch, took time.Duration) (Alert, bool) {
	if patch.Snapshot || patch.Status == nil {
		return Alert{}, false
	}
	if patch.Asked {
		return AlertOfQuestion(patch.Status.Question), true
	}
	for _, change := range patch.Changes {
		if ending := change.Row.Ending; ending != nil && took >= LongRun && !isUsersDoing(ending.Stop) {
			body := text.Join(": ", patch.Status.Title, text.Uncapitalize(change.Row.Remark))
			if ending.Stop != event.Completed {
				body = text.Join(": ", patch.Status.Title, change.Row.Detail)
			}
			return Alert{Title: "agentd: " + change.Row.Text, Body: body}, true
		}
	}
	return Alert{}, false
}

// AlertOfQuestion returns the alert for an open question, for a door whose user leaves while it waits.
func AlertOfQuestion(q *Question) Alert {
	return Alert{Title: WaitingTitle, Body: q.Title}
}

func isUsersDoing(stop event.Stop) bool { return stop == event.Cancelled || stop == event.Saved }
