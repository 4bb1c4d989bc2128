package provider

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"agentd/test/rig"
)

var corpus = flag.String("corpus", "../../docs:../../agent", "the folders whose files must not look like loops")

// alarm streams something in small pieces, and returns how much had come when it was taken for a loop, or 0.
func alarm(stream string, loops func(string) bool) int {
	for n := 0; n < len(stream); n += 16 {
		if loops(stream[:n]) {
			return n
		}
	}
	return 0
}

func alarmInWords(stream string) int { return alarm(stream, new(wordsWatch).loops) }

func alarmInArguments(stream string) int {
	var watch cycleWatch
	return alarm(string(encode(stream)), func(s string) bool { return watch.loops(s, mostRepeatedArguments) })
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestALoopIsCaughtEarly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	doubts := []string{"Wait, is that right? ", "Let me check it again.\n", "No, the fee is nine. ", "But the tide is low. "}
	var shuffled strings.Builder
	for range 5000 {
		shuffled.WriteString(doubts[random.IntN(len(doubts))])
	}
	for stream, within := range map[string]int{
		strings.Repeat("I will check the tide. ", 5000): 17 << 10,
		strings.Repeat("我再检查一下潮汐。", 5000):               17 << 10,
		shuffled.String(): 17 << 10,
		strings.Repeat(numbered("Perhaps it is berth %d. ", 99), 50): 22 << 10,
		strings.Repeat("!", 1e5):                                     22 << 10,
		strings.Repeat("\n", 1e5):                                    22 << 10,
		"```\n" + strings.Repeat("x = x + 1\n", 1e4):                 22 << 10,
	} {
		at := alarmInWords("First, " + stream)
		if at == 0 || at > within {
			t.Errorf("%.40q was caught at %d", stream, at)
		}
	}
	at := alarmInArguments(strings.Repeat("import os\n", 1e4))
	rig.Equal(t, 0 < at && at < 38<<10, true)
}

func TestRepetitiveDataIsNoLoop(t *testing.T) {
	for _, stream := range []string{
		numbered("| berth %d | not in use | free |\n", 5000),
		strings.Repeat("| not known | not known | not known |\n", 300),
		numbered("## Berth %d\n\nIt is not in use. It has no fee.\n\n"+strings.Repeat("-", 80)+"\n", 2000),
		numbered("func Test%d(t *testing.T) {\n\tt.Parallel()\n\tcheck(t)\n}\n\n", 2000),
		"```\n" + strings.Repeat("This line is a fixture.\n", 500) + "```",
		strings.Repeat("0x00, ", 2048),
		strings.Repeat("A line of a long answer.\n", 500),
	} {
		rig.Equal(t, []int{alarmInWords(stream), alarmInArguments(stream)}, []int{0, 0})
	}
}

func TestALoopThatCountsIsCaughtAtTheOutputLimit(t *testing.T) {
	for format, want := range map[string]bool{
		"Step %d: let me check the file again.\n":         true,
		"This is try %d. It failed.\nI will try again.\n": true,
		"第%d步：我再检查一下这个文件。":                                true,
		"| berth %d | not in use | free |\n":              false,
		"%d,12.5,free\n":                                  false,
		"    the berth %d is free\n":                      false,
		"- lib/mod%d.py has not been changed\n":           false,
	} {
		stream := "So:\n\n" + numbered(format, 300)
		rig.Equal(t, []any{format, alarmInWords(stream), new(wordsWatch).loopedAtLimit(stream)}, []any{format, 0, want})
	}
}

// Each file is streamed as a model might write it: as it is, in a code block, and as an argument.
func TestRealFilesAreNoLoops(t *testing.T) {
	const longestReply = 512 << 10
	var files, size int
	for _, root := range filepath.SplitList(*corpus) {
		rig.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			content := string(data[:min(len(data), longestReply)])
			if err != nil || !utf8.Valid(data) || strings.Contains(content, "\x00") {
				return err
			}
			files++
			size += len(content)
			bare := alarmInWords(content)
			fenced := alarmInWords("````\n" + content)
			argument := alarmInArguments(content)
			if bare+fenced+argument > 0 {
				t.Errorf("%s: bare %d, fenced %d, argument %d", path, bare, fenced, argument)
			}
			return nil
		}))
	}
	t.Logf("%d files, %d MB", files, size/1e6)
	rig.Equal(t, files > 0, true)
}
