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
)

// spawn starts a server that speaks on its standard input and output. stop ends it with
// its children, and waits for that.
func (s *Server) spawn(l *link) (transport sdk.Transport, stop func(), err error) {
	const grace = 300 * time.Millisecond // to exit by itself, once its input is closed
	program, err := s.findProgram()
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.Command(program, s.settings.Command[1:]...)
	if cmd.Env, err = s.environment(); err != nil {
		return nil, nil, err
	}
	printed, output := io.Pipe()
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = s.place.Dir, apart(), grace
	cmd.Stdout, cmd.Stderr = l.meter.writer(output), l.meter.writer(&l.lastWords)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	messages, filtered := io.Pipe()
	exited := make(chan struct{})
	s.work.Go(func() {
		defer close(exited)
		_ = output.CloseWithError(fmt.Errorf("it has exited (%w)", cmp.Or(cmd.Wait(), io.EOF)))
	})
	s.work.Go(func() { _ = filtered.CloseWithError(keepMessages(filtered, printed, &l.lastWords)) })
	return &sdk.IOTransport{Reader: messages, Writer: input, MaxLineLength: maxBytes}, sync.OnceFunc(func() {
		_, _, _ = input.Close(), printed.Close(), messages.Close()
		select {
		case <-exited:
		case <-time.After(grace):
		}
		killAll(cmd.Process)
		<-exited
	}), nil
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
