package config

// An EditFormat is how a model changes a part of a file. The empty one leaves that to the catalogue.
type EditFormat string

// The formats.
const (
	Replace EditFormat = "replace" // with edit_file
	Patch   EditFormat = "patch"   // with apply_patch
)
