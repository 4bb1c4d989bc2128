package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentd/test/rig"
)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	rig.Must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestAMigrationKeepsTheDataOrChangesNothing(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "odd ?#% name"))
	rig.Must(t, s.Create("a", "/w", "title"))
	rig.Must(t, s.Append("a", Record{Kind: "prompt", Data: []byte(`{}`)}))
	next := append(slices.Clip(migrations), statements(`ALTER TABLE sessions ADD COLUMN extra TEXT`))

	rig.Contains(t, fmt.Sprint(s.migrate(append(slices.Clip(next), statements(`not SQL`)))), "syntax error")
	rig.Must(t, s.migrate(next)) // it would fail if the column had stayed
	records, err := s.Records("a", 0)
	rig.Must(t, err)
	rig.Equal(t, string(records[0].Data), `{}`)

	_, err = Open(s.dir)
	rig.Contains(t, fmt.Sprint(err), "from a newer agentd")
}

func TestACorruptStoreIsLeftAsItIs(t *testing.T) {
	for _, junk := range []string{"x", "xy", "this is not a database, but it may be something that the user wants back"} {
		path := filepath.Join(t.TempDir(), "agentd.db")
		rig.Must(t, os.WriteFile(path, []byte(junk), 0o600))
		_, err := Open(filepath.Dir(path))
		rig.Contains(t, fmt.Sprint(err), path, "AGENTD_STATE_DIR")
		data, err := os.ReadFile(path)
		rig.Must(t, err)
		rig.Equal(t, string(data), junk)
	}
}

func TestASessionHasOneOwnerAtATime(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	release, err := first.Claim("a")
	rig.Must(t, err)
	rig.Equal(t, second.Running("a"), true)
	_, err = second.Claim("a")
	rig.Contains(t, fmt.Sprint(err), "running already")
	release()
	rig.Equal(t, second.Running("a"), false)
	release, err = second.Claim("a")
	rig.Must(t, err)
	release()
}
