package changes

// A Brought is what became of one file when the changes of one checkout were merged into another.
type Brought struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome"`          // one of those below, or [Removed], [Unchanged], [Conflict] or [Failed]
	Reason  string `json:"reason,omitempty"` // for an outcome in which the file was left alone
	Unsaved bool   `json:"unsaved,omitempty"`
}

// The outcomes that only a merge has.
const (
	Written = "wrote"
	Marked  = "marked"  // it has both versions, between conflict markers
	Skipped = "skipped" // no merge can bring it
)

// A Version is one file at one moment. It is made to be stored as JSON.
type Version struct {
	Path storedPath `json:"path"`
	File *snapshot  `json:"file,omitempty"` // nil if there was none
}
