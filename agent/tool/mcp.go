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
			Description: text.Head(cmp.Or(t.Description, t.Name), 2000),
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
}

func (a *mcpAction) decode(arguments string) error {
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	var plain map[string]any
	if json.Unmarshal([]byte(arguments), &plain) != nil || plain == nil {
		return errors.New("the arguments must be a JSON object")
	}
	if validator := a.validator(); validator != nil {
		if err := validator.Validate(plain); err != nil {
			return errors.New(text.Brief(strings.TrimPrefix(err.Error(), "validating root: "), 1000))
		}
	}
	exact := json.NewDecoder(strings.NewReader(arguments))
	exact.UseNumber() // a large id must not be rounded
	return exact.Decode(&a.Arguments)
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

func (a *mcpAction) Run(ctx context.Context, _ Env) (Result, error) {
	result, err := a.server.Call(ctx, a.tool.Name, a.encoded(""))
	return Result{Text: result.Text, Images: result.Images}, err
}

// UnavailableMCP is the fault of a call to a server that could not be started.
func UnavailableMCP(cause error) error {
	return fault.New(fault.Failed, "%v. Go on without its tools, and tell the user", cause)
}
