package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"agentd/agent/config"
	"agentd/agent/guard"
	"agentd/agent/guard/classify"
	"agentd/internal/script"
)

// replay takes a run through the guard as the agent would. The recorded model never
// heard the guard, so a call that is blocked has no effect here, and the run goes on.
func replay(r run) outcome {
	settings, _, _ := config.Load(config.Sources{})
	g := guard.New(settings.Guard.Limits())
	files := world{}
	seen := guard.Seen{}
	result := outcome{Run: r.Run}
	for i, s := range r.Steps {
		o, change := s.observation(i + 1)
		o.Text = s.text(o, seen)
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

// text stands in for the lines of a result, which a record does not have, with its hash.
func (s step) text(o guard.Observation, seen guard.Seen) guard.Text {
	switch {
	case s.Bytes == 0:
		return guard.NoText
	case o.Class == guard.Validation:
		return seen.Add(0, s.Hash)
	}
	return seen.Add(cmp.Or(o.Command, o.Call), s.Hash)
}

// A change makes one in the world, and returns its digest.
type change func(world) guard.Digest

// observation returns what the agent would know of the step, and how it may change the files.
func (s step) observation(number int) (guard.Observation, change) {
	encoded, _ := json.Marshal(s.Args)
	arguments := string(encoded)
	nature, change := s.asFileTool()
	var waited time.Duration
	if s.Tool == "bash" {
		command := script.Parse(s.arg("command"), "", "")
		arguments = command.Canonical()
		nature = classify.Command(command)
		waited = classify.Wait(command.Sleeps())
		if writes(command) {
			nature.Edit = true
			change = func(w world) guard.Digest { return w.write("", w[""]+distinct(w, command.Source)) }
		}
	}
	o := nature.Intent(number, s.Tool, arguments)
	o.Result = guard.DigestOf(s.Hash)
	o.Shape = o.Result
	o.Waited = waited
	o.Failed = !s.OK
	o.Effect = nature.Effect && s.OK
	o.Error = !s.OK && s.Bytes >= classify.LeastError && (s.Tool != "bash" || o.Class != guard.Exploration)
	o.Gist = nature.Gist(arguments)
	return o, change
}

func (s step) asFileTool() (classify.Nature, change) {
	path := s.arg("path")
	var edit change
	switch s.Tool {
	case "read_file", "list_directory", "stat_file", "grep_files":
		return classify.Nature{Class: guard.Exploration, Target: path + "\x00" + s.arg("offset") + "\x00" + s.arg("pattern")}, nil
	case "write_file", "delete_file":
		edit = func(w world) guard.Digest { return w.write(path, s.Tool+s.arg("content")) }
	case "edit_file":
		edit = func(w world) guard.Digest {
			if s.arg("old") == "" {
				return w.write(path, s.arg("new"))
			}
			w[path] += s.arg("new") // so that to write the file again is a change
			return guard.ChangeDigest(path, s.arg("old"), s.arg("new"))
		}
	default:
		return classify.Nature{}, nil
	}
	if !s.OK {
		edit = nil
	}
	return classify.Nature{Edit: true}, edit
}

// writes reports whether a command is meant to write. Of one that the record has cut short, the
// start says so: `cat > f <<EOF` does, and `python -c "` does not, unless its program opens a file.
func writes(command *script.Script) bool {
	if strings.Contains(command.Source, "open(") && (command.Err != nil || strings.Contains(command.Source, ".write")) {
		return true
	}
	if command.Err == nil {
		return command.Writes()
	}
	opening, _, _ := strings.Cut(command.Source, "\n")
	opening = hereDocument.ReplaceAllString(opening, "")
	if unclosed := strings.IndexAny(opening, `"'`); unclosed >= 0 && script.Parse(opening, "", "").Err != nil {
		opening = opening[:unclosed]
	}
	return script.Parse(opening, "", "").Writes()
}

var hereDocument = regexp.MustCompile(`<<-?\s*\S+`)

// distinct returns a mark for a writing command, or "" if it is the same as the last.
func distinct(w world, command string) string {
	const last = "\x00"
	if w[last] == command {
		return ""
	}
	w[last] = command
	return "."
}
