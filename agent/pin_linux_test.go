package agent_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// The settings are under the temporary folder here, where commands can write.
func TestSandboxKeepsFoldersAboveHiddenFilesInPlace(t *testing.T) {
	needNamespaces(t)
	h := newHarness(t, auto, `permissions.protected = ["deep/keys/*.pem"]`)
	h.Write("deep/keys/a.pem", "")
	h.Write("deep/free/a", "")
	for _, folder := range []string{"../settings", h.Root, "deep", "deep/keys"} {
		rig.Lacks(t, h.one(Bash("mv "+folder+" "+folder+"-moved")), "exit status 0")
	}
	rig.Equal(t, []bool{h.Has("../settings/config.toml"), h.Has("deep/keys/a.pem")}, []bool{true, true})
	// A hard link cannot cross from one mount to another.
	rig.Equal(t, h.one(Bash("mv deep/free . && ln free/a deep/keys/a && ln free/a ../settings/a")), "exit status 0")
}
