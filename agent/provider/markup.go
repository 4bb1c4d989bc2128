package provider

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"agentd/internal/text"
)

// A writtenCall is a call that a model has spelled out among its words. Its arguments are JSON, or else a text for each.
type writtenCall struct {
	name      string
	arguments string
	texts     map[string]string
}

// markupPatterns are the pieces of which chat templates make a call. Each matches only at the start of a text.
type markupPatterns struct {
	begins    *regexp.Regexp // a mark, and enough after it to show that it is no mere word
	wrapper   *regexp.Regexp // a mark around calls, which says nothing of them
	function  *regexp.Regexp // a tag that has the name
	parameter *regexp.Regexp // a tag that has a key
	heading   *regexp.Regexp // a name and what separates it from JSON
	name      *regexp.Regexp
	pair      *regexp.Regexp // GLM's key and value

	// These match anywhere.
	functionEnd  *regexp.Regexp
	parameterEnd *regexp.Regexp
	wrapperEnd   *regexp.Regexp
}

var markup = sync.OnceValue(func() *markupPatterns {
	const (
		name   = `[\w.-]+`
		prefix = `(?:\w+:|[｜|]DSML[｜|])?` // of a tag, such as MiniMax's and DeepSeek's
		tags   = prefix + `(?:tool_calls?|function_calls?|tool_use|TOOLCALL)>`

		opening = `<` + tags + `|<[｜|]tool[▁_]calls?(?:_section)?(?:[▁_](?:begin|start))?[｜|]?>|<\|(?:python_tag|START_ACTION)\|>|\[TOOL_(?:CALLS|REQUEST)\]|` +
			`(?:<\|start\|>assistant)?<\|channel\|>(?:commentary|analysis) to=`
		closing = `</` + tags + `|<[｜|]tool[▁_]calls?(?:_section)?[▁_]end[｜|]>|<tool_call\|>|<\|(?:eom_id|END_ACTION|call)\|>|\[END_TOOL_REQUEST\]`

		function  = `<` + prefix + `(?:function=|(?:invoke|function)\s+name=)["']?(` + name + `)["']?\s*>`
		parameter = `<` + prefix + `parameter(=|\s+name=)["']?(` + name + `)["']?[^<>]*>`
		separator = `(?::\d+)?\s*(?:\[CALL_ID\]\w+)?(?:\[ARGS\]|<[｜|]tool▁sep[｜|]>|<\|tool_call_argument_begin\|>|(?:<\|constrain\|>)?(?:json)?<\|message\|>)?`

		// What follows an opening mark in a call. After one that is only named comes a space and a word, or its closing mark.
		callLike = `(?:\w|\s*(?:[{\[]|<[^/]|` + "```" + `|\n|$)|\s+` + name + `\s*[{(<\[])`
	)
	atStart := func(expression string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + expression + `)`) }
	return &markupPatterns{
		begins: atStart(`(?:` + opening + `)` + callLike + `|` + function + `(?:\S|\s*(?:[<{\n]|$))|<` + prefix + `(?:function=|invoke\s+name=)[^>\n]*(?:\n|$)|` +
			`<function=` + name + `\s*[{(\[,]|(?:` + name + `\s*)?<arg_key>[^<]*</arg_key>`),
		wrapper:      atStart(opening + `|` + closing),
		function:     atStart(function),
		parameter:    atStart(parameter),
		heading:      atStart(`(?:function<[｜|]tool▁sep[｜|]>|functions\.)?(` + name + `)` + separator + `\s*(?:\{|` + "```)"),
		name:         atStart(name),
		pair:         atStart(`(?s)<arg_key>\s*([^<]*?)\s*</arg_key>\s*<arg_value>(.*?)</arg_value>`),
		functionEnd:  regexp.MustCompile(`</` + prefix + `(?:function|invoke)>`),
		parameterEnd: regexp.MustCompile(`</` + prefix + `parameter>|\n\s*` + parameter),
		wrapperEnd:   regexp.MustCompile(opening + `|` + closing + `|</` + prefix + `(?:function|invoke)>`),
	}
})

// beginsCall looks only at the start of s, since it is asked at every bracket of a text.
func beginsCall(s string) bool {
	const enough = 256
	return markup().begins.MatchString(s[:min(len(s), enough)])
}

// A markupReader reads the calls that a text begins with.
type markupReader struct {
	rest  string
	calls []writtenCall
}

// readMarkup returns the calls that s begins with, and what follows them. It returns none if any is malformed.
func readMarkup(s string) (calls []writtenCall, rest string) {
	r := markupReader{rest: s}
	opened := true // the last thing read promises a call
	for len(r.calls) <= maxCalls {
		before := r.rest
		if beginsCall(strings.TrimSpace(r.rest)) {
			opened = true
		}
		if r.take(markup().wrapper) != nil {
			continue
		}
		if !opened {
			return r.calls, before
		}
		if !r.readCall() {
			return nil, s
		}
		// One pair of marks may hold several objects.
		opened = strings.HasPrefix(strings.TrimSpace(r.rest), "{")
	}
	return nil, s
}

// take skips white space, and then what a pattern matches. It returns the groups, or nil.
func (r *markupReader) take(pattern *regexp.Regexp) []string {
	r.rest = strings.TrimLeft(r.rest, " \t\r\n")
	groups := pattern.FindStringSubmatch(r.rest)
	if groups != nil {
		r.rest = r.rest[len(groups[0]):]
	}
	return groups
}

func (r *markupReader) readCall() bool {
	if tag := r.take(markup().function); tag != nil {
		return r.readFunction(tag[1])
	}
	if heading := markup().heading.FindStringSubmatch(r.rest); heading != nil {
		r.rest = r.rest[len(strings.TrimRight(heading[0], "{`")):]
		return r.addWithJSON(heading[1])
	}
	if name := r.take(markup().name); name != nil {
		return r.readPairs(name[0])
	}
	found := callsInJSON(r.takeJSON())
	r.calls = append(r.calls, found...)
	return len(found) > 0
}

// takeJSON returns the value that comes next. Only valid JSON has an end of its own; any other ends at the next mark.
func (r *markupReader) takeJSON() string {
	decoder := json.NewDecoder(strings.NewReader(r.rest))
	end := len(r.rest)
	if decoder.Decode(new(json.RawMessage)) == nil {
		end = int(decoder.InputOffset())
	} else if mark := markup().wrapperEnd.FindStringIndex(r.rest); mark != nil {
		end = mark[0]
	}
	value := r.rest[:end]
	r.rest = r.rest[end:]
	return unfence(value)
}

func (r *markupReader) addWithJSON(name string) bool {
	arguments := mendJSON(r.takeJSON())
	r.calls = append(r.calls, writtenCall{name: name, arguments: arguments})
	return isObject(arguments)
}

// readFunction reads on after <function=NAME> or <invoke name="NAME">.
func (r *markupReader) readFunction(name string) bool {
	if strings.HasPrefix(strings.TrimSpace(r.rest), "{") {
		return r.addWithJSON(name) && r.takeFunctionEnd()
	}
	call := writtenCall{name: name, texts: map[string]string{}}
	for {
		tag := r.take(markup().parameter)
		if tag == nil {
			r.calls = append(r.calls, call)
			return r.takeFunctionEnd()
		}
		// A value that runs into the next parameter has no clear end.
		end := markup().parameterEnd.FindStringIndex(r.rest)
		if end == nil || r.rest[end[0]] != '<' {
			return false
		}
		value := r.rest[:end[0]]
		r.rest = r.rest[end[1]:]
		// Some templates put a value on lines of its own.
		if inner, onOwnLines := strings.CutPrefix(value, "\n"); onOwnLines {
			value = strings.TrimSuffix(inner, "\n")
		}
		call.texts[tag[2]] = value
	}
}

func (r *markupReader) takeFunctionEnd() bool {
	r.rest = strings.TrimSpace(r.rest)
	end := markup().functionEnd.FindStringIndex(r.rest)
	if end == nil || end[0] > 0 {
		return false
	}
	r.rest = r.rest[end[1]:]
	return true
}

// readPairs reads on after a bare name: <arg_key>KEY</arg_key><arg_value>VALUE</arg_value>…</tool_call>.
func (r *markupReader) readPairs(name string) bool {
	call := writtenCall{name: name, texts: map[string]string{}}
	for {
		pair := r.take(markup().pair)
		if pair == nil {
			r.calls = append(r.calls, call)
			return strings.HasPrefix(r.rest, "</") && markup().wrapper.MatchString(r.rest)
		}
		call.texts[pair[1]] = pair[2]
	}
}

// callsInJSON reads {"name": …, "arguments": …}, or a list of those.
func callsInJSON(s string) []writtenCall {
	if !strings.HasPrefix(s, "[") {
		s = "[" + mendJSON(s) + "]"
	}
	var list []struct {
		Name       string
		ToolName   string `json:"tool_name"` // Cohere's word for it
		Arguments  json.RawMessage
		Parameters json.RawMessage // Llama's word for them
	}
	if err := json.Unmarshal([]byte(s), &list); err != nil {
		return nil
	}
	var calls []writtenCall
	for _, item := range list {
		// With both, this is no object, and so the call is not taken.
		arguments := mendJSON(string(item.Arguments) + string(item.Parameters))
		call := writtenCall{name: cmp.Or(item.Name, item.ToolName), arguments: arguments}
		if call.name == "" || !isObject(arguments) {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

// A marked is a text in which a model has begun a call in its own markup.
type marked struct {
	prose string        // before the call
	calls []writtenCall // none if any is malformed
	rest  string        // after the calls; "" if any is malformed
	clear bool          // the calls end the text, and are no part of a sentence

	announced bool // the prose ends in a colon
}

// findMarkup returns the first call in a text that is neither quoted nor a word of a sentence, or nil.
// The text begins at a place.
func findMarkup(words string, place quoting) *marked {
	read := 0
	examples := 0
	for at := 0; at < len(words); at++ {
		if words[at] != '<' && words[at] != '[' || !beginsCall(words[at:]) {
			continue
		}
		start := at
		if strings.HasPrefix(words[at:], "<arg_key>") {
			start = read + startOfLastName(words[read:at]) // the server has taken the mark before the name
		}
		place.read(words[read:start])
		read = start
		if place.inFence() {
			continue
		}
		calls, rest := readMarkup(words[start:])
		// To read each of very many examples could take long, and no answer has so many.
		if examples > maxCalls || !place.quoted() && !isInSentence(place, calls, rest) {
			found := &marked{prose: strings.TrimSpace(words[:start]), calls: calls, announced: place.afterColon()}
			if len(calls) > 0 {
				found.rest = rest
				found.clear = isBlank(rest) && !place.midSentence()
			}
			return found
		}
		examples++
		at = max(at, len(words)-len(rest)-1)
	}
	return nil
}

// startOfLastName returns where the name begins that s ends with, or the end of s if there is none.
func startOfLastName(s string) int {
	trimmed := strings.TrimSuffix(s, "\n")
	before := strings.TrimRightFunc(trimmed, func(r rune) bool { return r == '-' || text.IsWordPart(r) })
	if before == trimmed {
		return len(s)
	}
	return len(before)
}

// isInSentence reports whether words lead up to a call or go on from it in the same line, as they do to an example.
// rest is what follows the calls, or all of a malformed one.
func isInSentence(place quoting, calls []writtenCall, rest string) bool {
	if len(calls) == 0 {
		return place.midSentence() && !strings.HasSuffix(strings.TrimSpace(rest), ">")
	}
	line, _, _ := strings.Cut(rest, "\n")
	goesOn := strings.TrimSpace(line)
	return goesOn != "" && (place.midSentence() || strings.ContainsAny(goesOn[:1], "abcdefghijklmnopqrstuvwxyz,;)"))
}
