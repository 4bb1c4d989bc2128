package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Small models get the form of a call wrong more often than its meaning. What is here
// recovers a call only where there is one way to read it.

// mendJSON returns the object that s was meant to be, or s if that is not plain. It takes
// a code fence, single quotes, raw line breaks, bare keys, Python's constants, and commas
// or closing brackets that are too many or missing at the end. An unclosed string is not
// mended: it may have been cut off.
func mendJSON(s string) string {
	if isObject(s) {
		return s
	}
	var twice string
	if json.Unmarshal([]byte(s), &twice) == nil && isObject(twice) {
		return twice
	}
	in, constants := unfence(s), strings.NewReplacer("True", "true", "False", "false", "None", "null")
	var out, open []byte
	for i := 0; i < len(in); i++ {
		switch c := in[i]; {
		case len(open) == 0 && len(out) > 0:
			if !strings.ContainsRune("}] \t\r\n", rune(c)) {
				return s
			}
		case c == '"' || c == '\'':
			literal, size := mendString(in[i:])
			if size == 0 {
				return s
			}
			out, i = append(out, literal...), i+size-1
		case c == '{' || c == '[':
			out, open = append(out, c), append(open, c+2) // each closer is two after its opener
		case (c == '}' || c == ']') && len(open) > 0:
			out, open = append(bytes.TrimRight(out, ", \t\r\n"), c), open[:len(open)-1]
		case unicode.IsLetter(rune(c)) && (i == 0 || !unicode.IsDigit(rune(in[i-1]))):
			word := in[i : len(in)-len(strings.TrimLeftFunc(in[i:], func(r rune) bool { return r == '_' || unicode.IsLetter(r) }))]
			if word == "" {
				return s
			}
			if i += len(word) - 1; strings.HasPrefix(strings.TrimSpace(in[i+1:]), ":") {
				word = `"` + word + `"`
			}
			out = append(out, constants.Replace(word)...)
		default:
			out = append(out, c)
		}
	}
	// After a comma or a number, more may have been about to come.
	if out = bytes.TrimSpace(out); len(open) > 0 && !bytes.ContainsAny(out[len(out)-1:], `"]}`) {
		return s
	}
	slices.Reverse(open)
	if mended := string(out) + string(open); isObject(mended) {
		return mended
	}
	return s
}

// mendString returns the string at the start of s as JSON, and its size in s, or 0.
func mendString(s string) (literal []byte, size int) {
	literal = []byte{'"'}
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == s[0]:
			return append(literal, '"'), i + 1
		case c == '\\' && i+1 < len(s) && s[i+1] == '\'':
			literal, i = append(literal, '\''), i+1
		case c == '\\' && i+1 < len(s) && strings.IndexByte(`"\/bfnrtu`, s[i+1]) >= 0:
			literal, i = append(literal, c, s[i+1]), i+1
		case c == '\\' || c == '"':
			literal = append(literal, '\\', c)
		case c < ' ':
			literal = fmt.Appendf(literal, `\u%04x`, c)
		default:
			literal = append(literal, c)
		}
	}
	return nil, 0
}

// unfence returns what is in a code fence, if that is all of s.
func unfence(s string) string {
	s = strings.TrimSpace(s)
	if first, rest, _ := strings.Cut(s, "\n"); strings.HasPrefix(first, "```") && strings.HasSuffix(rest, "```") {
		return strings.TrimSpace(strings.TrimSuffix(rest, "```"))
	}
	return s
}

// callsInText returns the calls that a reply spells out, and its text without them. They
// must be marked as calls and end the reply, or be all of it. Anything else could be an
// example in an answer.
func callsInText(text string, tools []string) (string, []Call) {
	prose, marked := "", unfence(text)
	for _, mark := range []string{"<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<function="} {
		if i := strings.Index(text, mark); i >= 0 && strings.Count(text[:i], "`")%2 == 0 {
			prose, marked = strings.TrimSpace(text[:i]), text[i:]
			break
		}
	}
	marked = strings.NewReplacer("</tool_call>", "", "[TOOL_CALLS]", "", "<|python_tag|>", "").Replace(marked)
	var calls []Call
	for part := range strings.SplitSeq(marked, "<tool_call>") {
		if part = unfence(part); part == "" {
			continue
		}
		found := callsInJSON(part)
		if strings.HasPrefix(part, "<function=") {
			found = callInTags(part)
		}
		if len(found) == 0 || slices.ContainsFunc(found, func(c Call) bool { return !slices.Contains(tools, c.Name) || !isObject(c.Arguments) }) {
			return text, nil
		}
		calls = append(calls, found...)
	}
	if len(calls) == 0 || len(calls) > maxCalls {
		return text, nil
	}
	return prose, calls
}

func callsInJSON(s string) (calls []Call) {
	if !strings.HasPrefix(s, "[") {
		s = "[" + mendJSON(s) + "]"
	}
	var list []struct {
		Name                  string
		Arguments, Parameters json.RawMessage
	}
	if json.Unmarshal([]byte(s), &list) != nil {
		return nil
	}
	for _, item := range list {
		calls = append(calls, Call{Name: item.Name, Arguments: mendJSON(string(item.Arguments) + string(item.Parameters))})
	}
	return calls
}

// callInTags reads <function=NAME><parameter=KEY>VALUE</parameter>…</function>.
func callInTags(s string) []Call {
	name, body, _ := strings.Cut(strings.TrimPrefix(s, "<function="), ">")
	body, closed := strings.CutSuffix(body, "</function>")
	if !closed {
		return nil
	}
	if body = strings.TrimSpace(body); strings.HasPrefix(body, "{") {
		return []Call{{Name: name, Arguments: mendJSON(body)}}
	}
	arguments := object{}
	for body != "" {
		rest, isParameter := strings.CutPrefix(body, "<parameter=")
		key, rest, _ := strings.Cut(rest, ">")
		value, rest, closed := strings.Cut(rest, "</parameter>")
		if !isParameter || !closed {
			return nil
		}
		arguments[key], body = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n"), strings.TrimSpace(rest)
	}
	return []Call{{Name: name, Arguments: string(encode(arguments))}}
}
