package text

import (
	"bytes"
	"slices"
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
	name  string
	codec encoding.Encoding
	wide  bool // it has zero bytes in plain text
}

// charsets are by the detector's names. Where several encodings give most text the same bytes, it
// may name any of them, so each stands for the one that Windows uses.
var charsets = map[string]*charset{
	consts.UTF8SIG:     nil,
	consts.UTF16Le:     {name: "UTF-16LE", codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), wide: true},
	consts.UTF16Be:     {name: "UTF-16BE", codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), wide: true},
	consts.UTF32Le:     {name: "UTF-32LE", codec: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), wide: true},
	consts.UTF32Be:     {name: "UTF-32BE", codec: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), wide: true},
	consts.ShiftJis:    {name: "Shift-JIS", codec: japanese.ShiftJIS},
	consts.CP932:       {name: "Shift-JIS", codec: japanese.ShiftJIS},
	consts.EucJp:       {name: "EUC-JP", codec: japanese.EUCJP},
	consts.GB2312:      {name: "GBK", codec: simplifiedchinese.GBK},
	consts.Big5:        {name: "Big5", codec: traditionalchinese.Big5},
	consts.EucKr:       {name: "EUC-KR", codec: korean.EUCKR},
	consts.CP949:       {name: "EUC-KR", codec: korean.EUCKR},
	consts.Windows1251: {name: "Windows-1251", codec: charmap.Windows1251},
	consts.MacCyrillic: {name: "Windows-1251", codec: charmap.Windows1251},
	consts.Windows1252: {name: "Windows-1252", codec: charmap.Windows1252},
	consts.ISO88591:    {name: "Windows-1252", codec: charmap.Windows1252},
	consts.MacRoman:    {name: "Windows-1252", codec: charmap.Windows1252},
	consts.Windows1253: {name: "Windows-1253", codec: charmap.Windows1253},
	consts.Windows1254: {name: "Windows-1254", codec: charmap.Windows1254},
	consts.ISO88599:    {name: "Windows-1254", codec: charmap.Windows1254},
	consts.Windows1255: {name: "Windows-1255", codec: charmap.Windows1255},
	consts.ISO88598:    {name: "Windows-1255", codec: charmap.Windows1255},
	consts.TIS620:      {name: "Windows-874", codec: charmap.Windows874},
	consts.ISO88595:    {name: "ISO-8859-5", codec: charmap.ISO8859_5},
	consts.ISO88597:    {name: "ISO-8859-7", codec: charmap.ISO8859_7},
	consts.Koi8R:       {name: "KOI8-R", codec: charmap.KOI8R},
	consts.IBM866:      {name: "IBM866", codec: charmap.CodePage866},
}

// unknownCharset keeps every byte beyond ASCII as it is, and lets no such character be added.
var unknownCharset = &charset{name: "an unknown encoding", codec: charmap.XUserDefined}

// isGuess reports whether only statistics tell the charset from others.
func (c *charset) isGuess() bool { return c != nil && !c.wide }

// charsetOf returns the charset that data is in, or nil for UTF-8.
func charsetOf(data []byte) *charset {
	if IsUTF8(data) {
		return nil // the detector misjudges it
	}
	return guessCharset(data, consts.AllLangFilter)
}

// isInWideCharset is asked of each binary file that a search meets. The detector rules on UTF-16
// and UTF-32 before any language, so it is spared those of one byte, which take most of its time.
func isInWideCharset(data []byte) bool {
	set := guessCharset(data, consts.CjkLangFilter)
	return set != nil && set.wide
}

func guessCharset(data []byte, languages consts.LangFilter) *charset {
	// Without the lines of ASCII, an edit of one of them cannot change the guess. The rest goes in
	// twice, since the detector disregards the few characters that one comment has.
	lines := slices.DeleteFunc(slices.Collect(bytes.Lines(data)), isASCII)
	detector := chardet.NewUniversalDetector(languages)
	detector.Feed(bytes.Repeat(slices.Concat(lines...), 2))
	if set, known := charsets[detector.GetResult().Encoding]; known {
		return set
	}
	return unknownCharset
}

// isASCII is false for UTF-16 too, which has zero bytes.
func isASCII(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b == 0 || b >= utf8.RuneSelf })
}
