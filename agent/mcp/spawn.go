package mcp

import (
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/internal/procgroup"
)

// spawn starts a server that speaks on its standard input and output. stop ends it with
// its children, and waits for that.
func (s *Server) spawn(inst *instance) (transport sdk.Transport, stop func(), err error) {
	const grace = 300 * time.Millisecond // to exit by itself, once its input is closed
	program, err := s.findProgram()
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.Command(program, s.settings.Command[1:]...)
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
	kill, err := procgroup.Start(cmd)
	if err != nil {
		return nil, nil, err
	}
	exited := make(chan struct{})
	s.goroutines.Go(func() {
		defer close(exited)
		err := cmd.Wait()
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

// findProgram looks on the user's PATH, which need not be this process's.
func (s *Server) findProgram() (string, error) {
	name := s.settings.Command[0]
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(cmp.Or(s.place.Env.Get("HOME"), s.place.Env.Get("USERPROFILE")), rest), nil
	}
	if filepath.Base(name) != name {
		return name, nil
	}
	for _, dir := range filepath.SplitList(s.place.Env.Get("PATH")) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return program, nil
		}
	}
	if strings.Contains(name, " ") {
		return "", fmt.Errorf(`%q is not on PATH; give each word on its own, as in ["gopls", "mcp"]`, name)
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}
