package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/agent/slash"
)

// An argument is what any command may be given.
type argument struct {
	Prompt      string                `json:"prompt,omitzero"`
	URI         uri.URI               `json:"uri,omitzero"`
	Range       *protocol.Range       `json:"range,omitzero"`
	Diagnostics []protocol.Diagnostic `json:"diagnostics,omitzero"`
	Session     string                `json:"session,omitzero"`
	Question    string                `json:"question,omitzero"`
	Choice      string                `json:"choice,omitzero"`
	Prefix      string                `json:"prefix,omitzero"`
	Context     []place               `json:"context,omitzero"`
	Name        string                `json:"name,omitzero"`
	Dismiss     bool                  `json:"dismiss,omitzero"`
	Hunk        string                `json:"hunk,omitzero"`
	Model       string                `json:"model,omitzero"`
	Effort      string                `json:"effort,omitzero"`
	Approval    string                `json:"approval,omitzero"`
	Reset       []string              `json:"reset,omitzero"`
	Details     bool                  `json:"details,omitzero"`
	Message     int                   `json:"message,omitzero"`
	Only        string                `json:"only,omitzero"`
	Kind        slash.Kind            `json:"kind,omitzero"`
	BuiltIns    bool                  `json:"builtins,omitzero"`

	CheckMayChange bool `json:"check_may_change,omitzero"`

	Isolated *bool    `json:"isolated,omitzero"` // without it the switch holds
	Attempts int      `json:"attempts,omitzero"`
	Models   []string `json:"models,omitzero"`
	InTurn   bool     `json:"in_turn,omitzero"`

	Branch    string `json:"branch,omitzero"`
	Markers   bool   `json:"markers,omitzero"`
	Confirmed bool   `json:"confirmed,omitzero"`

	Focused *bool `json:"focused,omitzero"`
}

// A place is a document, or a selection in one, or else an image that has no file.
type place struct {
	URI   uri.URI         `json:"uri"`
	Range *protocol.Range `json:"range,omitzero"`

	Image *string `json:"image,omitzero"` // in base64
	Name  string  `json:"name,omitzero"`
}

func (a argument) command(title, name string) protocol.Command {
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{encode(a)}}
}

// commands return at once: Helix gives up on a slow one, and Eglot blocks. Only
// for a plugin do some wait, for the network or for its own edits.
var commands = map[string]func(*server, context.Context, argument) (any, error){
	"agentd.ask":        (*server).ask,
	"agentd.auto":       (*server).auto,
	"agentd.steer":      (*server).steer,
	"agentd.send":       (*server).send,
	"agentd.sessions":   (*server).sessions,
	"agentd.view":       (*server).view,
	"agentd.replay":     (*server).replay,
	"agentd.configure":  (*server).configure,
	"agentd.models":     (*server).models,
	"agentd.tryModel":   (*server).tryModel,
	"agentd.focus":      (*server).reportFocus,
	"agentd.fix":        (*server).fix,
	"agentd.explain":    (*server).explain,
	"agentd.test":       (*server).test,
	"agentd.resume":     (*server).resume,
	"agentd.stop":       (*server).stop,
	"agentd.status":     (*server).status,
	"agentd.transcript": (*server).transcript,
	"agentd.undo":       (*server).undo,
	"agentd.redo":       (*server).redo,
	"agentd.rewind":     (*server).rewind,
	"agentd.fork":       (*server).fork,
	"agentd.plan":       (*server).plan,
	"agentd.slash":      (*server).slash,
	"agentd.files":      (*server).files,
	"agentd.dismiss":    (*server).dismiss,
	"agentd.review":     (*server).listReview,
	"agentd.keep":       (*server).keep,
	"agentd.revert":     (*server).revert,
	"agentd.original":   (*server).original,
	"agentd.commands":   (*server).listCommands,
	"agentd.custom":     (*server).custom,
	"agentd.choose":     (*server).choose,
	"agentd.apply":      (*server).apply,
	"agentd.resolve":    (*server).resolve,
	"agentd.discard":    (*server).discard,
	"agentd.diff":       (*server).diff,
	"agentd.runs":       (*server).listRuns,
}

// takeMessages are the commands whose prompt goes to the model as it is.
var takeMessages = []string{"agentd.ask", "agentd.auto", "agentd.plan", "agentd.send", "agentd.steer", "agentd.resume"}

// takeSessions are those whose bare string is a session, as it is typed in an editor's command line.
var takeSessions = []string{"agentd.stop", "agentd.status", "agentd.transcript", "agentd.diff", "agentd.resolve", "agentd.discard"}

// codeRequestFailed is LSP's code for a request that was valid, but failed.
const codeRequestFailed = -32803

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	command := commands[params.Command]
	if command == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "agentd has no command %q", params.Command)
	}
	arg, err := decodeArgument(params.Arguments)
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s takes one argument, an object or the prompt as a string: %v", params.Command, err)
	}
	done, ok := s.enter()
	if !ok {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "agentd is shutting down")
	}
	defer done()
	s.locate(params, &arg)
	if arg.Session == "" && slices.Contains(takeSessions, params.Command) {
		arg.Session = strings.TrimSpace(arg.Prompt)
	}
	var result any
	if slices.Contains(takeMessages, params.Command) {
		err = slash.CheckMessage(s.agent, arg.Prompt)
	}
	if err == nil {
		result, err = command(s, ctx, arg)
	}
	if err != nil {
		// Some editors only log a failed command.
		if !s.can.plugin() {
			s.show(protocol.MessageTypeError, err.Error())
		}
		return nil, failure(err)
	}
	return json.Marshal(result)
}

// failure returns a command's error, with a kind by which a plugin can offer the way out.
func failure(err error) *jsonrpc2.Error {
	data := problemOf(err)
	data.Message = "" // the error itself has it
	failed := jsonrpc2.NewError(codeRequestFailed, inert(err.Error()))
	failed.Data = jsonrpc2.RawMessage(encode(data))
	return failed
}

func decodeArgument(arguments []protocol.LSPAny) (arg argument, err error) {
	switch {
	case len(arguments) == 0:
	case len(arguments) > 1:
		// Helix sends the words of a prompt that is not in quotes one by one.
		for _, raw := range arguments {
			var word any
			if json.Unmarshal(raw, &word) != nil || raw.Kind() == '{' {
				return arg, errors.New("it was given several")
			}
			arg.Prompt += fmt.Sprint(word, " ")
		}
	case arguments[0].Kind() == '"':
		err = json.Unmarshal(arguments[0], &arg.Prompt)
	case arguments[0].Kind() == '0': // as Helix sends the number of a message
		arg.Prompt = string(arguments[0])
	case string(arguments[0]) != "[]": // Lua's empty table
		err = decodeLeniently(arguments[0], &arg)
	}
	arg.URI = normal(arg.URI)
	return arg, err
}
