package guard

import (
	"slices"
	"strings"

	"agentd/internal/text"
)

// WithoutNoise returns a result without what differs between two runs of the same thing: times,
// addresses, temporary names, seeds and process ids. A word that is also in the call's arguments
// stays, since it tells this call from another.
func WithoutNoise(result, arguments string) string {
	return withoutMadeUp(withoutTimes(result), arguments)
}

func withoutMadeUp(result, arguments string) string {
	return withoutWords(result, func(before, word, _ string) bool {
		noisy := isAddress(before, word) || isTemporary(before, word) || isSeedOrProcess(before, word) || isFreePort(before, word)
		return noisy && !strings.Contains(arguments, word)
	})
}

var (
	comparison = text.Pattern(`(?i)\b(got|want|wanted|expected|received|actual|assert\w*|limit|exceeds)\b| [!=]= `)
	uuid       = text.Pattern(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

	// Python prints the code of a frame, so its line's number says only that an edit has moved it.
	pythonFrame = text.Pattern(`(\.py", line |\.py:)\d+(, in |: )`)
	testMarks   = text.Pattern(`[.FEsxX]+ +\[ *\d+%\]`)
)

// FailureDigests returns the Result and the Shape of a command's failure. Neither depends on the
// order of the lines, since tests that run side by side print in any.
func FailureDigests(failure, arguments string) (result, shape Digest) {
	for line := range strings.Lines(failure) {
		line = withoutChance(line, arguments)
		calm := WithoutNoise(line, arguments)
		shape += DigestOf(withoutWords(calm, mayBeRandom))
		// A time can be the very value that is wrong, but not where it follows a test's name in brackets.
		if calm != line && !strings.HasSuffix(strings.TrimSpace(line), ")") && comparison().MatchString(line) {
			calm = withoutMadeUp(line, arguments)
		}
		result += DigestOf(calm)
	}
	return result, shape
}

// withoutChance leaves out of a failure's line what is noise only there. Each pattern is tried only where it could match, for speed.
func withoutChance(line, arguments string) string {
	if strings.Count(line, "-") >= 4 {
		line = uuid().ReplaceAllStringFunc(line, func(id string) string {
			if strings.Contains(arguments, id) {
				return id
			}
			return ""
		})
	}
	if strings.Contains(line, ", in ") || strings.Contains(line, ": in ") || strings.HasSuffix(line, "Error\n") {
		line = pythonFrame().ReplaceAllString(line, "$1$2")
	}
	if strings.Contains(line, "%]") {
		line = testMarks().ReplaceAllString(line, "")
	}
	return line
}

// withoutWords leaves out some of a text's runs of letters, digits and underscores.
func withoutWords(s string, drops func(before, word, after string) bool) string {
	const shortest = 2
	var kept strings.Builder
	copied := 0
	for start := 0; start < len(s); start++ {
		end := start
		for end < len(s) && (isLetter(s[end]) || isDigit(s[end]) || s[end] == '_') {
			end++
		}
		if end-start >= shortest || end > start && isDigit(s[start]) {
			if drops(s[:start], s[start:end], s[end:]) {
				kept.WriteString(s[copied:start])
				copied = end
			}
		}
		start = end
	}
	if copied == 0 {
		return s
	}
	return kept.String() + s[copied:]
}

// isAddress recognises 0x7f3a9c0d2e50 and Java's Object@1b6d3586, but no checksum of 32 or 64 bits.
func isAddress(before, word string) bool {
	if digits, isHex := strings.CutPrefix(word, "0x"); isHex {
		length := len(strings.TrimLeft(digits, "0"))
		return 8 < length && length <= 12
	}
	return strings.HasSuffix(before, "@") && 6 <= len(word) && len(word) <= 8 && isHex(word)
}

// isTemporary recognises the part of a temporary file's name that is made up for each run.
func isTemporary(before, word string) bool {
	const madeUp = 6 // characters, at the least
	if len(word) >= len("tmp")+madeUp && strings.HasPrefix(word, "tmp") {
		return true
	}
	if !endsInAny(before, "/", `\`, ".", "-") {
		return false
	}
	folder := before[:strings.LastIndexAny(before, `/\ `+"\n")+1]
	return endsInAny(before, "tmp.", "/pytest-") || endsInAny(folder, "/tmp/", "/T/", `\Temp\`)
}

// isSeedOrProcess recognises a number by the label before it, and a process id by the marks of a sanitizer or a log.
func isSeedOrProcess(before, word string) bool {
	if !isDigit(word[0]) {
		return false
	}
	label := strings.TrimRight(before, ` :=#("'`)
	if len(label) == len(before) {
		return false
	}
	label = label[strings.LastIndexFunc(label, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) })+1:]
	if len(label) > len("pythonhashseed") {
		return false
	}
	label = strings.ToLower(label)
	isLabelled := strings.HasSuffix(label, "seed") || slices.Contains([]string{"pid", "ppid", "tid", "process", "thread", "goroutine", "node", "shuffle"}, label)
	return isLabelled || label == "" && strings.HasSuffix(before, "==") && len(word) > 3
}

// isFreePort recognises a port that the system has chosen.
func isFreePort(before, word string) bool {
	return len(word) == 5 && "32768" <= word && word <= "65535" && endsInAny(before, "localhost:", "127.0.0.1:", "]:", "port ")
}

// mayBeRandom reports whether a word could be a port, an id or the like, though nothing says so.
// A number that counts something, as in "1500 of 9000" or "7500 rows", is none.
func mayBeRandom(_, word, after string) bool {
	const shortest = 4
	if len(word) < shortest || !strings.ContainsAny(word, "0123456789") && !isHex(word) {
		return false
	}
	next, _, _ := strings.Cut(strings.TrimLeft(after, " "), " ")
	next = strings.TrimRight(next, ".,:\r\n")
	counts := strings.HasPrefix(after, "/") || next == "of" || next == "left" || next == "remaining" || len(next) > len("was") && strings.HasSuffix(next, "s")
	return !counts || strings.Trim(word, "0123456789") != ""
}

func endsInAny(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

func isHex(word string) bool { return strings.Trim(word, "0123456789abcdef") == "" }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 }
