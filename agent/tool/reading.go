package tool

import "strings"

// A reading is the part of an [Action] that the tools which read one path share.
type reading struct {
	Path string `json:"path"`
}

func (a *reading) Validate(env Env) (string, error) { return env.Files.Name(a.Path), nil }

func (a *reading) describe(c *Call, _ Env) {
	c.Path = a.Path
	c.explores(c.Subject)
}

// A listing collects lines until they would not fit a result.
type listing struct {
	strings.Builder
	lines int
}

func (l *listing) add(line string) bool {
	if l.Len()+len(line) >= MaxText {
		return false
	}
	l.WriteString(line)
	l.WriteByte('\n')
	l.lines++
	return true
}
