package mcp

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/internal/environ"
	"agentd/workspace/command"
)

// spawn starts a server that speaks on its standard input and output. stop ends it with
// its children, and waits for that.
func (s *Server) spawn(inst *instance) (transport sdk.Transport, stop func(), err error) {
	const grace = 300 * time.Millisecond // to exit by itself, once its input is closed
	words, err := s.command()
	if err != nil {
		return nil, nil, err
	}
	program, err := environ.FindProgram(s.place.Env, words[0])
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.Command(program, words[1:]...)
	cmd.Env, err = s.environment()
	if err != nil {
		return nil, nil, err
	}
	cmd.Dir = s.place.Dir
	cmd.WaitDelay = grace // a child may hold its output open after it has exited

	// What it prints flows through output to keepMessages, and from there through messages to the SDK.
	output, outputWriter := io.Pipe()
	messages, messagesWriter := io.Pipe()
	cmd.Stdout = inst.meter.writer(outputWriter)
	cmd.Stderr = inst.meter.writer(&inst.printed)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	wait, kill, err := command.StartProgram(s.place.Relocation, cmd)
	if err != nil {
		return nil, nil, err
	}
	exited := make(chan struct{})
	s.goroutines.Go(func() {
		defer close(exited)
		err := wait()
		if err == nil {
			err = io.EOF
		}
		_ = outputWriter.CloseWithError(fmt.Errorf("it has exited (%w)", err))
	})
	s.goroutines.Go(func() {
		err := keepMessages(messagesWriter, output, &inst.printed)
		_ = messagesWriter.CloseWithError(err)
	})
	stop = sync.OnceFunc(func() {
		_ = input.Close()
		_ = output.Close()
		_ = messages.Close()
		select {
		case <-exited:
		case <-time.After(grace):
		}
		kill()
		<-exited
	})
	return &sdk.IOTransport{Reader: messages, Writer: input, MaxLineLength: maxBytes}, stop, nil
}
