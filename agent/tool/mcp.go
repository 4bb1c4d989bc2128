package tool

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"agentd/agent/mcp"
	"agentd/agent/provider"
	"agentd/internal/fault"
	"agentd/internal/text"
)

const (
	maxTools     = 128 // OpenAI's limit
	maxToolName  = 64
	maxMCPSchema = 32 << 10
)

// MCPPrefix returns how the names of a server's tools start.
func MCPPrefix(server *mcp.Server) string {
	return text.Head("mcp_"+provider.PlainName(server.Name), 30) + "_"
}

// WithMCP returns the set with a server's tools, and how many had no room.
func (s Set) WithMCP(server *mcp.Server, offered []mcp.Tool) (with Set, left int) {
	tools := slices.Clip(s.specs)
	for _, t := range offered {
		if len(tools) == maxTools || len(t.Schema) > maxMCPSchema {
			left++
			continue
		}
		name := MCPPrefix(server) + provider.PlainName(t.Name)
		if len(name) > maxToolName || slices.ContainsFunc(tools, func(other Spec) bool { return other.Name == name }) {
			name = fmt.Sprintf("%s_%.3x", text.Head(name, maxToolName-7), sha256.Sum256([]byte(server.Name+"\x00"+t.Name)))
		}
		validator := sync.OnceValue(func() *jsonschema.Resolved { return resolve(t.Schema) })
		tools = append(tools, Spec{
			Name:        name,
			Description: cmp.Or(text.Opening(t.Description, 2000), t.Name),
			New:         func(Kit) Action { return &mcpAction{server: server, tool: t, validator: validator} },
		})
	}
	return Set{kit: s.kit, specs: tools}, left
}

type mcpAction struct {
	Arguments map[string]any // exported for the call's canonical form

	server    *mcp.Server
	tool      mcp.Tool
	validator func() *jsonschema.Resolved
	unknown   []string // the arguments that the schema neither has nor forbids
}

func (a *mcpAction) decode(arguments string) error {
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	exact := json.NewDecoder(strings.NewReader(arguments))
	exact.UseNumber() // a large id must not be rounded
	if !json.Valid([]byte(arguments)) || exact.Decode(&a.Arguments) != nil || a.Arguments == nil {
		return errors.New("the arguments must be a JSON object")
	}
	a.unknown = provider.TypeArguments(a.Arguments, a.tool.Schema)
	return a.check()
}

// check holds the arguments against the schema.
func (a *mcpAction) check() error {
	validator := a.validator()
	if validator == nil {
		return nil
	}
	var plain map[string]any // the validator would take a json.Number for a string
	if err := json.Unmarshal(a.encoded(""), &plain); err != nil {
		return err
	}
	if err := validator.Validate(plain); err != nil {
		return errors.New(text.Brief(strings.TrimPrefix(err.Error(), "validating root: "), 1000))
	}
	return nil
}

func (a *mcpAction) encoded(indent string) []byte {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", indent)
	_ = e.Encode(a.Arguments)
	return bytes.TrimSpace(b.Bytes())
}

func (a *mcpAction) Validate(Env) (string, error) {
	return strings.TrimPrefix(string(a.encoded("")), "{}"), nil
}

// describe takes any call to have an effect, since only the server says that one has none.
func (*mcpAction) describe(c *Call, _ Env) {
	c.Effect = true
	c.Foreign = true
}

func (a *mcpAction) Preview(Env) (string, string, error) {
	return fmt.Sprintf("Call %s of the MCP server %s?", text.Brief(a.tool.Name, 80), a.server.Name), string(a.encoded("  ")), nil
}

func (a *mcpAction) Run(ctx context.Context, env Env) (Result, error) {
	result, err := a.server.Call(ctx, a.tool, a.encoded(""), env.Secrets.Conceal)
	return Result{Text: text.Join("\n", a.remarkOnUnknown(), result.Text), Images: result.Images}, err
}

// remarkOnUnknown speaks for the server, since most drop such an argument without a word. It goes
// before the result, which unlike that of a built-in tool may be cut at its end.
func (a *mcpAction) remarkOnUnknown() string {
	if len(a.unknown) == 0 {
		return ""
	}
	return fmt.Sprintf("[Not in the tool's schema, so the server may have ignored: %s]", text.Brief(strings.Join(a.unknown, ", "), 300))
}

// UnavailableMCP is the fault of a call to a server that could not be started.
func UnavailableMCP(cause error) error {
	return fault.New(fault.Failed, "%v. Go on without its tools, and tell the user", cause)
}
