package changes

import "strings"

// Texts is a [Store], which may be nil, as [files.Texts].
type Texts struct{ Store Store }

// KeepText returns the id of a text, or "" if it cannot be kept.
func (t Texts) KeepText(content string) (id string) {
	if t.Store == nil {
		return ""
	}
	id, err := t.Store.Put(strings.NewReader(content), int64(len(content)))
	if err != nil {
		return ""
	}
	return id
}

// Text returns what KeepText has kept.
func (t Texts) Text(id string) (content string, ok bool) {
	var kept strings.Builder
	if t.Store == nil || t.Store.WriteTo(&kept, id) != nil {
		return "", false
	}
	return kept.String(), true
}
