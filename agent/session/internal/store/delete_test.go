package store

import (
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestABlobIsHeldBeforeItsRecordIsWritten(t *testing.T) {
	s := open(t, t.TempDir())
	id := ""
	for _, session := range []string{"old", "running"} {
		rig.Must(t, s.Create(session, "/w", ""))
		var err error
		id, err = s.Put(session, strings.NewReader("content"), 7)
		rig.Must(t, err)
	}
	rig.Must(t, s.Append("old", Record{Kind: "change", Data: []byte(`{"deltas":[{"before":{"blob":"` + id + `"}}]}`)}))
	rig.Must(t, s.Append("running", Record{Kind: "change", Data: []byte(`{"damaged`)}))
	for _, step := range []struct{ session, left string }{{"old", "content"}, {"running", ""}} {
		rig.Must(t, s.Delete(step.session))
		_, err := s.Post(step.session, Record{Kind: "notice"}, false) // from a process that has outlived it
		rig.Must(t, err)
		rig.Must(t, s.Sweep())
		var content strings.Builder
		_ = s.WriteTo(&content, id)
		mail, err := s.Mail(step.session)
		rig.Equal(t, []any{content.String(), len(mail), err}, []any{step.left, 0, nil})
	}
}
