package chat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/agent"
	"agentd/internal/picture"
	"agentd/internal/text"
	"agentd/terminal"
	"agentd/terminal/styled"
)

// An attachment goes with a message: a file, or the output of a command of the user's.
type attachment struct {
	name  string
	focus agent.Focus
}

func (m *model) attach(files []agent.Focus) { m.tray = withFiles(m.tray, files) }

// withFiles returns attachments with some files more, each of which takes the place of an older copy.
func withFiles(attached []attachment, files []agent.Focus) []attachment {
	attached = slices.Clone(attached)
	for _, file := range files {
		name := "an image"
		if file.Path != "" {
			name = filepath.Base(file.Path)
			attached = slices.DeleteFunc(attached, func(held attachment) bool { return held.focus.Path == file.Path })
		}
		attached = append(attached, attachment{name: name, focus: file})
	}
	return attached
}

func fociOf(attached []attachment) (foci []agent.Focus) {
	for _, a := range attached {
		foci = append(foci, a.focus)
	}
	return foci
}

func namesOf(attached []attachment) (names []string) {
	for _, a := range attached {
		names = append(names, a.name)
	}
	return names
}

// expectRowOf has a message's row name its attachments as the tray did.
func (m *model) expectRowOf(msg message) {
	if len(msg.attached) > 0 {
		m.transcript.attached = append(m.transcript.attached, namesOf(msg.attached))
	}
}

// dropAttachment takes the last one out of the tray, at the second press of a key.
func (m *model) dropAttachment() {
	if last := len(m.tray) - 1; last >= 0 && m.isPressedAgain("backspace", "Backspace again leaves out "+m.tray[last].name) {
		m.tray = m.tray[:last]
	}
}

func (m *model) trayLines() []string {
	if len(m.tray) == 0 {
		return nil
	}
	return []string{styled.Faint.Paint("  Goes with your next message: ") + styled.Plain.Paint(strings.Join(namesOf(m.tray), ", "))}
}

var mentionPattern = text.Pattern(`(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))`)

// mentionOf returns how a file is mentioned.
func mentionOf(name string) string {
	if strings.ContainsAny(name, " \t") {
		return `@"` + name + `"`
	}
	return "@" + name
}

// readMentions returns the files of the workspace that a message names after an @. Any other such
// word is only a word, and so is a file that is too large to pay for unread.
func readMentions(folder, words string) (files []agent.Focus) {
	const mostBytes = 100 << 10
	root, err := os.OpenRoot(folder) // no link leads out of it
	if err != nil {
		return nil
	}
	defer root.Close()
	for _, match := range mentionPattern().FindAllStringSubmatch(words, -1) {
		name := match[1] + match[2]
		info, err := root.Stat(name)
		if err != nil {
			name = strings.TrimRight(name, ".,;:?!)")
			info, err = root.Stat(name)
		}
		if err != nil || info.Size() > mostBytes && !picture.Named(name) {
			continue
		}
		if file, err := terminal.ReadFiles([]string{filepath.Join(folder, name)}); err == nil {
			files = append(files, file...)
		}
	}
	return files
}
