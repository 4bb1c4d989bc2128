package buffers

import (
	"slices"

	"agentd/internal/text"
	"agentd/workspace/internal/disk"
)

// An unsaved buffer can hold both the agent's edits and the user's typing. Its edit log tells them apart.

// WithoutTyping returns the text on disk with the agent's unsaved edits in it, and nothing that the
// user has typed and not saved. It reports false if an edit is of such typing.
func (f *File) WithoutTyping() (string, bool) {
	if !f.Unsaved {
		return f.Text, true
	}
	content, _, _ := text.Decode(f.Data)
	edits := f.Buffer.edits.all()
	if usersText, separable := withoutEdits(f.Text, edits); separable {
		if merged, fits := carryOver(usersText, f.Text, content); fits {
			return merged, true
		}
	}
	// The user has typed on the agent's lines, so its edits are made again as they were.
	for _, edit := range edits {
		var fits bool
		if content, fits = carryOver(edit.before, edit.after, content); !fits {
			return "", false
		}
	}
	return content, true
}

// IsFromEditor reports whether the file's text was last changed in the editor, and not by another program.
func (f *File) IsFromEditor() bool {
	return f.Unsaved || f.Buffer != nil && f.Info != nil && f.Buffer.lastSave == disk.StampOf(f.Info)
}

// withoutEdits returns the user's part of a text. An edit that never arrived, or that the user
// has undone, drops out here. If the two cannot be told apart, it is the text before all edits.
func withoutEdits(content string, edits []*loggedEdit) (usersText string, separable bool) {
	for _, edit := range slices.Backward(edits) {
		content, separable = text.Merge(edit.after, content, edit.before)
		if !separable {
			return edits[0].before, false
		}
	}
	return content, true
}

// carryOver makes the change from before to after in the disk's text.
func carryOver(before, after, onDisk string) (merged string, fits bool) {
	if text.Same(before, onDisk) {
		return text.KeepEndings(onDisk, after), true
	}
	return text.Merge(before, onDisk, after)
}
