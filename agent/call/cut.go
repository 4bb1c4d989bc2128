package call

import (
	"fmt"
	"strings"

	"agentd/internal/text"
)

const (
	// maxResult is the limit of 32 KiB, less room for the guard's advice.
	maxResult = 32<<10 - 600

	// What is shown of a longer result. A command says most at its end.
	headSize = 8 << 10
	tailSize = 20 << 10
)

// cut holds a redacted result to its limit. It saves the whole of a longer one, and returns its
// two ends and the path of that file. Tools that can be asked for the next part cut their own.
func (e *Executor) cut(result string) (shown, saved string) {
	if len(result) <= maxResult {
		return result, ""
	}
	head, tail := endsOf(result)
	line := strings.Count(head, "\n") + 1
	saved, err := e.SaveOutput(result)
	advice := fmt.Sprintf("They are in %s from line %d. Use read_file or grep_files on it", saved, line)
	if err != nil {
		advice = fmt.Sprintf("They could not be saved: %v. To see them, filter the output with grep, head or tail", err)
	}
	note := fmt.Sprintf("[%d bytes of output were cut here. %s]", len(result)-len(head)-len(tail), advice)
	return strings.TrimSuffix(head, "\n") + "\n" + note + "\n" + tail, saved
}

// endsOf cuts between lines, unless that would lose much.
func endsOf(result string) (head, tail string) {
	const slack = 1 << 10
	head = text.Head(result, headSize)
	if i := strings.LastIndexByte(head, '\n'); i >= len(head)-slack {
		head = head[:i+1]
	}
	tail = strings.ToValidUTF8(result[len(result)-tailSize:], "")
	if i := strings.IndexByte(tail, '\n'); i < slack {
		tail = tail[i+1:]
	}
	return head, tail
}
