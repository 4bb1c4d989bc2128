package vscode

import (
	"encoding/base64"
	"os"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func reasoningIsFolded(_ *testing.T, e *editor) {
	thoughts := make(chan string, 3)
	e.begin("Think", rig.Pondering(thoughts, scripted.Say("Decided.")))
	thoughts <- "The retry loop starts at 1, so it makes one attempt too few.\n\n<img src=x onerror=alert(1)> is only **text**. Now the delay"
	e.do("see", "panelReasoning", "Now the delay")
	thoughts <- ", which never grows"
	e.do("see", "panelReasoning", "Now the delay, which never grows")
	e.do("see", "status", "which never grows")
	e.do("count", "panelThoughts", "", 0)
	e.do("screenshots", "reasoning")

	e.do("click", "panelInput", "")
	e.activate("Shift+Tab", "Reasoning")
	e.do("see", "panelThoughts", "<img src=x onerror=alert(1)> is only **text**")
	thoughts <- ".\nKeeping it"
	e.do("see", "panelThoughts", "never grows.Keeping it")
	e.do("focusOn", "Reasoning")
	e.do("selectWord", "Keeping it")
	thoughts <- " open."
	close(thoughts)
	e.do("see", "panelEnding", "Completed")
	e.do("see", "panelThoughts", "never grows.Keeping it open.")
	e.do("selected", "Keeping")
	e.do("count", "panelLoader", "", 0)
	e.do("screenshot", "reasoning-unfolded")
	e.do("click", "panelReasoning", "")
	e.do("gone", "panelThoughts", "")
}

func effortAndCaptions(_ *testing.T, e *editor) {
	e.Configure("model.input_price = 3", "model.output_price = 15")
	defer e.Configure()
	answer, release := e.held(scripted.Say("Thought little."))
	e.begin("Go", answer)
	e.do("see", "panelActivity", "Thinking")
	e.do("click", "panelSwitch", "Effort: default")
	e.do("click", "pick", "high")
	e.do("see", "panelSwitch", "Effort: default(next run: high)")
	release()
	e.do("see", "status", "scripted · effort high · contained")
	e.do("reload")
	e.do("see", "panelSwitch", "Effort: high")
	e.do("click", "panelSwitch", "scripted")
	e.do("see", "pick", "in use · $3 in, $15 out")
	e.do("screenshot", "models")
	e.do("press", "Escape")
	e.do("palette", "agentd: Switch Effort")
	e.do("click", "pick", "Back to the settings")
	e.do("see", "panelSwitch", "Effort: default")
}

func images(t *testing.T, e *editor) {
	e.Configure(rig.Seeing)
	defer e.Configure()
	pasted, dropped, picked := rig.PNG(48, 40, 1), rig.PNG(40, 40, 2), rig.PNG(40, 40, 3)
	first, release := e.held(scripted.Say("Seen one."))
	e.Model.Play(first, scripted.Say("Seen all."))
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")

	e.do("dropFile", e.Write("../notes.pdf", "%PDF"))
	e.do("told", "notes.pdf is not an image")
	rig.Must(t, os.Truncate(e.Write("../huge.png", ""), 33<<20))
	e.do("dropFile", e.Path("../huge.png"))
	e.do("told", "huge.png is too large")
	e.do("dropFile", e.Write("../cut.png", string(dropped[:200])))
	e.do("see", "panelChip", "cut.png")
	e.do("pasteImage", e.Write("../pasted.png", string(pasted)))
	e.do("see", "panelThumbnail", "image.png")
	e.do("say", "My careful words")
	e.do("told", "cut.png is a broken PNG image")
	e.do("draft", "My careful words")
	e.do("screenshots", "images")
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("click", "panelInput", "")
	e.activate("Shift+Tab", "Remove cut.png")
	e.do("gone", "panelChip", "cut.png")
	e.do("press", "Enter")
	e.do("see", "panelRow", "My careful wordsimage.png")
	e.do("see", "panelActivity", "Thinking")

	// These steer the run, with no words.
	e.do("dropFile", e.Write("../dropped.png", string(dropped)))
	e.do("see", "panelThumbnail", "dropped.png")
	e.Write("src/picked.png", string(picked))
	e.do("goTo", "src/retry.py") // the dialog starts in its folder
	e.do("palette", "agentd: Attach an Image")
	e.do("click", "pick", "picked.png")
	e.do("see", "panelChip", "picked.png")
	e.do("dragToPanel", "tab", "retry.py")
	e.do("see", "panelChip", "retry.py")
	e.do("say", "")
	e.do("see", "panelQueue", "[image: dropped.png] [image: picked.png]")
	release()
	e.do("see", "panelRow", "Seen all.")
	requests := e.Model.Requests()
	rig.Contains(t, string(requests[len(requests)-1].Body),
		"48×40", base64.StdEncoding.EncodeToString(dropped), base64.StdEncoding.EncodeToString(picked), "raise Needle")
	e.do("palette", "View: Close All Editor Groups")
}
