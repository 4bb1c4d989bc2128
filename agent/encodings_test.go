package agent_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const inJapanese = "港の料金を計算する。夜間は割増になります。"

func encoded(t *testing.T, e encoding.Encoding, s string) string {
	t.Helper()
	data, err := e.NewEncoder().String(s)
	rig.Must(t, err)
	return data
}

func TestEachEncodingIsReadSearchedMappedEditedAndUndone(t *testing.T) {
	for name, c := range map[string]struct {
		encoding.Encoding
		comment string
	}{
		"Shift-JIS":      {japanese.ShiftJIS, inJapanese},
		"EUC-JP":         {japanese.EUCJP, inJapanese},
		"GBK":            {simplifiedchinese.GBK, "计算港口的费用，夜间需要加收。"},
		"Big5":           {traditionalchinese.Big5, "計算港口的費用，夜間需要加收。"},
		"EUC-KR":         {korean.EUCKR, "항구 요금을 계산합니다. 야간에는 할증이 있습니다."},
		"Windows-1251":   {charmap.Windows1251, "Расчёт платы за стоянку в порту"},
		"Windows-1252":   {charmap.Windows1252, "Gebühr für die Nacht: 20 €"},
		"UTF-16":         {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), inJapanese},
		"UTF-16, no BOM": {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "Gebühr für die Nacht"},
		"UTF-32":         {utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), inJapanese},
		"UTF-32, no BOM": {utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "Gebühr für die Nacht"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			source := "# " + c.comment + "\ndef fee():\n    return 1\n"
			h.Write("fee.py", encoded(t, c, source))
			h.Write("AGENTS.md", encoded(t, c, "Write comments like this one: "+c.comment))
			results := h.complete(Read("fee.py"), Call("grep_files", "pattern", c.comment, "path", "fee.py"), Call("repo_map"),
				Edit("fee.py", "return 1", "return 2 # "+c.comment))
			rig.Contains(t, h.lastRequest("system"), c.comment)
			rig.Contains(t, results[0], "1|# "+c.comment+"\n")
			rig.Equal(t, results[1], "fee.py:1:# "+c.comment+"\n")
			rig.Contains(t, results[2], "2: def fee()")
			edited := strings.Replace(source, "return 1", "return 2 # "+c.comment, 1)
			rig.Equal(t, h.Read("fee.py"), encoded(t, c, edited))

			h.Write("fee.py", encoded(t, c, "import os\n"+edited))
			h.undo()
			rig.Equal(t, h.Read("fee.py"), encoded(t, c, "import os\n"+source))
		})
	}
}

func TestBytesThatDoNotRoundTripSurviveAnEditOnTheirLine(t *testing.T) {
	h := newHarness(t)
	// Two codes for one sign, the rarer code for another, and one that means nothing.
	const odd = "\x87\x90 \x81\xe0 \xfa\x54 \xf0\x40"
	head := encoded(t, japanese.ShiftJIS, "// "+inJapanese+"\n")
	h.Write("a.c", head+"old "+odd+" old\n")
	results := h.complete(Read("a.c"), Call("edit_file", "path", "a.c", "old", "old", "new", "港", "replace_all", true), Edit("a.c", "料金", "🚀"))
	rig.Contains(t, results[0], inJapanese, "≒", "￢")
	rig.Contains(t, results[2], "Shift-JIS cannot hold '🚀'")
	rig.Equal(t, h.Read("a.c"), head+"\x8d\x60 "+odd+" \x8d\x60\n")
}

func TestAFileInNoKnownEncodingTakesOnlyASCII(t *testing.T) {
	h := newHarness(t)
	const unknown = "// \x81\x8d\x8f\x90\x9d\n"
	h.Write("a.c", unknown+"1\n")
	results := h.complete(Edit("a.c", "1", "é"), Edit("a.c", "1", "2"))
	rig.Contains(t, results[0], "an unknown encoding cannot hold 'é'")
	rig.Equal(t, h.Read("a.c"), unknown+"2\n")
}

func TestUndoRestoresTheOnlyLineThatShowedTheEncoding(t *testing.T) {
	h := newHarness(t)
	comment := encoded(t, japanese.ShiftJIS, "// "+inJapanese+"\n")
	h.Write("a.c", comment+"1\n2\n")
	rig.Worked(t, h.complete(Edit("a.c", inJapanese, "fees"))...)
	h.Write("a.c", "// fees\n1\nmine\n")
	h.undo()
	rig.Equal(t, h.Read("a.c"), comment+"1\nmine\n")
}

func TestACarriageReturnAloneEndsALine(t *testing.T) {
	h := newHarness(t)
	h.Write("a.py", "one\rtwo\rdef three():\rfour\r")
	results := h.complete(Call("grep_files", "pattern", "^two$"), Call("repo_map"), Edit("a.py", "one\ntwo", "one\nnew\n2"), Read("a.py"))
	rig.Contains(t, results[3], "1|one\n2|new\n")
	rig.Equal(t, results[0], "a.py:2:two\n")
	rig.Contains(t, results[1], "3: def three()")
	rig.Equal(t, h.Read("a.py"), "one\rnew\r2\rdef three():\rfour\r")

	h.Write("a.py", "one\rnew\r2\rdef three():\rmine\r")
	h.undo()
	rig.Equal(t, h.Read("a.py"), "one\rtwo\rdef three():\rmine\r")

	h.complete(Write("a.py", "one\nall new\n"))
	rig.Equal(t, h.Read("a.py"), "one\rall new\r")
}
