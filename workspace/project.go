package workspace

import "agentd/workspace/paths"

// A Project is what sessions, trust and grants belong to. It is the same wherever it is checked out.
type Project struct {
	// Path is the real path of the folder that the user opened. It is the project's identity:
	// its files are at the root of a [Checkout], which may be elsewhere.
	Path string
}

// ProjectAt returns the project of a folder that the user opened.
func ProjectAt(dir string) Project { return Project{Path: paths.Real(dir)} }
