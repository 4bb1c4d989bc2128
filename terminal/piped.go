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

	"agentd/internal/text"
)

const maxPiped = 1 << 20

// ReadTask returns the words of the command line, with what is on standard input after them.
func ReadTask(ctx context.Context, args []string, resuming bool) (string, error) {
	words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-" })
	typed := strings.Join(words, " ")
	piped, err := readPiped(ctx, len(words) < len(args) || len(args) == 0 && !resuming && !IsTerminal(os.Stdin))
	if piped = strings.TrimSpace(text.LF(piped)); typed == "" || piped == "" {
		return typed + piped, err
	}
	return typed + "\n\nThis came with the task:\n" + text.Fence("", piped), err
}

// readPiped returns the text on standard input. Unless that is asked for, it takes care
// not to hang on an input that a script has merely left open, or to eat that of a loop.
func readPiped(ctx context.Context, asked bool) (string, error) {
	var patience <-chan time.Time
	switch info, err := os.Stdin.Stat(); {
	case asked:
	case err != nil:
		return "", nil
	case info.Mode().IsRegular():
		if offset, _ := os.Stdin.Seek(0, io.SeekCurrent); offset > 0 {
			return "", nil
		}
	case info.Mode()&fs.ModeNamedPipe != 0:
		patience = time.After(2 * time.Second)
	case info.Mode()&fs.ModeSocket != 0: // as Node.js gives to every child
		patience = time.After(100 * time.Millisecond)
	default:
		return "", nil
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
		data, err = io.ReadAll(io.LimitReader(input, maxPiped+1))
	}()
	for beginning := began; ; {
		select {
		case <-patience:
			Complain("nothing came on standard input, so the run starts without it. Add - to wait for it, or < " + os.DevNull + " not to.")
			return "", nil
		case <-beginning:
			beginning, patience = nil, nil
		case <-ctx.Done():
			return "", errCancelled
		case <-done:
			return decodePiped(data, err)
		}
	}
}

func decodePiped(data []byte, err error) (string, error) {
	content, _, isText := text.Decode(data)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read standard input: %w", err)
	case len(data) > maxPiped:
		return "", errors.New("standard input has more than 1 MiB. Put it in a file, and name that in the task")
	case !isText:
		return "", errors.New("standard input is not text")
	}
	return content, nil
}
