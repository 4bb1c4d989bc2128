// Package text owns the decoding, comparing and editing of the text of files, in which it
// changes no byte that it was not asked to change, and the fitting of text for display. It
// does no I/O.
package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// An Encoding is how a file stores its text. The zero value is plain UTF-8.
type Encoding struct {
	charset charset
	bom     bool
}

type charset string

const (
	plainUTF8   charset = ""
	utf16LE     charset = "UTF-16LE"
	utf16BE     charset = "UTF-16BE"
	windows1252 charset = "Windows-1252"
)

const (
	byteOrderMark = "\uFEFF"

	// SniffLen is how many bytes decide whether a file is binary.
	SniffLen = 8000
)

func (e Encoding) String() string {
	name := string(e.charset)
	if e.charset == plainUTF8 {
		name = "UTF-8"
	}
	if e.bom {
		name += " with BOM"
	}
	return name
}

// IsBinary reports whether a file that starts with head is not text.
func IsBinary(head []byte) bool {
	head = head[:min(len(head), SniffLen)]
	return bytes.IndexByte(head, 0) >= 0 && !IsUTF16(head)
}

// IsUTF16 reports whether a file that starts with head is in UTF-16.
func IsUTF16(head []byte) bool { return utf16Charset(head) != "" }

// utf16Charset recognises UTF-16 by its BOM, or else by a start that is
// printable ASCII with a zero in every other byte.
func utf16Charset(data []byte) charset {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return utf16LE
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return utf16BE
	case len(data) < 8:
		return ""
	}
	printable := func(b byte) bool { return ' ' <= b && b <= '~' || b == '\t' || b == '\r' || b == '\n' }
	little := true
	big := true
	for i := 0; i < 8; i += 2 {
		little = little && printable(data[i]) && data[i+1] == 0
		big = big && data[i] == 0 && printable(data[i+1])
	}
	switch {
	case little:
		return utf16LE
	case big:
		return utf16BE
	}
	return ""
}

// Decode returns the text in data, without a BOM, or false if data is binary.
// Encoding the text again gives data back exactly. For that, a UTF-8 file with
// a few stray bytes keeps them, so the text may not be valid UTF-8.
func Decode(data []byte) (string, Encoding, bool) {
	if set := utf16Charset(data); set != "" {
		if s, enc, ok := decodeUTF16(data, set); ok {
			return s, enc, true
		}
	}
	if bytes.IndexByte(data[:min(len(data), SniffLen)], 0) >= 0 {
		return "", Encoding{}, false
	}
	s, bom := strings.CutPrefix(string(data), byteOrderMark)
	if bom || utf8.ValidString(s) || mostlyUTF8(s) {
		return s, Encoding{bom: bom}, true
	}
	var b strings.Builder
	b.Grow(len(data))
	for _, c := range data {
		b.WriteRune(rune1252(c))
	}
	return b.String(), Encoding{charset: windows1252}, true
}

func decodeUTF16(data []byte, set charset) (string, Encoding, bool) {
	units := make([]uint16, len(data)/2)
	for i := range units {
		if set == utf16BE {
			units[i] = binary.BigEndian.Uint16(data[2*i:])
		} else {
			units[i] = binary.LittleEndian.Uint16(data[2*i:])
		}
	}
	s, bom := strings.CutPrefix(string(utf16.Decode(units)), byteOrderMark)
	enc := Encoding{set, bom}
	again, _ := enc.Encode(s)
	return s, enc, bytes.Equal(again, data) && !strings.Contains(s, "\x00")
}

// mostlyUTF8 reports whether s has at least as many well-formed multibyte
// characters as stray bytes.
func mostlyUTF8(s string) bool {
	balance := 0
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		s = s[size:]
	}
	return balance >= 0
}

// rune1252 maps the five bytes that Windows-1252 leaves undefined to the
// control characters of the same number, so that they survive.
func rune1252(c byte) rune {
	if r := charmap.Windows1252.DecodeByte(c); r != utf8.RuneError {
		return r
	}
	return rune(c)
}

// Encode returns the bytes of s. It fails if the encoding cannot hold s.
func (e Encoding) Encode(s string) ([]byte, error) {
	if e.bom {
		s = byteOrderMark + s
	}
	switch e.charset {
	case utf16LE, utf16BE:
		var order binary.AppendByteOrder = binary.LittleEndian
		if e.charset == utf16BE {
			order = binary.BigEndian
		}
		data := make([]byte, 0, 2*len(s))
		for _, unit := range utf16.Encode([]rune(s)) {
			data = order.AppendUint16(data, unit)
		}
		return data, nil
	case windows1252:
		data := make([]byte, 0, len(s))
		for _, r := range s {
			c, ok := charmap.Windows1252.EncodeRune(r)
			if !ok {
				c = byte(r) // it may be one of the five undefined bytes
			}
			if !ok && rune1252(c) != r {
				return nil, fmt.Errorf("%s cannot hold %q (%U)", e, r, r)
			}
			data = append(data, c)
		}
		return data, nil
	}
	return []byte(s), nil
}
