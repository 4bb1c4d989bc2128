package chat

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
)

// quitOnSignal has a signal, or the end of ctx, end the program in good order.
func quitOnSignal(ctx context.Context, program *tea.Program) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Reset(os.Interrupt) // Ctrl+C in the user's editor must not end ctx
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT)
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ctx.Done():
				program.Send(step((*model).quitAtOnce))
				return
			case <-signals:
				program.Send(step(func(m *model) {
					if !m.lent {
						m.quitAtOnce()
					}
				}))
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(stopped)
	}
}

func (m *model) quitAtOnce() {
	m.signalled = true
	m.hidden = true
	m.do(tea.Quit)
}
