package tool

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"agentd/agent/message"
	"agentd/agent/policy"
	"agentd/agent/tool/notebook"
	"agentd/internal/fault"
	"agentd/internal/picture"
	"agentd/internal/secret"
	"agentd/internal/text"
)

var readFile = Spec{
	Name:        "read_file",
	Description: "Read a text file, or see an image. Each line comes after its number and a |, which are not part of the file.",
	Verb:        "Read",
	Kind:        Reads,
	Subject:     "path",
	ReadOnly:    true,
	ForHelper:   true,
	New:         func(Kit) Action { return &readAction{} },
}

type readAction struct {
	reading
	Offset int `json:"offset,omitzero" doc:"first line, from 1"`
	Limit  int `json:"limit,omitzero" doc:"number of lines"`
}

func (a *readAction) Validate(env Env) (string, error) {
	if a.Offset < 0 || a.Limit < 0 {
		return "", fault.New(fault.InvalidArgs, "offset and limit must not be negative. Leave them out to read from the start")
	}
	a.Offset = max(a.Offset, 1)
	if a.Offset > 1 {
		return fmt.Sprintf("%s:%d", env.Files.Name(a.Path), a.Offset), nil
	}
	return a.reading.Validate(env)
}

func (a *readAction) describe(c *Call, env Env) {
	a.reading.describe(c, env)
	c.Source = env.Files.Path(a.Path)
	if a.Offset > 1 {
		c.Line = a.Offset
	}
}

func (a *readAction) Decide(p *policy.Policy) policy.Decision { return p.Read(a.Path) }

func (a *readAction) Run(_ context.Context, env Env) (Result, error) {
	content, image, err := env.Files.ReadTextOrImage(a.Path)
	if err != nil {
		return Result{}, err
	}
	if image != nil {
		return showImage(env.Files.Name(a.Path), image)
	}
	if content == "" {
		return Result{Text: "[The file is empty]"}, nil
	}
	if notebook.Is(a.Path) {
		content = cellsOf(content, env.Secrets)
	}
	var out listing
	total := 0
	full := false
	for line := range text.FileLines(content) {
		total++
		if total < a.Offset || full {
			continue
		}
		full = !out.add(numbered(total, line, env.Secrets)) || out.lines == a.Limit
	}
	switch last := a.Offset + out.lines - 1; {
	case a.Offset > total:
		return Result{}, fault.New(fault.InvalidArgs, "offset %d is past the end. The file has %s", a.Offset, text.Count(total, "line"))
	case last < total:
		fmt.Fprintf(&out, "[Lines %d-%d of %d. For more, call again with offset %d]", a.Offset, last, total, last+1)
	}
	return Result{Text: out.String()}, nil
}

// cellsOf returns a notebook as the model reads it, or as it is if it is no valid one.
func cellsOf(content string, secrets *secret.Set) string {
	book, err := notebook.Parse(secrets.Conceal(content))
	if err != nil {
		return content
	}
	return book.Show()
}

func numbered(number int, line string, secrets *secret.Set) string {
	const maxLine = 8000
	line = strings.TrimRight(line, "\r\n")
	if len(line) > maxLine {
		line = fmt.Sprintf("%s… [The line has %d bytes and was cut. Use grep_files, or cut -b in bash, for the rest]", text.Head(secrets.Conceal(line), maxLine), len(line))
	}
	return strconv.Itoa(number) + "|" + strings.ToValidUTF8(line, "\uFFFD")
}

// LinesRead returns the lines of the file in a result of read_file, with their numbers and without.
func LinesRead(result string) (withNumbers, bare string) {
	var numberedLines, bareLines strings.Builder
	for line := range strings.Lines(result) {
		if _, rest, isOfFile := strings.Cut(line, "|"); isOfFile {
			numberedLines.WriteString(line)
			bareLines.WriteString(rest)
		}
	}
	return numberedLines.String(), bareLines.String()
}

func showImage(name string, file []byte) (Result, error) {
	images, caption, err := message.NewImages(name, file)
	switch {
	case errors.Is(err, picture.ErrTooLarge):
		return Result{}, fault.New(fault.TooLarge, "%v", err)
	case err != nil:
		return Result{}, fault.New(fault.Binary, "%v", err)
	}
	return Result{Text: fmt.Sprintf("[An image: %s]", caption), Images: images}, nil
}
