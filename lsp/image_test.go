package lsp_test

import (
	"encoding/base64"
	"os"
	"slices"
	"testing"

	"go.lsp.dev/uri"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func fileAt(path string) rig.Object { return rig.Object{"uri": uri.File(path)} }

func inBase64(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

func lastBody(p *rig.Project) string {
	requests := p.Model.Requests()
	return string(requests[len(requests)-1].Body)
}

func TestImagesGoWithAMessage(t *testing.T) {
	p, e := start(t, rig.EditorOptions{View: true}, rig.Seeing, `permissions.protected = ["private.png"]`)
	named, unnamed, outside, pasted, private := rig.PNG(40, 40, 1), rig.PNG(40, 40, 2), rig.PNG(40, 40, 3), rig.PNG(40, 40, 4), rig.PNG(40, 40, 5)
	context := []rig.Object{
		fileAt(p.Write("no extension", string(unnamed))),
		fileAt(p.Write("../Screen é.PNG", string(outside))),
		{"image": pasted, "name": "../../clip.png"},
		fileAt(p.Write("private.png", string(private))),
		fileAt(p.Write("logo.svg", "<svg>only text</svg>")),
	}
	argument := rig.Object{"prompt": "look", "uri": uri.File(p.Write("a.png", string(named))), "context": context}
	rig.Equal(t, e.AwaitState(e.Execute("agentd.send", argument).Session, "ended").Stop, "completed")
	rig.Contains(t, lastBody(p), inBase64(named), inBase64(unnamed), inBase64(outside), inBase64(pasted), "only text")
	rig.Lacks(t, lastBody(p), inBase64(private))
	e.AwaitMessage("agentd/view", `"clip.png (image)"`)
}

func TestAnImageNeedsNoWordsToStartSteerOrFollowUp(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, rig.Seeing)
	send := func(id string, seed byte) string {
		return e.Execute("agentd.send", rig.Object{"session": id, "context": []rig.Object{{"image": rig.PNG(40, 40, seed)}}}).Session
	}
	thoughts := make(chan string)
	p.Model.Play(rig.Pondering(thoughts, Say("One.")))
	id := send("", 1)
	thoughts <- "Hm."
	send(id, 2)
	close(thoughts)
	e.AwaitState(id, "ended")
	e.AwaitState(send(id, 3), "ended")
	rig.Contains(t, lastBody(p), inBase64(rig.PNG(40, 40, 1)), inBase64(rig.PNG(40, 40, 2)), inBase64(rig.PNG(40, 40, 3)))
}

func TestABadImageIsRefusedBeforeAnythingStarts(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	ofSize := func(name string, size int64) rig.Object {
		rig.Must(t, os.Truncate(p.Write(name, ""), size))
		return fileAt(p.Path(name))
	}
	p.Write("folder.png/a", "")
	for want, context := range map[string][]rig.Object{
		"cut.png is a broken PNG":     {fileAt(p.Write("cut.png", string(rig.PNG(40, 40, 1)[:200])))},
		"words.jpg is not an image":   {fileAt(p.Write("words.jpg", "words"))},
		"empty.png is empty":          {ofSize("empty.png", 0)},
		"huge.png is too large":       {ofSize("huge.png", 33<<20)},
		"128 MiB together":            slices.Repeat([]rig.Object{ofSize("large.png", 30<<20)}, 1000),
		"missing.png":                 {fileAt(p.Path("missing.png"))},
		"folder.png is not a regular": {fileAt(p.Path("folder.png"))},
		"must be in base64":           {{"image": "data:image/png;base64,AAAA"}},
		"the pasted image is empty":   {{"image": ""}},
	} {
		rig.Contains(t, execute(e, "agentd.send", rig.Object{"prompt": "look", "context": context}), want)
	}
	rig.Equal(t, result(e, "agentd.sessions"), "[]")
}

func TestARunElsewhereGetsAnImageOnlyByItsPath(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	thoughts := make(chan string)
	p.Model.Play(rig.Pondering(thoughts, Say("One.")))
	id := e.Execute("agentd.ask", "go").Session
	thoughts <- "Hm."

	other := newEditor(p, rig.EditorOptions{})
	image := rig.PNG(40, 40, 1)
	with := func(item rig.Object) rig.Object {
		return rig.Object{"session": id, "prompt": "look", "context": []rig.Object{item}}
	}
	rig.Contains(t, execute(other, "agentd.send", with(rig.Object{"image": image})), "another process runs this session")
	other.Execute("agentd.send", with(fileAt(p.Write("a.png", string(image)))))
	close(thoughts)
	e.AwaitState(id, "ended")
	rig.Contains(t, lastRequest(p, "user"), "See the image "+p.Path("a.png"))
}
