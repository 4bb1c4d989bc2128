package agent

import "agentd/agent/tool/language"

// Languages are an editor's own language servers. With them, the model hears of the errors
// that its edits bring, and can ask for definitions, references and a rename.
type Languages = language.Servers

// The types that [Languages] deals in.
type (
	// A Cursor is a place in a file's text.
	Cursor = language.Cursor
	// A Location is a line of a file, with what is wrong there if it is an error.
	Location = language.Location
	// A Rewrite is what a rename does to one file.
	Rewrite = language.Rewrite
)
