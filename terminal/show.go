package terminal

import (
	"context"
	"fmt"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/agent/present/transcript"
	"agentd/agent/session"
)

// ShowOptions say how a stored session is printed.
type ShowOptions struct {
	JSON      bool
	Follow    bool // for as long as it is running
	Reasoning bool // in full
}

// Show prints a stored session.
func Show(ctx context.Context, a *agent.Agent, info session.Info, options ShowOptions) error {
	replay, err := a.Replay(info)
	if err != nil {
		return err
	}
	screen := NewScreen()
	screen.replay = true
	screen.unfolded = options.Reasoning
	var printer Printer = screen
	if options.JSON {
		printer = JSON{}
	}
	view := present.New(info.ID)
	for {
		events, err := replay.Next()
		if err != nil {
			return err
		}
		for _, e := range events {
			patch := view.Show(e)
			if !agent.IsLiveOnly(e) && printer.Print(e, patch) != nil {
				return nil // nobody is reading
			}
		}
		if !options.Follow || !replay.Running {
			break
		}
		if replay.Wait(ctx) != nil {
			return ErrCancelled
		}
	}
	died := !replay.Running && view.Status().State != present.Idle
	if died && options.Follow {
		Complain("the run's process has died. To go on: agentd run --resume " + info.ID)
	}
	if !options.JSON {
		screen.close(view, replay.Running)
	}
	return nil
}

// close says how a stored session stands, where its rows do not.
func (s *Screen) close(view *present.Presenter, running bool) {
	if !running {
		view.Interrupt()
	}
	s.endLine()
	_ = s.Print(nil, view.Patch())
	fmt.Print(s.out.String())
	status := view.Status()
	for _, waiting := range status.Queued {
		s.Say("Not read yet: " + waiting)
	}
	if status.State != present.Idle {
		s.Say("(running)")
	}
}

// ShowMarkdown prints a stored session as a document.
func ShowMarkdown(a *agent.Agent, info session.Info) error {
	view, err := a.View(info)
	if err != nil {
		return err
	}
	return PrintDocument(transcript.Markdown(info.ID, view))
}
