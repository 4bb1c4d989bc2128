package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"agentd/internal/scripted"
)

// A toolset does each kind of step as a contestant's prompt tells a model to. Where that
// leaves a choice, a peer gets the way that costs it least.
type toolset interface {
	list() scripted.Reply
	search(search) scripted.Reply
	read(read) scripted.Reply
	edit(edit) scripted.Reply
	create(create) scripted.Reply
	run(line string) scripted.Reply
}

type agentdTools struct{}

func (agentdTools) list() scripted.Reply           { return call("list_directory", object{"path": "."}) }
func (agentdTools) run(line string) scripted.Reply { return call("bash", object{"command": line}) }

func (agentdTools) search(s search) scripted.Reply {
	if s.glob == "" {
		return call("grep_files", object{"pattern": s.pattern})
	}
	return call("grep_files", object{"pattern": s.pattern, "path_pattern": s.glob})
}

func (agentdTools) read(r read) scripted.Reply {
	if r.whole() {
		return call("read_file", object{"path": r.path})
	}
	return call("read_file", object{"path": r.path, "offset": r.first, "limit": r.count()})
}

func (agentdTools) edit(e edit) scripted.Reply {
	return call("apply_patch", object{"patch": e.patch()})
}

func (agentdTools) create(c create) scripted.Reply {
	return call("write_file", object{"path": c.path, "content": c.text})
}

// codexTools are functions that the model calls from JavaScript. It prints a command's output
// alone, and not the object around it.
type codexTools struct{}

func (t codexTools) list() scripted.Reply           { return t.run("ls -A") }
func (t codexTools) edit(e edit) scripted.Reply     { return t.apply(e.patch()) }
func (t codexTools) create(c create) scripted.Reply { return t.apply(c.patch()) }

func (t codexTools) search(s search) scripted.Reply {
	if s.glob == "" {
		return t.run(fmt.Sprintf("rg -n '%s'", s.pattern))
	}
	return t.run(fmt.Sprintf("rg -n '%s' -g '%s'", s.pattern, s.glob))
}

func (t codexTools) read(r read) scripted.Reply {
	if r.whole() {
		return t.run("cat " + r.path)
	}
	return t.run(fmt.Sprintf("sed -n %d,%dp %s", r.first, r.last, r.path))
}

func (t codexTools) run(line string) scripted.Reply {
	arguments := "cmd:" + literal(line)
	if strings.HasPrefix(line, "go ") {
		arguments += ",yield_time_ms:30000" // or on a busy machine it would return before the output
	}
	return t.exec("text((await tools.exec_command({" + arguments + "})).output)")
}

func (t codexTools) apply(patch string) scripted.Reply {
	return t.exec("text(await tools.apply_patch(" + literal(patch) + "))")
}

func (codexTools) exec(source string) scripted.Reply {
	return scripted.Reply{Calls: []scripted.ToolCall{{Name: "exec", Arguments: source}}}
}

// opencodeTools want an absolute path to read.
type opencodeTools struct{ workspace string }

func (t opencodeTools) list() scripted.Reply         { return t.read(read{path: "."}) }
func (opencodeTools) run(line string) scripted.Reply { return call("bash", object{"command": line}) }

func (opencodeTools) search(s search) scripted.Reply {
	if s.glob == "" {
		return call("grep", object{"pattern": s.pattern})
	}
	return call("grep", object{"pattern": s.pattern, "include": s.glob})
}

func (t opencodeTools) read(r read) scripted.Reply {
	path := filepath.Join(t.workspace, r.path)
	if r.whole() {
		return call("read", object{"filePath": path})
	}
	return call("read", object{"filePath": path, "offset": r.first, "limit": r.count()})
}

func (opencodeTools) edit(e edit) scripted.Reply {
	return call("apply_patch", object{"patchText": e.patch()})
}

func (opencodeTools) create(c create) scripted.Reply {
	return call("apply_patch", object{"patchText": c.patch()})
}

func call(tool string, arguments object) scripted.Reply {
	return scripted.Reply{Calls: []scripted.ToolCall{{Name: tool, Arguments: literal(arguments)}}}
}

// literal returns JSON as a model writes it: with &, < and > as they are, which takes fewer tokens.
func literal(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}
