package tool

import (
	"fmt"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
)

var editFile = Spec{
	Name:        "edit_file",
	Description: "Replace old with new in a file. old must be copied exactly and stand in one place only.",
	Verb:        "Edit",
	Kind:        Edits,
	Subject:     "path",
	Unlisted:    func(kit Kit) bool { return kit.Patches },
	New:         func(Kit) Action { return &editAction{} },
}

type editAction struct {
	changing
	Old   string        `json:"old,omitzero" doc:"the text that is there now"`
	New   *string       `json:"new,omitzero" doc:"the text to put in its place"`
	All   bool          `json:"replace_all,omitzero" doc:"replace every match"`
	Edits []replacement `json:"edits,omitzero" doc:"several, in place of old and new; made in order, all or none"`
}

// A replacement is one edit. New is nil if it was left out, which must not be taken for a deletion.
type replacement struct {
	Old string  `json:"old"`
	New *string `json:"new"`
	All bool    `json:"replace_all,omitzero"`
}

func (a *editAction) Validate(env Env) (string, error) {
	edits := a.Edits
	// Some models fill in every parameter, and so send an empty old beside their edits.
	if a.Old != "" || len(edits) == 0 {
		edits = append([]replacement{{a.Old, a.New, a.All}}, edits...)
	}
	for _, e := range edits {
		if e.New == nil {
			return "", fault.New(fault.InvalidArgs, "new is missing. Call it as edit_file(path, old, new), or with edits: a list of {old, new}")
		}
	}
	a.revision = revision{env: env, path: a.Path}
	a.op = files.Rewrite(a.Path, func(content string) (string, error) {
		return a.revision.apply(content, func(shown string) (string, error) { return a.replaceEach(shown, edits) })
	})
	return env.Files.Name(a.Path), nil
}

func (a *editAction) replaceEach(shown string, edits []replacement) (string, error) {
	total := 0
	for i, e := range edits {
		next, places, err := a.revision.replace(shown, e.Old, *e.New, e.All || a.All)
		if err != nil && len(edits) > 1 {
			return "", inPart(err, fmt.Sprintf("edit %d of %d", i+1, len(edits)))
		}
		if err != nil {
			return "", err
		}
		shown = next
		total += places
	}
	if a.All || total > 1 {
		a.detail = " in " + text.Count(total, "place")
	}
	return shown, nil
}

func (a *editAction) fallback(string) string {
	return useInstead("read_file", map[string]string{"path": a.Path}) + " Then give write_file the whole new text."
}
