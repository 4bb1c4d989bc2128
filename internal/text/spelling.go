package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// Decoding can lose what the bytes were: a file may have bytes that mean nothing in its charset,
// and Shift-JIS and Big5 have two codes for some characters.

// spellings are the bytes that a file has for each of its characters.
type spellings map[rune]string

// firstStandIn and the 255 private characters after it each stand for a byte that no character does.
const firstStandIn = 0x10FE00

func isStandIn(r rune) bool { return firstStandIn <= r && r <= firstStandIn+0xFF }

// decodeExactly returns a text of which [encodeExactly] makes data again.
func decodeExactly(codec encoding.Encoding, data []byte) (string, spellings) {
	decoder := codec.NewDecoder()
	if decoded, err := decoder.Bytes(data); err == nil {
		content := string(decoded)
		if again, _ := encodeExactly(codec, nil, content); bytes.Equal(again, data) {
			return content, nil
		}
	}
	var content strings.Builder
	known := spellings{}
	for len(data) > 0 {
		r, size := firstCharacter(decoder, data)
		code := data[:size]
		data = data[size:]
		if r != utf8.RuneError && !isStandIn(r) && known[r] == "" {
			known[r] = string(code)
		}
		if known[r] == string(code) {
			content.WriteRune(r)
			continue
		}
		for _, b := range code {
			content.WriteRune(firstStandIn + rune(b))
		}
	}
	return content.String(), known
}

// firstCharacter is like [utf8.DecodeRune] for any charset.
func firstCharacter(decoder *encoding.Decoder, data []byte) (r rune, size int) {
	const longestCode = 4
	var decoded [longestCode * utf8.UTFMax]byte
	for n := 1; n <= min(len(data), longestCode); n++ {
		// The error only says that a longer code is needed.
		length, size, _ := decoder.Transform(decoded[:], data[:n], n == len(data))
		if size == 0 {
			continue
		}
		if r, width := utf8.DecodeRune(decoded[:length]); width == length {
			return r, size
		}
		break // the first byte has nothing to do with the next
	}
	return utf8.RuneError, 1
}

// encodeExactly returns the bytes of s, or nil and the first character that has none.
func encodeExactly(codec encoding.Encoding, known spellings, s string) (data []byte, unfit rune) {
	encoder := codec.NewEncoder()
	if known == nil && !strings.ContainsFunc(s, isStandIn) {
		if encoded, err := encoder.String(s); err == nil {
			return []byte(encoded), 0
		}
	}
	data = make([]byte, 0, len(s))
	for _, r := range s {
		switch code, isKnown := known[r]; {
		case isKnown:
			data = append(data, code...)
		case isStandIn(r):
			data = append(data, byte(r-firstStandIn))
		default:
			code, err := encoder.String(string(r))
			if err != nil {
				return nil, r
			}
			data = append(data, code...)
		}
	}
	return data, 0
}
