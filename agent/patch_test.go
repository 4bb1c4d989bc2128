package agent_test

import (
	"os"
	"testing"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const patching = `model.edit_format = "patch"`

func patch(body string) Reply {
	return Call("apply_patch", "patch", "*** Begin Patch\n"+body+"\n*** End Patch\n")
}

func TestTheEditFormatChoosesTheTool(t *testing.T) {
	for _, c := range []struct{ model, format, offered, not string }{
		{"scripted", "", "edit_file", "apply_patch"},
		{"scripted", "patch", "apply_patch", "edit_file"},
		{"gpt-5", "", "apply_patch", "edit_file"},
		{"gpt-5", "replace", "edit_file", "apply_patch"},
	} {
		h := newHarness(t, `model.edit_format = "`+c.format+`"`)
		h.Write("a.txt", "one\n")
		// After a switch of model, the history has calls of the other one.
		request := agent.Request{Settings: map[string]any{"model.name": c.model}}
		h.run(request, Edit("a.txt", "one", "two"), patch("*** Update File: a.txt\n-two\n+three"))
		rig.Equal(t, h.Read("a.txt"), "three\n")
		first := string(h.Model.Requests()[0].Body)
		rig.Contains(t, first, c.offered)
		rig.Lacks(t, first, c.not)
	}
}

func TestAPatchIsOneChangeThatCanBeUndone(t *testing.T) {
	h := newHarness(t, patching)
	h.Write("a.txt", "one\r\ntwo\r\n")
	h.Write("gone.txt", "bye\n")
	h.Write("run.sh", "\ufeffecho 1\n")
	rig.Must(t, os.Chmod(h.Path("run.sh"), 0o750))
	result := h.one(patch("*** Update File: a.txt\n one\n-two\n+2\n*** Delete File: gone.txt\n*** Add File: new/b.json\n+{\n" +
		"*** Update File: run.sh\n*** Move to: bin/run.sh\n-echo 1\n+echo 2\n*** Update File: ./a.txt\n 2\n+3"))
	rig.Contains(t, result, "Edited a.txt\nDeleted gone.txt\nCreated new/b.json\nnew/b.json is now not valid JSON", "\nMoved run.sh to bin/run.sh")
	rig.Equal(t, []string{h.Read("a.txt"), h.Read("bin/run.sh")}, []string{"one\r\n2\r\n3\r\n", "\ufeffecho 2\n"})
	rig.Equal(t, h.sh("find . -type f -perm 750; ls"), "./bin/run.sh\na.txt\nbin\nnew\n")

	h.undo()
	rig.Equal(t, h.sh("find . -type f -perm 750; ls"), "./run.sh\na.txt\ngone.txt\nrun.sh\n")
	rig.Equal(t, h.Read("a.txt"), "one\r\ntwo\r\n")
}

func TestAPatchThatFailsInOneFileChangesNone(t *testing.T) {
	for section, kind := range map[string]string{
		"*** Update File: b.txt\n-absent\n+x":              "no_match",
		"*** Update File: b.txt\n-same\n+x":                "ambiguous",
		"*** Update File: absent.txt\n-a\n+b":              "not_found",
		"*** Delete File: absent.txt":                      "not_found",
		"*** Add File: b.txt\n+unseen":                     "stale",
		"*** Add File: ../outside.txt\n+x":                 "outside_workspace",
		"*** Add File: .git/config\n+x":                    "protected",
		"*** Update File: .env\n-TOKEN=1\n+TOKEN=2":        "denied",
		"*** Update File: .env\n*** Move to: public.txt":   "denied",
		"*** Update File: b.txt\n*** Move to: ../away.txt": "outside_workspace",
		"*** Update File: b.txt\n*** Move to: c.txt":       "invalid_args",
		"*** Update File: b.txt\nsame":                     "invalid_args",
		"*** Add File: new.txt/below\n+x":                  "", // this one fails only once the others are made
	} {
		t.Run(section, func(t *testing.T) {
			h := newHarness(t, patching)
			h.Write("a.txt", "one\n")
			h.Write("b.txt", "same\nsame\n")
			h.Write("c.txt", "taken\n")
			h.Write("gone.txt", "bye\n")
			h.Write(".env", "TOKEN=1\n")
			const all = "grep -r '' . | sort"
			before := h.sh(all)
			result := h.one(patch("*** Update File: a.txt\n-one\n+1\n*** Delete File: gone.txt\n*** Add File: new.txt\n+new\n" + section))
			rig.Contains(t, result, "error: "+kind)
			rig.Equal(t, h.sh(all), before)
		})
	}
}

func TestAPatchIsAskedAboutOnceWithAllItsDiffs(t *testing.T) {
	h := newHarness(t, patching, `approval = "ask"`)
	h.Write("a.txt", "one\n")
	h.answers = []string{"Deny", "Allow"}
	both := patch("*** Update File: a.txt\n-one\n+1\n*** Add File: b.txt\n+new")
	h.run(agent.Request{}, both, both.After(func() { rig.Equal(t, h.Has("b.txt"), false) }))
	rig.Contains(t, h.questions[0].Text, "Edit a.txt, create b.txt?")
	rig.Contains(t, h.questions[0].Details, "-one", "+new")
	rig.Equal(t, h.Read("a.txt")+h.Read("b.txt"), "1\nnew\n")

	h = newHarness(t, patching, `approval = "read-only"`)
	rig.Failed(t, h.one(patch("*** Add File: b.txt\n+new")), "denied")
}

func TestAPatchSentToTheShellIsPointedToItsTool(t *testing.T) {
	h := newAuto(t, patching)
	result := h.one(Bash("touch ran && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+a\n*** End Patch\nEOF"))
	rig.Contains(t, result, "Call it as apply_patch(patch)")
	rig.Equal(t, h.Has("ran"), false)
}
