package tool

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentd/internal/script"
)

// Models bring the names of arguments from the tools that they were trained with. This file reads
// those as agentd's. A name is compared in lower case and without its underscores and dashes.

// otherNames lists the names that mean the same as a parameter.
var otherNames = map[string]string{
	"path":         "filepath file filename targetfile absolutepath relativepath notebookpath directory dir dirpath directorypath targetdirectory folder",
	"offset":       "startline start line fromline linestart firstline startindex",
	"limit":        "lines numlines nlines maxlines linecount count",
	"content":      "contents text filetext filecontent data code",
	"old":          "oldstring oldstr oldtext oldcontent search find",
	"new":          "newstring newstr newtext newcontent replace replacement",
	"replace_all":  "all allowmultiple",
	"edits":        "replacements changes",
	"patch":        "input diff patchtext content",
	"pattern":      "query regex regexp search searchpattern",
	"path_pattern": "glob include includepattern filepattern fileglob",
	"context":      "c a b contextlines aftercontext beforecontext",
	"ignore_case":  "i caseinsensitive",
	"files_only":   "l fileswithmatches",
	"language":     "lang",
	"command":      "cmd script",
	"workdir":      "cwd dir directory dirpath workingdirectory workingdir",
	"timeout":      "timeoutseconds",
	"background":   "runinbackground isbackground",
	"id":           "processid taskid",
	"url":          "uri link",
	"task":         "prompt",
	"name":         "skill skillname",
}

// idleNames are of arguments that change nothing: the model's remarks, and wishes for what is done anyway.
const idleNames = "description explanation reason justification instruction thought n linenumbers"

// A conversion reads an argument that says in another way what a parameter does.
type conversion struct {
	names string
	apply func(value json.RawMessage, taken arguments) (understood bool)
}

// conversions are by the parameter that they need.
var conversions = map[string][]conversion{
	"limit":       {{"endline end toline lineend lastline", endLine}, {"viewrange linerange range lines", lineRange}},
	"timeout":     {{"timeoutms", milliseconds}},
	"ignore_case": {{"casesensitive", caseSensitive}},
	"files_only":  {{"outputmode", outputMode}},
}

func plainName(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
}

func isAmong(names, name string) bool { return slices.Contains(strings.Fields(names), plainName(name)) }

// translate returns the arguments under the names of some parameters, and the names of those that fit none.
func translate(given arguments, wanted []parameter) (taken arguments, unknown []string) {
	taken = arguments{}
	rest := arguments{}
	for name, value := range given {
		switch {
		case string(value) == "null":
		case slices.ContainsFunc(wanted, func(p parameter) bool { return p.name == name }):
			taken[name] = value
		default:
			rest[name] = value
		}
	}
	// A conversion may depend on a renamed argument, as end_line does on start_line.
	for _, take := range []func(string, json.RawMessage, parameter) bool{taken.rename, taken.convert} {
		for _, name := range slices.Sorted(maps.Keys(rest)) {
			if slices.ContainsFunc(wanted, func(p parameter) bool { return take(name, rest[name], p) }) {
				delete(rest, name)
			}
		}
	}
	if command, ok := commandLine(taken["command"]); ok {
		taken["command"] = command
	}
	for name, value := range rest {
		if !isAmong(idleNames, name) && !isUnset(value) {
			unknown = append(unknown, name)
		}
	}
	return taken, unknown
}

func isUnset(value json.RawMessage) bool {
	return slices.Contains([]string{`""`, "false", "[]", "{}"}, string(value))
}

// rename takes an argument for a parameter if it has another of its names, and does not contradict it.
func (taken arguments) rename(name string, value json.RawMessage, p parameter) bool {
	if plainName(name) != plainName(p.name) && !isAmong(otherNames[p.name], name) {
		return false
	}
	if _, isNumber := numberIn(value); p.jsonType() == "integer" && !isNumber {
		return false
	}
	earlier, isTaken := taken[p.name]
	switch {
	case !isTaken || isUnset(earlier):
		taken[p.name] = value
	case p.name == "context": // of the lines before and after, the more
		before, _ := numberIn(earlier)
		after, _ := numberIn(value)
		taken.setNumber(p.name, max(before, after))
	default:
		return bytes.Equal(earlier, value)
	}
	return true
}

func (taken arguments) convert(name string, value json.RawMessage, p parameter) bool {
	if _, isTaken := taken[p.name]; isTaken {
		return false
	}
	return slices.ContainsFunc(conversions[p.name], func(c conversion) bool { return isAmong(c.names, name) && c.apply(value, taken) })
}

func numberIn(value json.RawMessage) (float64, bool) {
	number, err := strconv.ParseFloat(strings.Trim(string(value), `" `), 64)
	return number, err == nil
}

func (taken arguments) setNumber(name string, number float64) {
	taken[name] = strconv.AppendFloat(nil, number, 'f', -1, 64)
}

// endLine reads the last line to read, which is -1 for the file's.
func endLine(value json.RawMessage, taken arguments) bool {
	first, _ := numberIn(taken["offset"])
	first = max(first, 1)
	last, isNumber := numberIn(value)
	if isNumber && last >= first {
		taken.setNumber("limit", last-first+1)
		return true
	}
	return isNumber && last <= 0
}

// lineRange reads [10, 20] or "10-20".
func lineRange(value json.RawMessage, taken arguments) bool {
	ends := strings.Trim(string(value), `"[] `)
	at := strings.IndexAny(ends, ",-:")
	if at < 0 {
		return false
	}
	first, isNumber := numberIn(json.RawMessage(ends[:at]))
	if !isNumber {
		return false
	}
	taken.setNumber("offset", first)
	return endLine(json.RawMessage(ends[at+1:]), taken)
}

func milliseconds(value json.RawMessage, taken arguments) bool {
	number, isNumber := numberIn(value)
	if isNumber {
		taken.setNumber("timeout", number/1000)
	}
	return isNumber
}

func caseSensitive(value json.RawMessage, taken arguments) bool {
	sensitive, err := strconv.ParseBool(strings.Trim(string(value), `"`))
	if err == nil {
		taken["ignore_case"] = strconv.AppendBool(nil, !sensitive)
	}
	return err == nil
}

func outputMode(value json.RawMessage, taken arguments) bool {
	if string(value) == `"files_with_matches"` {
		taken["files_only"] = json.RawMessage("true")
		return true
	}
	return string(value) == `"content"`
}

// commandLine reads a command that comes as its words, such as ["bash", "-lc", "make"].
func commandLine(value json.RawMessage) (json.RawMessage, bool) {
	var words []string
	if json.Unmarshal(value, &words) != nil || len(words) == 0 {
		return nil, false
	}
	var command script.Command
	for _, word := range words {
		command.Words = append(command.Words, script.Word{Text: word})
	}
	line := command.String()
	if len(words) == 1 || len(words) == 3 && isAmong("bash sh", words[0]) && isAmong("c lc", words[1]) {
		line = words[len(words)-1]
	}
	encoded, _ := json.Marshal(line)
	return encoded, true
}
