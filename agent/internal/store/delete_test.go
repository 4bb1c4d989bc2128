package store

import (
	"testing"

	"agentd/internal/rig"
)

func TestABlobIsHeldBeforeItsRecordIsWritten(t *testing.T) {
	s := open(t, t.TempDir())
	for _, session := range []string{"old", "running"} {
		rig.Must(t, s.Create(session, "/w", ""))
		rig.Must(t, s.Put(session, "id", []byte("content")))
	}
	rig.Must(t, s.Append("old", Record{Kind: "change", Data: []byte(`{"deltas":[{"before":{"blob":"id"}}]}`)}))
	rig.Must(t, s.Append("running", Record{Kind: "change", Data: []byte(`{"damaged`)}))
	for _, step := range []struct{ session, left string }{{"old", "content"}, {"running", ""}} {
		rig.Must(t, s.Delete(step.session))
		_, err := s.Post(step.session, Record{Kind: "notice"}, false) // from a process that has outlived it
		rig.Must(t, err)
		rig.Must(t, s.Sweep())
		content, _ := s.Get("id")
		mail, err := s.Mail(step.session)
		rig.Equal(t, []any{string(content), len(mail), err}, []any{step.left, 0, nil})
	}
}
