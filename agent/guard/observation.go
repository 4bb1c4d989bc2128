package guard

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"
)

// A Class is what a call is for.
type Class string

// The classes.
const (
	Exploration Class = "exploration"
	Mutation    Class = "mutation" // it really changed the workspace
	Validation  Class = "validation"
	Status      Class = "status" // git status or git diff
	Other       Class = "other"
)

// An Observation is one finished call, reduced to digests so that it can be stored.
type Observation struct {
	Step   int    `json:"step"` // it grows with each reply of the model's
	Tool   string `json:"tool"`
	Class  Class  `json:"class"`
	Call   Digest `json:"call"`             // of the arguments, however they were spelled
	Gist   Digest `json:"gist,omitempty"`   // of the arguments of a call that failed: see [GistDigest]
	Target Digest `json:"target,omitempty"` // of what an exploring call looks at
	Result Digest `json:"result"`           // see [ResultDigest]
	Change Digest `json:"change,omitempty"` // see [ChangeDigest]

	Failed  bool          `json:"failed,omitempty"`
	Error   bool          `json:"error,omitempty"`   // it failed by a mistake, and its result says which
	Effect  bool          `json:"effect,omitempty"`  // it may have changed things outside the workspace
	Blocked bool          `json:"blocked,omitempty"` // by [Guard.Check]
	Waited  time.Duration `json:"waited,omitempty"`  // on purpose
}

// A Digest stands for some text. It is the same in every process.
type Digest uint64

// Two checksums that processors compute by themselves make one of 64 bits.
type digester struct{ ieee, castagnoli uint32 }

func (d *digester) add(s string) {
	data := unsafe.Slice(unsafe.StringData(s), len(s))
	d.ieee = crc32.Update(d.ieee, crc32.IEEETable, data)
	d.castagnoli = crc32.Update(d.castagnoli, crc32.MakeTable(crc32.Castagnoli), data)
}

func (d *digester) sum() Digest { return Digest(mix(uint64(d.ieee)<<32 | uint64(d.castagnoli))) }

// mix spreads bits, so that sums of digests do not cancel as checksums would.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// DigestOf returns the digest of some strings.
func DigestOf(parts ...string) Digest {
	var d digester
	for _, part := range parts {
		d.add(string(binary.AppendUvarint(nil, uint64(len(part)))))
		d.add(part)
	}
	return d.sum()
}

// ChangeDigest stands for a file's going from one content to another. The digests of
// several changes are joined by XOR, so that changes which undo each other give 0.
func ChangeDigest(path, before, after string) Digest {
	return DigestOf(path, before) ^ DigestOf(path, after)
}

// GistDigest is the same for arguments that differ only cosmetically: in their case,
// spacing, punctuation or numbers.
func GistDigest(arguments string) Digest {
	letters := make([]byte, 0, 256)
	for i := 0; i < len(arguments); i++ {
		if c := arguments[i]; c == '\\' {
			i++ // an escape, such as JSON's for a tab
		} else if isLetter(c) || c >= utf8.RuneSelf {
			letters = append(letters, c|0x20)
		}
	}
	return DigestOf(string(letters))
}

// ResultDigest returns the digest of a result without its clock times and durations,
// which differ between two runs of the same thing.
func ResultDigest(result string) Digest {
	var d digester
	added := 0
	for i := 0; i < len(result); i++ {
		if !isDigit(result[i]) {
			continue
		}
		end := numberEnd(result, i)
		unit := timeUnit(result[end:])
		if unit > 0 || isClock(result[i:end]) || namesTime(result[:i]) {
			before := result[added:i]
			end += unit
			if strings.HasSuffix(before, " (") && strings.HasPrefix(result[end:], ")") {
				// A test's time is often left out, with its brackets, when it is short.
				before = strings.TrimSuffix(before, " (")
				end++
			}
			d.add(before)
			added = end
		}
		i = end - 1
	}
	d.add(result[added:])
	return d.sum()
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

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isLetter(c byte) bool    { return (c|0x20)-'a' < 26 }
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
	for _, label := range [...]string{"time", "took", "elapsed", "duration", "timestamp"} {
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
