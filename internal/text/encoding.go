// Package text owns the decoding, comparing and editing of the text of files, in which it
// changes no byte that it was not asked to change, and the fitting of text for display. It
// does no I/O.
package text

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	byteOrderMark = "\uFEFF"

	// sniffLen is how many bytes decide whether a file is binary.
	sniffLen = 8000
)

// An Encoding is how a file stores its text. The zero value is plain UTF-8.
type Encoding struct {
	charset   *charset // nil for UTF-8
	bom       bool
	spellings spellings // nil if the charset's encoder gives the file's bytes back
}

func (e Encoding) String() string {
	name := "UTF-8"
	if e.charset != nil {
		name = e.charset.name
	}
	if e.bom {
		name += " with BOM"
	}
	return name
}

// IsBinary reports whether a file that starts with head is not text.
func IsBinary(head []byte) bool {
	return hasNUL(head) && !isInWideCharset(head[:min(len(head), sniffLen)])
}

// IsUTF8 reports whether data is text that needs no decoding.
func IsUTF8(data []byte) bool { return !hasNUL(data) && utf8.Valid(data) }

func hasNUL(data []byte) bool { return bytes.IndexByte(data[:min(len(data), sniffLen)], 0) >= 0 }

// Decode returns the text in data, without a BOM, or false if data is binary.
// Encoding the text again gives data back exactly, even if the encoding was misjudged. For that,
// stray bytes after a BOM of UTF-8 are kept, so the text may not be valid UTF-8.
func Decode(data []byte) (string, Encoding, bool) {
	if IsBinary(data) {
		return "", Encoding{}, false
	}
	set := charsetOf(data)
	e := Encoding{charset: set}
	var content string
	if set == nil {
		content = string(data)
	} else {
		content, e.spellings = decodeExactly(set.codec, data)
	}
	if hasNUL(data) && strings.Contains(content, "\x00") {
		return "", Encoding{}, false
	}
	content, e.bom = strings.CutPrefix(content, byteOrderMark)
	return content, e, true
}

// Encode returns the bytes of s. It fails if the encoding cannot hold s.
func (e Encoding) Encode(s string) ([]byte, error) {
	if e.bom {
		s = byteOrderMark + s
	}
	if e.charset == nil {
		return []byte(s), nil
	}
	data, unfit := encodeExactly(e.charset.codec, e.spellings, s)
	if data == nil {
		return nil, fmt.Errorf("%s cannot hold %q (%U)", e, unfit, unfit)
	}
	return data, nil
}
