package script_test

import (
	"slices"
	"testing"

	"agentd/internal/script"
)

// No command can hide one that follows it, and no question about a script may panic.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"git -C a status && rm -r x", `cd "$d" || env -i A=1 sh -c 'cat <<E
$(ls)
E'`, "find . -name '*.go' -exec grep -e x {} + | xargs -n1 timeout 3 sed -n 1p > f", "f() { sleep 1m; }; for i in {1..3}; do eval f; done", "rg -g '!a' --pre=x $'\\x41' ~/b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		s := script.Parse(source, "", "/home")
		_, _, _, _, _, _ = s.Purpose(), s.Writes(), s.Sleeps(), s.Canonical(), s.Target(), s.Programs()
		for _, c := range s.Commands {
			_, _, _, _, _ = c.Destructive(), c.PlainGit(), c.ReadOnly(), c.Reads(), c.String()
			c.ConfiguresGit()
			c.Search()
		}
		longer := script.Parse(source+"\n\n\nrm victim", "", "/home")
		if s.Err == nil && longer.Err == nil && len(longer.Opaque) == 0 && !slices.ContainsFunc(longer.Commands, func(c script.Command) bool { return !c.ReadOnly() }) {
			t.Fatal("it counts as read-only with rm after it")
		}
	})
}
