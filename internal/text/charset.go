package text

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A charset is an encoding other than UTF-8.
type charset struct {
	name    string
	codec   encoding.Encoding
	aliases []string // the detector's other names for it, or for a part of it
	wide    bool     // it has zero bytes in plain text
}

// charsets are those that a file may be in. Those of the classic Mac OS are left out, since
// the detector takes the far more common ones of Windows for them.
var charsets = []*charset{
	{name: consts.UTF16Le, codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), wide: true},
	{name: consts.UTF16Be, codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), wide: true},
	{name: consts.UTF32Le, codec: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), wide: true},
	{name: consts.UTF32Be, codec: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), wide: true},
	{name: "Shift-JIS", codec: japanese.ShiftJIS, aliases: []string{consts.ShiftJis, consts.CP932}},
	{name: consts.EucJp, codec: japanese.EUCJP},
	{name: "GBK", codec: simplifiedchinese.GBK, aliases: []string{consts.GB2312}},
	{name: consts.Big5, codec: traditionalchinese.Big5},
	{name: consts.EucKr, codec: korean.EUCKR, aliases: []string{consts.CP949}},
	{name: consts.Windows1251, codec: charmap.Windows1251, aliases: []string{consts.MacCyrillic}},
	{name: consts.Windows1252, codec: charmap.Windows1252, aliases: []string{consts.ISO88591}},
	{name: consts.Windows1253, codec: charmap.Windows1253},
	{name: consts.Windows1254, codec: charmap.Windows1254, aliases: []string{consts.ISO88599}},
	{name: consts.Windows1255, codec: charmap.Windows1255, aliases: []string{consts.ISO88598}},
	{name: consts.TIS620, codec: charmap.Windows874},
	{name: consts.ISO88595, codec: charmap.ISO8859_5},
	{name: consts.ISO88597, codec: charmap.ISO8859_7},
	{name: consts.Koi8R, codec: charmap.KOI8R},
	{name: consts.IBM866, codec: charmap.CodePage866},
}

// unknownCharset keeps every byte beyond ASCII as it is, and lets no such character be added.
var unknownCharset = &charset{name: "(not recognised)", codec: charmap.XUserDefined}

func (c *charset) isWide() bool { return c != nil && c.wide }

// isGuess reports whether only statistics tell the charset from others.
func (c *charset) isGuess() bool { return c != nil && !c.wide }

// charsetOf returns the charset that data is in, or nil for UTF-8.
func charsetOf(data []byte) *charset {
	if !hasNUL(data) && passesForUTF8(data) {
		return nil
	}
	sample := sampleOf(data)
	if set := written.recall(sample); set != nil {
		return set
	}
	// The detector disregards fewer than four common characters, and one comment often has no more.
	for _, guess := range chardet.DetectAll(bytes.Repeat(sample, 2)) {
		for _, set := range charsets {
			if set.name == guess.Encoding || slices.Contains(set.aliases, guess.Encoding) {
				return set
			}
		}
	}
	return unknownCharset
}

// passesForUTF8 reports whether data is UTF-8 but for a few stray bytes, such as those of a
// character that was cut off. For one of them, the detector would garble all the rest.
func passesForUTF8(data []byte) bool {
	if utf8.Valid(data) || bytes.HasPrefix(data, []byte(byteOrderMark)) {
		return true
	}
	wellFormed := 0
	stray := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			wellFormed++
		} else if r == utf8.RuneError {
			stray++
		}
		data = data[size:]
	}
	return wellFormed >= stray
}

// sampleOf returns the part of data that the detector is asked about: the lines that are not
// UTF-8. An edit of any other line then cannot change the answer.
func sampleOf(data []byte) []byte {
	const most = 32 << 10
	if hasNUL(data) {
		return wideSampleOf(data)
	}
	var sample []byte
	for line := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if utf8.Valid(line) {
			continue
		}
		sample = append(sample, line...)
		sample = append(sample, '\n')
		if len(sample) >= most {
			return sample[:most]
		}
	}
	return sample
}

// wideSampleOf returns the place of a BOM, and the Latin characters that follow. The detector
// knows UTF-16 and UTF-32 by their zero bytes, and gives up if there is much else.
func wideSampleOf(data []byte) []byte {
	var sample []byte
	for i := 0; i+4 <= min(len(data), SniffLen); i += 4 {
		group := data[i : i+4]
		if string(group) == "\x00\x00\x00\x00" {
			return nil // no text has this, and most binary files do
		}
		isLatin := group[0] == 0 && group[2] == 0 || group[1] == 0 && group[3] == 0
		if i == 0 || isLatin {
			sample = append(sample, group...)
		}
	}
	return sample
}

// written keeps a file in its charset after an edit has left too little of it to tell that by.
var written charsetMemory

// A charsetMemory knows the charsets of some texts. It goes by content and not by path, so that
// it also holds for the copies that undo and review compare.
type charsetMemory struct {
	bySampleMu sync.Mutex
	bySample   map[[sha256.Size]byte]*charset
}

func (m *charsetMemory) remember(data []byte, set *charset) {
	const most = 10_000
	key := sha256.Sum256(sampleOf(data))
	m.bySampleMu.Lock()
	defer m.bySampleMu.Unlock()
	if m.bySample == nil || len(m.bySample) == most {
		m.bySample = map[[sha256.Size]byte]*charset{}
	}
	m.bySample[key] = set
}

func (m *charsetMemory) recall(sample []byte) *charset {
	key := sha256.Sum256(sample)
	m.bySampleMu.Lock()
	defer m.bySampleMu.Unlock()
	return m.bySample[key]
}
