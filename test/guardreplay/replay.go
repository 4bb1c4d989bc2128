package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"agentd/agent/config"
	"agentd/agent/guard"
	"agentd/agent/guard/classify"
	"agentd/internal/script"
)

// replay takes a run through the guard as the agent would. The recorded model never
// heard the guard, so a call that is blocked has no effect here, and the run goes on.
func replay(r run) outcome {
	settings, _, _ := config.Load(config.Sources{})
	g, files, result := guard.New(settings.Guard.Limits()), world{}, outcome{Run: r.Run}
	for i, s := range r.Steps {
		o, change := s.observation(i + 1)
		verdict := g.Check(o)
		if o.Blocked = verdict.Level >= guard.Block; o.Blocked {
			g.Observe(o)
		} else {
			if change != nil {
				o.Change = change(files)
			}
			o.Class = classify.Outcome(o.Class, o.Change != 0, true)
			verdict = g.Observe(o)
		}
		if verdict.IsLoop() && result.LoopWarning == nil {
			result.LoopWarning = new(i + 1)
		}
		if verdict.Level == guard.Stuck {
			result.Stuck = new(i + 1)
			break
		}
	}
	return result
}

// A world stands in for the files, which a record does not have: it holds what was
// last written to each path.
type world map[string]string

func (w world) write(path, content string) guard.Digest {
	change := guard.ChangeDigest(path, w[path], content)
	w[path] = content
	return change
}

func (s step) arg(name string) string {
	if value := s.Args[name]; value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// observation returns what the agent would know of the step, and how it may change the files.
func (s step) observation(number int) (o guard.Observation, change func(world) guard.Digest) {
	call, _ := json.Marshal(s.Args)
	o = guard.Observation{
		Step: number, Tool: s.Tool, Class: guard.Other, Call: guard.DigestOf(string(call)), Result: guard.DigestOf(s.Hash),
		Gist: guard.GistDigest(string(call)), Failed: !s.OK, Error: !s.OK && s.Bytes >= classify.LeastError,
	}
	path := s.arg("path")
	switch s.Tool {
	case "read_file", "list_directory", "stat_file", "grep_files":
		o.Class, o.Target = guard.Exploration, guard.DigestOf(path, s.arg("offset"), s.arg("pattern"))
	case "write_file", "delete_file":
		change = func(w world) guard.Digest { return w.write(path, s.Tool+s.arg("content")) }
	case "edit_file":
		change = func(w world) guard.Digest {
			if s.arg("old") == "" {
				return w.write(path, s.arg("new"))
			}
			w[path] += s.arg("new") // so that to write the file again is a change
			return guard.ChangeDigest(path, s.arg("old"), s.arg("new"))
		}
	case "bash":
		command := script.Parse(s.arg("command"), "", "")
		o.Class, o.Call, o.Waited = classify.Command(command), guard.DigestOf(command.Canonical()), classify.Wait(command.Sleeps())
		if target := command.Target(); target != "" && o.Class == guard.Exploration {
			o.Target = guard.DigestOf(target)
		}
		o.Effect = classify.HasEffect(command) && s.OK
		o.Error = o.Error && o.Class != guard.Exploration
		// A command that writes is taken to, unless it was also the last that did. One that
		// was cut short in the record is most likely a long here-document.
		if command.Writes() || command.Err != nil && strings.ContainsAny(command.Source, "\n>") {
			return o, func(w world) guard.Digest { return w.write("", w[""]+distinct(w, command.Source)) }
		}
	}
	if !s.OK {
		change = nil
	}
	return o, change
}

// distinct returns a mark for a writing command, or "" if it is the same as the last.
func distinct(w world, command string) string {
	const last = "\x00"
	if w[last] == command {
		return ""
	}
	w[last] = command
	return "."
}
