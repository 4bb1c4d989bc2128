package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"agentd/agent"
	"agentd/internal/picture"
	"agentd/internal/text"
)

// ReadTask gives a request the words of the command line, and what is on standard input: a text
// comes after them, and an image is attached.
func ReadTask(ctx context.Context, args []string, req *agent.Request) error {
	words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-" })
	typed := strings.Join(words, " ")
	data, err := readPiped(ctx, len(words) < len(args) || len(args) == 0 && req.Session == "" && !IsTerminal(os.Stdin))
	if err != nil {
		return err
	}
	req.Prompt = typed
	if picture.Is(data) {
		req.Context = append(req.Context, agent.Focus{Image: data})
		return nil
	}
	piped, err := decodePiped(data)
	if typed == "" || piped == "" {
		req.Prompt += piped
	} else {
		req.Prompt += "\n\nThis came with the task:\n" + text.Fence("", piped)
	}
	return err
}

// readPiped returns what is on standard input. Unless that is asked for, it takes care
// not to hang on an input that a script has merely left open, or to eat that of a loop.
func readPiped(ctx context.Context, asked bool) ([]byte, error) {
	var patience <-chan time.Time
	switch info, err := os.Stdin.Stat(); {
	case asked:
	case err != nil:
		return nil, nil
	case info.Mode().IsRegular():
		if offset, _ := os.Stdin.Seek(0, io.SeekCurrent); offset > 0 {
			return nil, nil
		}
	case info.Mode()&fs.ModeNamedPipe != 0:
		patience = time.After(2 * time.Second)
	case info.Mode()&fs.ModeSocket != 0: // as Node.js gives to every child
		patience = time.After(100 * time.Millisecond)
	default:
		return nil, nil
	}
	var (
		data        []byte
		err         error
		began, done = make(chan struct{}), make(chan struct{})
	)
	go func() {
		defer close(done)
		input := bufio.NewReader(os.Stdin)
		_, _ = input.Peek(1)
		close(began)
		data, err = readAttachment(input)
	}()
	for beginning := began; ; {
		select {
		case <-patience:
			Complain("nothing came on standard input, so the run starts without it. Add - to wait for it, or < " + os.DevNull + " not to.")
			return nil, nil
		case <-beginning:
			beginning, patience = nil, nil
		case <-ctx.Done():
			return nil, ErrCancelled
		case <-done:
			if err != nil {
				return nil, fmt.Errorf("cannot read standard input: %w", err)
			}
			return data, nil
		}
	}
}

func decodePiped(data []byte) (string, error) {
	content, _, isText := text.Decode(data)
	switch {
	case len(data) > maxText:
		return "", errors.New("standard input has more than 1 MiB. Put it in a file, and name that in the task")
	case !isText:
		return "", errors.New("standard input is not text, and not an image")
	}
	return strings.TrimSpace(text.LF(content)), nil
}
