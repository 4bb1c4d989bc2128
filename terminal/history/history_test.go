package history

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestOnlyTheNewestEntriesAreKept(t *testing.T) {
	file := Of(t.TempDir(), "/project")
	rig.Must(t, file.Add("first", strings.ToUpper))
	var old strings.Builder
	for i := range 2 * mostEntries {
		old.WriteString(strconv.Quote(strconv.Itoa(i)) + "\n")
	}
	rig.Must(t, os.WriteFile(string(file), []byte(old.String()+"\"cut sh\n"), 0o600))
	rig.Must(t, file.Add("two\nlines", strings.ToUpper))
	rig.Must(t, file.Add(strings.Repeat("x", mostBytes+1), strings.ToUpper))

	entries, err := file.Load()
	rig.Must(t, err)
	rig.Equal(t, []any{len(entries), entries[len(entries)-1]}, []any{mostEntries - 1, "TWO\nLINES"})
	kept, err := os.ReadFile(string(file))
	rig.Must(t, err)
	rig.Equal(t, strings.Count(string(kept), "\n"), mostEntries)
}
