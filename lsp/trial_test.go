package lsp_test

import (
	"net/http/httptest"
	"testing"

	"agentd/test/rig"
)

func TestAServerThatIsTriedGetsNoSecretOfTheOneItReplaces(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(`model.headers = { X-Gateway = "made-up-header" }`, `model.api_key_command = ["echo", "made-up-key"]`)
	other := httptest.NewServer(p.Model)
	defer other.Close()
	try := func(url string) (header, key string) {
		choice := rig.Object{"provider": "", "base_url": url, "api_key_env": "", "name": "new"}
		newEditor(p, rig.EditorOptions{Setup: true, Settings: rig.Object{"model": choice}}).Execute("agentd.tryModel")
		requests := p.Model.Requests()
		sent := requests[len(requests)-1].Header
		return sent.Get("X-Gateway"), sent.Get("Authorization")
	}
	header, key := try(other.URL + "/v1")
	rig.Lacks(t, header+key, "made-up")
	header, key = try(p.URL)
	rig.Contains(t, header+key, "made-up-header", "made-up-key")
}
