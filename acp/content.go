package acp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/internal/text"
)

// A message is what the user has sent.
type message struct {
	text    string
	context []agent.Focus
}

// messageOf puts the blocks of a prompt together. A file is named where it stood
// in the text. A link is no more than that: the agent reads it, within its boundary.
func (s *openSession) messageOf(blocks []sdk.ContentBlock) (message, error) {
	var m message
	var prompt, attached strings.Builder
	hasImage := false
	mention := func(uri string) (agent.Focus, bool) {
		name := uri
		focus, isFile := parseURI(uri)
		if isFile {
			name = s.name(focus)
		}
		if strings.TrimRight(prompt.String(), " \n(") == prompt.String() {
			prompt.WriteByte(' ')
		}
		prompt.WriteString(text.CodeSpan(name))
		return focus, isFile
	}
	for i, block := range blocks {
		switch {
		case block.Text != nil:
			if i > 0 && blocks[i-1].Text != nil {
				prompt.WriteByte('\n')
			}
			prompt.WriteString(block.Text.Text)
		case block.ResourceLink != nil:
			mention(block.ResourceLink.Uri)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			resource := block.Resource.Resource.TextResourceContents
			if focus, isFile := mention(resource.Uri); isFile {
				focus.Text, focus.Last = resource.Text, focus.First+len(text.Lines(resource.Text))-1
				m.context = append(m.context, focus)
			} else {
				fmt.Fprintf(&attached, "\n\n%s:\n%s", text.CodeSpan(resource.Uri), text.Fence("", resource.Text))
			}
		case block.Image != nil || block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			focus, err := imageIn(block)
			if err != nil {
				return m, err
			}
			m.context = append(m.context, focus)
			hasImage = true
		default:
			return m, errors.New("agentd takes only text and images. Remove the sound, and send the message again")
		}
	}
	if m.text = strings.TrimSpace(prompt.String()) + attached.String(); m.text == "" && !hasImage {
		return m, errors.New("the message is empty. Say what the agent should do")
	}
	return m, nil
}

// imageIn returns the image of an image block or a binary resource. What it is goes by its
// content, and its URI is only a name.
func imageIn(block sdk.ContentBlock) (agent.Focus, error) {
	var encoded, uri string
	if block.Image == nil {
		encoded = block.Resource.Resource.BlobResourceContents.Blob
		uri = block.Resource.Resource.BlobResourceContents.Uri
	} else {
		encoded = block.Image.Data
		if block.Image.Uri != nil {
			uri = *block.Image.Uri
		}
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return agent.Focus{}, fmt.Errorf("an attached image is broken, since its data is not base64: %w", err)
	}
	file, _ := parseURI(uri)
	focus := agent.Focus{Path: file.Path, Image: data}
	err = focus.TakeIn()
	return focus, err
}

// parseURI returns the file that a URI names. A selection has its lines in the fragment,
// as in L3:9 or L3-L9.
func parseURI(uri string) (focus agent.Focus, isFile bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Path == "" {
		return focus, false
	}
	path := u.Path
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:] // /C:/work
	}
	focus = agent.Focus{Path: filepath.FromSlash(path), First: 1}
	if lines := strings.FieldsFunc(u.Fragment, func(r rune) bool { return strings.ContainsRune("L:-", r) }); len(lines) > 0 {
		if first, err := strconv.Atoi(lines[0]); err == nil && first > 0 {
			focus.First, focus.Selected = first, true
			focus.Last, _ = strconv.Atoi(lines[len(lines)-1])
		}
	}
	return focus, true
}

// name returns what the model calls a file or a selection.
func (s *openSession) name(focus agent.Focus) string {
	name := focus.Path
	if below, err := filepath.Rel(s.files.path(s.dir), name); err == nil && filepath.IsLocal(below) {
		name = filepath.ToSlash(below)
	}
	switch {
	case focus.Last > focus.First:
		return fmt.Sprintf("%s:%d-%d", name, focus.First, focus.Last)
	case focus.Selected:
		return fmt.Sprintf("%s:%d", name, focus.First)
	}
	return name
}
