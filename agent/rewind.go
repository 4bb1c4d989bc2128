package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// A Rewound is what came of [Agent.Rewind].
type Rewound struct {
	event.Rewind
	Input string // the message, for the user to edit; empty if it is still in the conversation
}

// Rewind takes a session back to just before one of the user's messages, which count from 1: its
// conversation and its files, or only one of the two. What others have changed stays.
func (a *Agent) Rewind(ctx context.Context, id string, message int, only string) (rewound Rewound, err error) {
	if only != "" && only != event.OnlyFiles && only != event.OnlyConversation {
		return rewound, fmt.Errorf("a rewind can take only the files or only the conversation, and not only %q", text.Brief(only, 40))
	}
	a.settleCrash(id)
	info, err := a.OwnSession(id)
	if err != nil {
		return rewound, err
	}
	if err := a.collectBackground(); err != nil {
		return rewound, err
	}
	err = a.betweenRuns(info, "rewind", func(s *idleSession) error {
		point, err := s.PointOf(message)
		if err != nil {
			return err
		}
		checkout, err := s.working()
		if err != nil {
			return err
		}
		rewound.Rewind = event.Rewind{
			Session: s.ID, Message: message, Prompt: text.Brief(point.Text, 60), Only: only,
			Files: []changes.Undone{}, Turn: point.Turn, FromStep: point.FromStep,
		}
		if rewound.TakesConversation() {
			rewound.Input = point.Input()
			if err := a.leaveBehind(s.Session, point); err != nil {
				return err
			}
		}
		return rewind(ctx, s.Session, checkout, point, &rewound.Rewind)
	})
	return rewound, err
}

// leaveBehind sees to it that nothing from after a point reaches the conversation that goes on from there.
func (a *Agent) leaveBehind(s *session.Session, point session.Point) error {
	if s.Started > point.Processes {
		if err := a.endProcessesOf(s.ID); err != nil {
			return err
		}
	}
	_, err := s.Drain()
	return err
}

func rewind(ctx context.Context, s *session.Session, checkout *workspace.Checkout, point session.Point, back *event.Rewind) error {
	log, err := s.Log()
	if err != nil {
		return err
	}
	if back.TakesFiles() {
		back.Files = append(back.Files, takeBack(ctx, s, checkout, log.DeltasOf(*back))...)
	}
	// After a failure the message stays in the conversation, so that the same rewind can be tried again.
	if event.HasFailure(back.Files) {
		return errors.New(back.Account().String() + "\nMend the cause, and rewind again")
	}
	records := []session.Record{session.Reversal{}, *back}
	if !back.TakesConversation() {
		return s.Append(slices.Concat(closingRecords(s, checkout), records, undoneTasks(s, back.Files))...)
	}
	return s.Append(slices.Concat(records, log.NewsAt(point), noteOfChangesThatStay(log, *back))...)
}

// noteOfChangesThatStay tells the model of its changes that outlast the messages which led to them.
func noteOfChangesThatStay(log session.Log, back event.Rewind) []session.Record {
	var names []string
	for _, file := range back.Files {
		if file.Reason != "" {
			names = append(names, file.Name)
		}
	}
	if !back.TakesFiles() {
		back.Only = event.OnlyFiles
		for _, difference := range changes.Net(log.DeltasOf(back)) {
			names = append(names, difference.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []session.Record{session.Note{Text: "[agentd] The user has taken later messages out of this conversation. What was changed for those is still in: " + text.Brief(strings.Join(names, ", "), 2000)}}
}

// A Forked is what came of [Agent.Fork].
type Forked struct {
	Session string // the new one
	Input   string // the first message that was left out, for the user to edit
}

// Fork makes a new session with the conversation of another up to just before one of the user's
// messages, or for 0 with all of it. The other session and the files stay as they are.
func (a *Agent) Fork(id string, message int) (Forked, error) {
	a.settleCrash(id)
	info, err := a.OwnSession(id)
	if err != nil {
		return Forked{}, err
	}
	if info.Copy != "" {
		return Forked{}, errors.New("an isolated session cannot be forked, since the two would work in one copy. Rewind it, or start another")
	}
	store, err := a.openStore()
	if err != nil {
		return Forked{}, err
	}
	made, point, err := store.Fork(info, message)
	return Forked{Session: made, Input: point.Input()}, err
}
