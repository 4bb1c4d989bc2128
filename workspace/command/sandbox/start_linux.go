package sandbox

import (
	"os"
	"time"

	"agentd/workspace/command/sandbox/helper"

	"golang.org/x/sys/unix"
)

// Start starts a command.
func (s *Starter) Start(spec Spec) (*Process, error) {
	plan, err := spec.plan()
	if err != nil {
		return nil, err
	}
	removeWork := func() {}
	if !spec.enclosed() { // else the keeper has the overlays
		if removeWork, err = addShared(plan, spec.Relocation); err != nil {
			return nil, err
		}
	}
	h, leave := s.take(spec)
	release := func() {
		leave()
		removeWork()
	}
	if h.err != nil {
		release()
		return nil, h.err
	}
	streams := []*os.File{spec.Output}
	if spec.Input != nil {
		streams = []*os.File{spec.Input, spec.Output, spec.Errors}
	}
	fds, err := h.begin(plan, streams...)
	if err != nil {
		h.discard()
		release()
		return nil, err
	}
	s.prepare(spec)
	control, stopSupervising := h.control, func() {}
	if len(fds) > 0 {
		stopSupervising = supervise(fds[0], spec)
	}

	exited, alone := make(chan int, 1), make(chan bool, 1)
	go func() {
		message, _ := helper.Receive(control)
		if len(message) != 3 {
			message = []byte{helper.Exited, 128 + byte(unix.SIGKILL), 0}
		}
		alone <- message[2] == 1
		exited <- int(message[1])
	}()
	return &Process{Exited: exited, End: func() {
		_ = unix.Shutdown(control, unix.SHUT_WR)
		stuck := time.AfterFunc(500*time.Millisecond, h.kill)
		reap := func() {
			h.wait()
			stuck.Stop()
		}
		// The kernel takes a while to clear the namespaces away, and nobody need wait for that.
		if <-alone {
			go reap()
		} else {
			reap()
		}
		stopSupervising()
		_ = unix.Close(control)
		release()
	}}, nil
}
