package chat

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"os/exec"
	"runtime"
	"time"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/internal/environ"
	"agentd/internal/picture"
)

// pasteImage attaches the image on the clipboard. A terminal pastes only text.
func (m *model) pasteImage() {
	env, folder := m.options.Env, m.setup.Folder
	ctx := m.ctx
	m.beside(func() step {
		data, err := clipboardImage(ctx, env, folder)
		image := agent.Focus{Image: data}
		if err == nil {
			err = image.TakeIn()
		}
		if err != nil {
			return func(m *model) { m.complain(err) }
		}
		return func(m *model) { m.attach([]agent.Focus{image}) }
	})
}

// clipboardReaders return the commands that may print the clipboard as a PNG.
func clipboardReaders(env config.Env) (commands [][]string) {
	if runtime.GOOS == "darwin" {
		commands = append(commands, []string{"osascript", "-e", "the clipboard as «class PNGf»"})
	}
	if env.Get("WAYLAND_DISPLAY") != "" {
		commands = append(commands, []string{"wl-paste", "--type", "image/png"})
	}
	if env.Get("DISPLAY") != "" {
		commands = append(commands, []string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"})
	}
	return commands
}

// clipboardImage takes no program from the workspace, since the agent can write there.
func clipboardImage(ctx context.Context, env config.Env, workspace string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	apart := environ.Apart(env, workspace)
	failure := errors.New("the clipboard cannot be read here: that takes a desktop, and wl-paste or xclip on Linux. Drop the image, or type /attach FILE")
	for _, command := range clipboardReaders(env) {
		program, err := environ.FindProgram(apart, command[0])
		if err != nil || environ.LeadsInto(program, []string{workspace}) {
			continue
		}
		cmd := exec.CommandContext(ctx, program, command[1:]...)
		cmd.Env = apart
		data, _ := cmd.Output() // it fails if the clipboard has something else
		if _, digits, isSpelled := bytes.Cut(data, []byte("data PNGf")); isSpelled && !picture.Is(data) {
			data, _ = hex.AppendDecode(nil, digits) // it stops at AppleScript's closing mark
		}
		if picture.Is(data) {
			return data, nil
		}
		failure = errors.New("there is no image on the clipboard")
	}
	return nil, failure
}
