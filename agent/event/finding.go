package event

// Findings are those of a review that name a line of a file in the workspace.
type Findings struct {
	Findings []Finding `json:"findings"`
}

// A Finding is one fault that a review has found.
type Finding struct {
	Path     string `json:"path"`               // relative to the workspace
	Line     int    `json:"line"`               // from 1
	Severity string `json:"severity,omitempty"` // "high", "medium" or "low"
	Text     string `json:"text"`
}

func (Findings) Type() string { return "findings" }
