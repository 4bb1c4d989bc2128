package terminal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/agent"
	"agentd/internal/picture"
)

const attachCommand = "/attach"

// A tray holds the files that go with the user's next message.
type tray struct{ files []agent.Focus }

func (t *tray) empty() { t.files = nil }

// take attaches the files that something typed names, and returns the message that is left to
// send. There is none if it only names files, or if one of them is refused.
func (t *tray) take(typed string) (message string) {
	files, message, err := ReadAttachments(typed)
	if err != nil {
		Complain(err.Error())
		if message != "" {
			Complain("the message was not sent. To only mention an image, put its path in `backticks`.")
		}
		return ""
	}
	for _, file := range files {
		t.files = slices.DeleteFunc(t.files, func(held agent.Focus) bool { return held.Path == file.Path })
		t.files = append(t.files, file)
		words := "Attached " + filepath.Base(file.Path) + "."
		if message == "" {
			words += " It goes with your next message."
		}
		fmt.Fprintln(os.Stderr, styleFor(os.Stderr).paint(faint, words))
	}
	return message
}

// ReadAttachments returns the files that something typed attaches, and the message that is left.
func ReadAttachments(typed string) (files []agent.Focus, message string, err error) {
	paths, message, err := attachmentsIn(typed)
	if err == nil {
		files, err = ReadFiles(paths)
	}
	return files, message, err
}

// IsAttachLine reports whether a line is the command that attaches files.
func IsAttachLine(line string) bool {
	command, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return command == attachCommand
}

// attachmentsIn returns the files that the lines of a message attach, and the rest of it.
func attachmentsIn(typed string) (paths []string, message string, err error) {
	var kept []string
	for line := range strings.SplitSeq(typed, "\n") {
		command, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		if command == attachCommand {
			named := namedFiles(strings.TrimSpace(arguments))
			if len(named) == 0 {
				err = errors.New("name a file, as in: /attach shot.png")
			}
			paths = append(paths, named...)
			continue
		}
		dropped, alone := droppedImages(line)
		paths = append(paths, dropped...)
		if !alone {
			kept = append(kept, line)
		}
	}
	return paths, strings.TrimSpace(strings.Join(kept, "\n")), err
}

// namedFiles returns the paths in the arguments of a command.
func namedFiles(arguments string) (paths []string) {
	if path := expand(arguments); isFile(path) { // its spaces need no quotes
		return []string{path}
	}
	for _, word := range wordsOf(arguments) {
		paths = append(paths, pathOf(word))
	}
	return paths
}

// droppedImages returns the images whose full paths are in a line, as a terminal writes them for a
// dropped file, and whether the line has nothing else. A relative path is only a mention.
func droppedImages(line string) (paths []string, alone bool) {
	isImage := func(path string) bool { return filepath.IsAbs(path) && picture.Named(path) && isFile(path) }
	if path := expand(strings.TrimSpace(line)); isImage(path) { // pasted from a file manager, so with no quotes
		return []string{path}, true
	}
	words := wordsOf(line)
	for _, word := range words {
		if path := pathOf(word); isImage(path) {
			paths = append(paths, path)
		}
	}
	return paths, len(paths) > 0 && len(paths) == len(words)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
