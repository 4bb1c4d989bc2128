package text

import "strings"

// A FileDiff is the part of a unified diff that is about one file.
type FileDiff struct {
	Name  string
	Hunks string // from its first @@ line on
}

// FileDiffs splits the results of [Unified] that have been joined.
func FileDiffs(joined string) []FileDiff {
	var all []FileDiff
	lines := strings.SplitAfter(joined, "\n")
	var starts []int
	for i := 0; i+2 < len(lines); i++ {
		name, isOld := strings.CutPrefix(lines[i], "--- ")
		if isOld && lines[i+1] == "+++ "+name && strings.HasPrefix(lines[i+2], "@@ ") {
			all = append(all, FileDiff{Name: strings.TrimSuffix(name, "\n")})
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(lines))
	for i := range all {
		all[i].Hunks = strings.Join(lines[starts[i]+2:starts[i+1]], "")
	}
	return all
}
