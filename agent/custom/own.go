package custom

import (
	"errors"
	"os"

	"agentd/internal/text"
)

// ReadOwn reads a file that the user keeps beside their settings.
func ReadOwn(path string) (string, error) {
	const most = 1 << 20
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > most {
		return "", errors.New("it is no regular file of at most 1 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	content, _, isText := text.Decode(data)
	if !isText {
		return "", errors.New("it is a binary file")
	}
	return content, nil
}
