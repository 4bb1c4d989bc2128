// Package acp_test tests `agentd acp` as a process. Every message that it sends is
// checked against the protocol's schema.
package acp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = map[string]any

// A client is an editor with buffers. Like Zed, it saves what it is asked to write.
type client struct {
	*rig.Project
	t        *testing.T
	conn     *sdk.Connection
	cmd      *exec.Cmd
	stdin    io.Closer
	greeting object // the answer to initialize
	session  string

	mu        sync.Mutex
	buffers   map[string]string // by path; any other file is read from the disk
	reads     []string
	writes    []string
	onRead    func(ctx context.Context, n int) // before the nth read is answered
	onWrite   func(text string) (string, error)
	answers   []string // to the next questions; without one it does not answer
	questions []sdk.RequestPermissionRequest
	filled    []object // the answers to the next forms; without one it answers with an error
	forms     []string
	updates   []sdk.SessionUpdate
}

// A tape is a buffer that can be read while it is written.
type tape struct {
	mu   sync.Mutex
	data []byte
}

func (t *tape) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	return len(p), nil
}

func (t *tape) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}

// start returns a client with a new session, in a project with these settings.
func start(t *testing.T, settings ...string) *client {
	t.Parallel()
	p := rig.NewProject(t)
	p.Configure(settings...)
	return connect(t, p, true, true).open(p.Dir)
}

func connect(t *testing.T, p *rig.Project, reads, writes bool) *client {
	return connectWith(t, p, object{"fs": object{"readTextFile": reads, "writeTextFile": writes}})
}

func connectWith(t *testing.T, p *rig.Project, capabilities object) *client {
	c := &client{Project: p, t: t, cmd: p.Command("acp"), buffers: map[string]string{}}
	var got, sent tape
	stdin, err := c.cmd.StdinPipe()
	rig.Must(t, err)
	stdout, writer := io.Pipe()
	c.stdin, c.cmd.Stdout, c.cmd.Stderr, c.cmd.Dir = stdin, io.MultiWriter(&sent, writer), os.Stderr, p.Root
	c.cmd.Cancel = stdin.Close
	rig.Must(t, c.cmd.Start())
	c.conn = sdk.NewConnection(c.handle, io.MultiWriter(&got, stdin), stdout)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	t.Cleanup(func() {
		_ = c.leave()
		_ = writer.Close()
		rig.Must(t, conform(got.String(), sent.String()))
	})
	c.greeting = c.must("initialize", object{"protocolVersion": 1, "clientCapabilities": capabilities})
	return c
}

// leave closes the connection, and returns how agentd ended.
func (c *client) leave() error {
	_ = c.stdin.Close()
	return c.cmd.Wait()
}

func (c *client) open(dir string) *client {
	c.session = c.must("session/new", object{"cwd": dir, "mcpServers": []any{}})["sessionId"].(string)
	return c
}

// call sends a request, which is for the client's session unless it names another.
func (c *client) call(method string, params object) (object, error) {
	if params["sessionId"] == nil && c.session != "" {
		params["sessionId"] = c.session
	}
	ctx, cancel := context.WithTimeout(c.t.Context(), rig.Patience)
	defer cancel()
	return sdk.SendRequest[object](c.conn, ctx, method, params)
}

func (c *client) must(method string, params object) object {
	c.t.Helper()
	result, err := c.call(method, params)
	rig.Must(c.t, err)
	return result
}

// send returns the stop reason of a prompt, or the message of its error. A string stands for a block of text.
func (c *client) send(blocks ...any) string {
	for i, block := range blocks {
		if s, ok := block.(string); ok {
			blocks[i] = object{"type": "text", "text": s}
		}
	}
	result, err := c.call("session/prompt", object{"prompt": blocks})
	if err != nil {
		return "error: " + words(err)
	}
	return result["stopReason"].(string)
}

func words(err error) string {
	if e, ok := errors.AsType[*sdk.RequestError](err); ok {
		return e.Message
	}
	return fmt.Sprint(err)
}

// complete plays a script to its end, and returns the results of the session's calls.
func (c *client) complete(script ...scripted.Reply) []string {
	c.t.Helper()
	c.Model.Play(script...)
	rig.Equal(c.t, c.send("do the task"), "end_turn")
	return c.Results()
}

// command sends a line that is to end its turn well, and returns what agentd said to it.
func (c *client) command(line string) string {
	c.t.Helper()
	before := c.screen().agent
	rig.Equal(c.t, c.send(line), "end_turn")
	return strings.TrimPrefix(c.screen().agent, before)
}

// load opens the session anew on an empty screen, and returns the mode that it is in.
func (c *client) load() (mode any) {
	c.t.Helper()
	c.with(func() { c.updates = nil })
	return c.must("session/load", object{"cwd": c.Dir, "mcpServers": []any{}})["modes"].(object)["currentModeId"]
}

// sendBehind sends a prompt, and yields what came of it.
func (c *client) sendBehind(prompt string) <-chan string {
	stop := make(chan string, 1)
	go func() { stop <- c.send(prompt) }()
	return stop
}

func (c *client) cancel() {
	rig.Must(c.t, c.conn.SendNotification(c.t.Context(), "session/cancel", object{"sessionId": c.session}))
}

func (c *client) with(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *client) answer(choices ...string) { c.with(func() { c.answers = choices }) }

// typeIn gives a file's buffer a text, and does not save it.
func (c *client) typeIn(name, text string) { c.with(func() { c.buffers[c.Path(name)] = text }) }

func (c *client) awaitQuestion() {
	rig.Await(c.t, "a question", func() (asked bool) {
		c.with(func() { asked = len(c.questions) > 0 })
		return asked
	})
}

func (c *client) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	var file struct{ Path, Content string }
	_ = json.Unmarshal(params, &file)
	c.mu.Lock()
	defer c.mu.Unlock()
	unlocked := func(wait func()) {
		c.mu.Unlock()
		defer c.mu.Lock()
		wait()
	}
	switch method {
	case "session/update":
		var n sdk.SessionNotification
		_ = json.Unmarshal(params, &n)
		c.updates = append(c.updates, n.Update)
	case "session/request_permission":
		var q sdk.RequestPermissionRequest
		_ = json.Unmarshal(params, &q)
		if c.questions = append(c.questions, q); len(c.answers) == 0 {
			unlocked(func() { <-ctx.Done() })
			return object{"outcome": object{"outcome": "cancelled"}}, nil
		}
		choice := c.answers[0]
		c.answers = c.answers[1:]
		return object{"outcome": object{"outcome": "selected", "optionId": choice}}, nil
	case "elicitation/create":
		if c.forms = append(c.forms, string(params)); len(c.filled) == 0 {
			return nil, sdk.NewMethodNotFound(method)
		}
		answer := c.filled[0]
		c.filled = c.filled[1:]
		return answer, nil
	case "fs/read_text_file":
		c.reads = append(c.reads, file.Path)
		if hook, n := c.onRead, len(c.reads); hook != nil {
			unlocked(func() { hook(ctx, n) })
		}
		if text, open := c.buffers[file.Path]; open {
			return object{"content": text}, nil
		}
		data, err := os.ReadFile(file.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, sdk.NewRequestError(-32002, "Resource not found", nil)
		}
		return object{"content": string(data)}, nil
	case "fs/write_text_file":
		c.writes = append(c.writes, file.Path)
		var err error
		if c.onWrite != nil {
			file.Content, err = c.onWrite(file.Content)
		}
		if err == nil {
			delete(c.buffers, file.Path)
			err = os.WriteFile(file.Path, []byte(file.Content), 0o644)
		}
		if err != nil {
			return nil, sdk.NewRequestError(-32603, err.Error(), nil)
		}
	}
	return object{}, nil
}

// A shown is a tool call as the updates have left it.
type shown struct {
	title, kind, status, at string
	content                 []sdk.ToolCallContent
}

// A screen is what the updates add up to.
type screen struct {
	user, agent string
	calls       []*shown
	plans       []string
	commands    []string
	modes       []string // each that it was told of
	options     string   // the values of the last update of them
	usage       sdk.SessionUsageUpdate
}

func (c *client) screen() (s screen) {
	c.mu.Lock()
	defer c.mu.Unlock()
	byID := map[sdk.ToolCallId]*shown{}
	at := func(locations []sdk.ToolCallLocation) (all string) {
		for _, l := range locations {
			if all += strings.TrimPrefix(l.Path, c.Root); l.Line != nil {
				all += fmt.Sprint(":", *l.Line)
			}
		}
		return all
	}
	for _, u := range c.updates {
		switch {
		case u.UserMessageChunk != nil:
			s.user += u.UserMessageChunk.Content.Text.Text + "\n"
		case u.AgentMessageChunk != nil:
			s.agent += u.AgentMessageChunk.Content.Text.Text
		case u.ToolCall != nil:
			if byID[u.ToolCall.ToolCallId] != nil {
				c.t.Errorf("two calls have the id %s", u.ToolCall.ToolCallId)
			}
			call := &shown{u.ToolCall.Title, string(u.ToolCall.Kind), string(u.ToolCall.Status), at(u.ToolCall.Locations), nil}
			s.calls, byID[u.ToolCall.ToolCallId] = append(s.calls, call), call
		case u.ToolCallUpdate != nil:
			call := byID[u.ToolCallUpdate.ToolCallId]
			if title, ok := u.ToolCallUpdate.Title.Value(); ok {
				call.title = title
			}
			if status, ok := u.ToolCallUpdate.Status.Value(); ok {
				call.status = string(status)
			}
			if locations, ok := u.ToolCallUpdate.Locations.Value(); ok {
				call.at = at(locations)
			}
			if content, ok := u.ToolCallUpdate.Content.Value(); ok {
				call.content = content
			}
		case u.Plan != nil:
			var tasks []string
			for _, entry := range u.Plan.Entries {
				tasks = append(tasks, fmt.Sprint(entry.Content, ": ", entry.Status))
			}
			s.plans = append(s.plans, strings.Join(tasks, ", "))
		case u.UsageUpdate != nil:
			s.usage = *u.UsageUpdate
		case u.CurrentModeUpdate != nil:
			s.modes = append(s.modes, string(u.CurrentModeUpdate.CurrentModeId))
		case u.ConfigOptionUpdate != nil:
			var values []string
			for _, option := range u.ConfigOptionUpdate.ConfigOptions {
				values = append(values, string(option.Select.CurrentValue))
			}
			s.options = strings.Join(values, " ")
		case u.AvailableCommandsUpdate != nil:
			s.commands = nil
			for _, command := range u.AvailableCommandsUpdate.AvailableCommands {
				s.commands = append(s.commands, command.Name)
			}
		}
	}
	return s
}

func (s screen) lines() (all []string) {
	for _, c := range s.calls {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s: %s %s", c.status, c.kind, c.title, c.at)))
	}
	return all
}

// render returns content as text, with a diff as OLD => NEW.
func render(content []sdk.ToolCallContent) string {
	var parts []string
	for _, c := range content {
		switch {
		case c.Diff == nil:
			parts = append(parts, c.Content.Content.Text.Text)
		case c.Diff.OldText == nil:
			parts = append(parts, "(new) => "+c.Diff.NewText)
		default:
			parts = append(parts, *c.Diff.OldText+" => "+c.Diff.NewText)
		}
	}
	return strings.Join(parts, "|")
}

func times(n int, reply scripted.Reply) []scripted.Reply {
	return slices.Repeat([]scripted.Reply{reply}, n)
}
