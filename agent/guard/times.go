package guard

import "strings"

// withoutTimes returns a text without its clock times and durations.
func withoutTimes(s string) string {
	var kept strings.Builder
	copied := 0
	for i := 0; i < len(s); i++ {
		if !isDigit(s[i]) {
			continue
		}
		end := numberEnd(s, i)
		unit := timeUnit(s[end:])
		if unit > 0 || isClock(s[i:end]) || namesTime(s[:i]) {
			before := s[copied:i]
			end += unit
			if strings.HasSuffix(before, " (") && strings.HasPrefix(s[end:], ")") {
				// A test's time is often left out, with its brackets, when it is short.
				before = strings.TrimSuffix(before, " (")
				end++
			}
			kept.WriteString(before)
			copied = end
		}
		i = end - 1
	}
	if copied == 0 {
		return s
	}
	return kept.String() + s[copied:]
}

// numberEnd returns the end of the number that starts at i, with the separators between its digits.
func numberEnd(s string, i int) int {
	for ; i < len(s); i++ {
		joinsDigits := isSeparator(s[i]) && i+1 < len(s) && isDigit(s[i+1])
		if !isDigit(s[i]) && !joinsDigits {
			break
		}
	}
	return i
}

func isSeparator(c byte) bool { return c == '.' || c == ',' || c == ':' }

// namesTime reports whether s ends in a label for a time, such as "Elapsed: ".
func namesTime(s string) bool {
	end := len(s)
	for end > 0 && len(s)-end < 3 && (s[end-1] == ' ' || s[end-1] == ':' || s[end-1] == '=' || s[end-1] == '"') {
		end--
	}
	if end == len(s) {
		return false // nothing parts the number from the word before it
	}
	for _, label := range [...]string{"time", "took", "elapsed", "duration", "timestamp", "_ms"} {
		// This runs for every number of every result, so one byte is compared first.
		if end < len(label) || s[end-1]|0x20 != label[len(label)-1] {
			continue
		}
		if strings.EqualFold(s[end-len(label):end], label) {
			return true
		}
	}
	return false
}

// isClock recognises 12:34:56 and 34:56.7, but not the 12:34 of a line and a column.
func isClock(number string) bool {
	i := strings.IndexByte(number, ':')
	return 1 <= i && i <= 2 && len(number) >= i+5 && (number[i+3] == ':' || number[i+3] == '.')
}

// timeUnit returns the length of the unit of time at the start of s, or 0.
func timeUnit(s string) int {
	word := strings.TrimPrefix(strings.TrimPrefix(s, " "), "µ")
	end := 0
	for end < len(word) && isLetter(word[end]) {
		end++
	}
	switch word[:end] {
	case "ns", "us", "ms", "s", "sec", "secs", "second", "seconds", "m", "min", "mins", "minute", "minutes",
		"milliseconds", "microseconds", "msec", "h", "hour", "hours":
		return len(s) - len(word) + end
	}
	return 0
}
