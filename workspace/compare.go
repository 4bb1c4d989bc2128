package workspace

import (
	"context"
	"os"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
	"agentd/workspace/git"
)

// compare makes a file's diff itself, so that it has unsaved text, no secret file, and nothing of a
// filter's or a diff driver's. It adds the secrets on both sides to the subject.
func (c *Checkout) compare(ctx context.Context, subject *Subject, d git.Difference) ChangedFile {
	file := ChangedFile{Name: d.Name}
	if d.OldMode == git.ModeSubmodule || d.NewMode == git.ModeSubmodule {
		file.Remark = "a submodule, at another commit"
		return file
	}
	before, wasText := c.committed(ctx, subject.from, d.OldName)
	after, isText := c.committed(ctx, subject.to, d.Name)
	link, linkErr := os.Readlink(c.Files.Abs(d.Name))
	isLink := d.NewMode == git.ModeLink || subject.to == "" && linkErr == nil
	var refusal error
	switch {
	case subject.to == "" && isLink:
		after = link
	case subject.to == "":
		after, refusal = c.Files.Peek(d.Name)
		isText = refusal == nil || fault.KindOf(refusal) == fault.NotFound
	}
	oldSecrets, wasSecret := files.SecretsInVersion(c.Files.Abs(d.OldName), before)
	newSecrets, isSecret := files.SecretsInVersion(c.Files.Abs(d.Name), after)
	subject.Secrets = append(subject.Secrets, oldSecrets...)
	subject.Secrets = append(subject.Secrets, newSecrets...)
	switch {
	case wasSecret || isSecret || fault.KindOf(refusal) == fault.Denied:
		file.Remark = "closed to you"
	case !wasText || !isText:
		file.Remark = "binary or large"
	case isLink:
		file.Remark = "now a link to " + after
	default:
		file.Diff = text.Unified(d.Name, text.LF(before), text.LF(after))
		file.Remark = remarkOn(d, before, after)
	}
	const longestRemoval = 2000
	if d.NewMode == git.ModeAbsent && len(file.Diff) > longestRemoval {
		file.Diff = "" // the room is better spent on what is there
	}
	return file
}

func (c *Checkout) committed(ctx context.Context, commit, name string) (content string, isText bool) {
	if commit == "" {
		return "", true
	}
	content, _, isText = text.Decode([]byte(c.Commands.Git().Content(ctx, c.Root, commit, name)))
	return content, isText
}

// remarkOn says what the diff of a text does not.
func remarkOn(d git.Difference, before, after string) string {
	var remarks []string
	isNew := d.OldMode == "" || d.OldMode == git.ModeAbsent
	if d.OldName != d.Name {
		remarks = append(remarks, "renamed from "+d.OldName)
	}
	switch {
	case d.NewMode == git.ModeAbsent:
		remarks = append(remarks, "deleted")
	case !isNew && d.OldMode != d.NewMode:
		remarks = append(remarks, "its mode was "+d.OldMode+" and is "+d.NewMode)
	case isNew && before == "" && after == "":
		remarks = append(remarks, "new and empty")
	case before != after && text.LF(before) == text.LF(after):
		remarks = append(remarks, "only its line endings differ")
	case before == after && len(remarks) == 0:
		remarks = append(remarks, "the same text here; see git's index and the file's encoding")
	}
	return strings.Join(remarks, ", ")
}
