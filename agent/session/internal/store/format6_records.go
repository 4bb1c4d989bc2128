package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"agentd/internal/text"
	"agentd/workspace/paths"
)

// This file knows records only as JSON, so that it does the same whatever becomes of their Go types.

// upgrade returns the log of a session in a folder as format 6 has it:
//
//   - A reply is a message of typed parts, and has its run's spending so far.
//   - Each call is announced by a record of its own, and a result says in fields how it went.
//   - What the user attached is part of their message, and not of the system prompt.
//   - A run's figures are its own, without those of the run that it took over.
//   - Paths are relative to the folder.
//
// Ids are spread out, to make room for new records and keep the order across sessions. A
// record that is damaged stays as it is.
func upgrade(folder string, old []Record) []Record {
	u := upgrader{folder: folder}
	for _, stored := range old {
		stored.ID *= 4
		u.take(parse(stored))
	}
	if len(u.log) > 0 {
		last := u.log[len(u.log)-1]
		u.announce(last.ID+1, last.Time)
	}
	log := make([]Record, len(u.log))
	for i, r := range u.log {
		log[i] = r.encoded()
	}
	return log
}

type object map[string]any

func (o object) text(name string) string {
	value, _ := o[name].(string)
	return value
}

func (o object) number(name string) float64 {
	value, _ := o[name].(json.Number)
	number, _ := value.Float64()
	return number
}

func (o object) child(name string) object {
	value, _ := o[name].(map[string]any)
	return value
}

func (o object) children(name string) []object {
	list, _ := o[name].([]any)
	var all []object
	for _, item := range list {
		if child, ok := item.(map[string]any); ok {
			all = append(all, child)
		}
	}
	return all
}

// A parsed record has no fields if it is damaged.
type parsed struct {
	Record
	fields object
}

func parse(stored Record) *parsed {
	r := &parsed{Record: stored}
	decoder := json.NewDecoder(bytes.NewReader(stored.Data))
	decoder.UseNumber() // the guard's digests have 64 bits
	if !json.Valid(stored.Data) || decoder.Decode(&r.fields) != nil {
		r.fields = nil
	}
	return r
}

func (r *parsed) encoded() Record {
	if r.fields != nil {
		r.Data, _ = json.Marshal(r.fields)
	}
	return r.Record
}

type upgrader struct {
	folder string
	log    []*parsed

	system *parsed  // until the first prompt
	open   []object // the calls that have no result
	call   object   // the announcement of the first of them, once it is in the log

	// Of the present run:
	takenOver float64
	cost      float64
	usage     map[string]float64
}

func (u *upgrader) take(r *parsed) {
	if r.fields != nil {
		u.rewrite(r)
	}
	u.log = append(u.log, r)
}

func (u *upgrader) rewrite(r *parsed) {
	switch r.Kind {
	case "start":
		u.takenOver = r.fields.child("auto").number("spent")
		u.cost = 0
		u.usage = map[string]float64{}
	case "system":
		u.system = r
	case "prompt":
		u.takeSelectionFromSystem(r.fields)
		r.attachContext()
	case "steer":
		r.upgradeSteering()
	case "note":
		u.relateSeen(r.fields)
		u.relate(r.fields, "folder")
	case "reply":
		u.upgradeReply(r)
	case "spent":
		u.cost = max(u.cost, r.fields.number("cost")-u.takenOver)
		u.noteSpent(r)
	case "question", "explanation":
		u.announce(r.ID-1, r.Time)
	case "tool_result":
		u.announce(r.ID-1, r.Time)
		u.upgradeResult(r.fields)
	case "check":
		call := object{"id": r.fields["id"], "tool": r.fields["tool"], "subject": r.fields["subject"]}
		u.log = append(u.log, &parsed{Record{ID: r.ID - 1, Time: r.Time, Kind: "tool_call"}, call})
		addExitCode(r.fields)
	case "rollback":
		u.open = nil
		u.call = nil
	case "change":
		for _, delta := range r.fields.children("deltas") {
			u.relateDelta(delta)
		}
	case "intent":
		u.relateDelta(r.fields)
	case "report":
		addReportLines(r.fields)
	case "result":
		u.upgradeEnd(r.fields)
	}
}

// takeSelectionFromSystem moves what came with the first prompt from the end of the system prompt to that prompt.
func (u *upgrader) takeSelectionFromSystem(prompt object) {
	system := u.system
	u.system = nil
	if system == nil || prompt.text("about") == "" {
		return
	}
	first, _, _ := strings.Cut(prompt.text("about"), ", ")
	heading := regexp.MustCompile(`\nThe user(?: has selected| is at|'s cursor is at) ` + regexp.QuoteMeta(first))
	words := system.fields.text("text")
	if at := heading.FindStringIndex(words); at != nil {
		system.fields["text"] = words[:at[0]]
		prompt["context"] = "\n" + words[at[0]:]
	}
}

func (r *parsed) attachContext() {
	if context := r.fields.text("context"); context != "" {
		r.fields["attached"] = []object{{"text": object{"text": context}}}
	}
	delete(r.fields, "context")
}

// upgradeSteering also tells the daemon's own notes from the user's words.
func (r *parsed) upgradeSteering() {
	if words, ok := strings.CutPrefix(r.fields.text("text"), "[agentd] "); ok && strings.HasPrefix(words, "The editor closed without saving ") {
		r.Kind = "notice"
		r.fields = object{"text": words}
	}
	r.attachContext()
}

func (u *upgrader) spending() object {
	spending := object{"cost": nil, "usage": maps.Clone(u.usage)}
	if u.cost > 0 {
		spending["cost"] = u.cost
	}
	return spending
}

func (u *upgrader) noteSpent(r *parsed) {
	r.Kind = "usage"
	r.fields = u.spending()
}

func (u *upgrader) upgradeReply(r *parsed) {
	old := r.fields
	// An autonomous run wrote what it had spent just before the reply.
	if n := len(u.log); n == 0 || u.log[n-1].Kind != "usage" {
		u.cost += old.number("cost")
	}
	if u.usage == nil {
		u.usage = map[string]float64{}
	}
	for _, name := range []string{"prompt_tokens", "completion_tokens", "cached_tokens", "reasoning_tokens"} {
		u.usage[name] += old.child("usage").number(name)
	}
	u.open = old.children("calls")
	u.call = nil
	r.fields = object{
		"message":             object{"role": "assistant", "origin": old.text("origin"), "parts": partsOf(old)},
		"usage":               old["usage"],
		"first_token_seconds": old.number("first_token_seconds"),
		"spending":            u.spending(),
	}
}

// partsOf returns the parts of a reply in the order in which the model made them.
func partsOf(reply object) []object {
	origin := reply.text("origin")
	isChat := strings.HasPrefix(origin, "chat ")
	said := object{"text": reply.text("text")}
	reasoning := object{"text": reply.text("reasoning")}
	if variant := reply.text("variant"); isChat {
		reasoning["field"] = variant
	} else {
		said["phase"] = variant
	}

	parts := []object{}
	if reasoning.text("text") != "" {
		parts = append(parts, object{"reasoning": reasoning})
	}
	calls := reply.children("calls")
	for i := range len(calls) + 1 {
		for _, thought := range reply.children("thoughts") {
			if min(int(thought.number("after")), len(calls)) == i {
				bound := !isChat || strings.Contains(origin, "claude")
				parts = append(parts, object{"reasoning": object{"signed": thought["data"], "bound": bound}})
			}
		}
		if i == 0 && said.text("text") != "" {
			parts = append(parts, object{"text": said})
		}
		if i < len(calls) {
			parts = append(parts, object{"call": calls[i]})
		}
	}
	return parts
}

// announce adds a record for the first open call, unless it has one.
func (u *upgrader) announce(id, time int64) {
	if len(u.open) == 0 || u.call != nil {
		return
	}
	call := u.open[0]
	var arguments object
	_ = json.Unmarshal([]byte(call.text("arguments")), &arguments)
	subject := ""
	for _, name := range []string{"command", "pattern", "path", "goal", "title", "task"} {
		subject = cmp.Or(subject, arguments.text(name))
	}
	u.call = object{"id": call["id"], "tool": call["name"], "subject": text.Brief(subject, 200)}
	if strings.HasSuffix(call.text("name"), "_file") && !strings.HasPrefix(call.text("name"), "mcp_") {
		u.call["path"] = arguments.text("path")
	}
	u.log = append(u.log, &parsed{Record{ID: id, Time: time, Kind: "tool_call"}, u.call})
}

func (u *upgrader) upgradeResult(result object) {
	if result.text("tool") == "update_task" {
		result["subject"] = strings.Replace(result.text("subject"), " in_progress", " in progress", 1)
	}
	if u.call != nil {
		result["subject"] = cmp.Or(result.text("subject"), u.call.text("subject"))
		u.call["subject"] = result["subject"]
		u.open = u.open[1:]
		u.call = nil
	}
	if result.text("tool") == "bash" && result.text("started") == "" || result.text("error") == "check_failed" {
		addExitCode(result)
	}
	if strings.HasPrefix(result.text("text"), `{"skipped":true,`) && result["observed"] == nil {
		result["skipped"] = true
	}
	// The first formats say only in the text that the guard has warned.
	if result["observed"] == nil && strings.Contains(result.text("text"), "\nprogress_guard_warning: ") {
		result["warning"] = "repeat"
	}
	if n := len(u.log); !slices.ContainsFunc(u.log[max(n-2, 0):], func(r *parsed) bool { return r.Kind == "usage" }) {
		u.cost += result.number("cost") // of a helper
	}
	delete(result, "cost")
	u.relateSeen(result)
}

// addExitCode goes by the last line of that form, since what the command printed comes before agentd's own.
func addExitCode(result object) {
	if failure := result.text("error"); failure != "" && failure != "check_failed" {
		return
	}
	for _, line := range slices.Backward(strings.Split(result.text("text"), "\n")) {
		if number, ok := strings.CutPrefix(line, "exit status "); ok {
			if code, err := strconv.Atoi(number); err == nil {
				result["exit_code"] = code
				return
			}
		}
	}
}

func (u *upgrader) upgradeEnd(result object) {
	if result["cost"] != nil {
		result["cost"] = max(result.number("cost")-u.takenOver, 0)
	}
	if result["usage"] == nil {
		result["usage"] = maps.Clone(u.usage)
	}
	if result.text("stop") == "cancelled" && result.text("detail") == "the editor was closed" {
		result["abandoned"] = true
	}
}

// addReportLines takes a report's text apart, whose lines have a label in the first ten columns.
func addReportLines(report object) {
	statuses := map[string]string{"[x] ": "done", "[-] ": "skipped", "[>] ": "in_progress", "[ ] ": "pending"}
	headline, rest, _ := strings.Cut(report.text("text"), "\n")
	var lines []object
	for row := range strings.SplitSeq(rest, "\n") {
		margin := min(len(row), 10)
		words := strings.TrimLeft(row[margin:], " ")
		line := object{"label": strings.TrimSpace(row[:margin]), "depth": (len(row) - margin - len(words)) / 2, "text": words}
		if status, ok := statuses[words[:min(len(words), 4)]]; ok {
			line["status"] = status
			line["text"] = words[4:]
		}
		lines = append(lines, line)
	}
	stop, detail, _ := strings.Cut(headline, " on turn ")
	report["headline"] = text.Spaced(stop) + " on turn " + detail
	report["lines"] = lines
}

// relate makes a path relative to the folder. One that JSON could not hold as it is stands in Go's quotes.
func (u *upgrader) relate(o object, field string) {
	path := o.text(field)
	if path == "" {
		return
	}
	if path[0] == '"' {
		path, _ = strconv.Unquote(path)
	}
	name := paths.Name(u.folder, path)
	if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		name = strconv.Quote(name)
	}
	o[field] = name
}

func (u *upgrader) relateDelta(delta object) {
	u.relate(delta, "path")
	u.relate(delta, "in_git")
	// Files that git ignores were not watched at first.
	if delta.text("uncovered") == "git ignores it" {
		delta["uncovered"] = "some of a command's writes could not be watched"
	}
}

func (u *upgrader) relateSeen(o object) {
	if o["seen"] == nil {
		return
	}
	seen := object{}
	for path, mark := range o.child("seen") {
		seen[paths.Name(u.folder, path)] = mark
	}
	o["seen"] = seen
}
