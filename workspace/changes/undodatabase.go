package changes

import (
	"slices"
	"strings"

	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// spareDatabases sees to it that the files of a database go back together or not at all, and
// never beneath a program that has them open.
func (j *Journal) spareDatabases(all []*reversal) {
	changed := map[string]bool{}
	for _, r := range all {
		changed[r.path] = true
	}
	finder := databaseFinder{known: func(path string) bool { return changed[path] || paths.Exists(path) }}
	byDatabase := map[database][]*reversal{}
	for _, r := range all {
		folder := paths.Innermost(j.files.Folders(), r.path)
		if db, isOne := finder.of(folder, r.path); isOne && r.isFile {
			byDatabase[db] = append(byDatabase[db], r)
		}
	}
	for db, parts := range byDatabase {
		if db.inUse() {
			leaveAllAlone(parts, Failed, "a program has its database open. Stop that program")
		} else if slices.ContainsFunc(parts, (*reversal).mustStay) || db.hasOtherLog(changed) {
			leaveAllAlone(parts, Conflict, "its database has been changed since")
		}
	}
}

func leaveAllAlone(reversals []*reversal, outcome, reason string) {
	for _, r := range reversals {
		if !r.isLeftAlone() {
			r.leaveAlone(outcome, reason)
		}
	}
}

// hasOtherLog reports whether a database has a log that undo knows nothing of, and that would
// be played over the older file.
func (d database) hasOtherLog(changed map[string]bool) bool {
	if d.isFolder || !paths.Exists(d.path) {
		return false
	}
	return slices.ContainsFunc(d.parts(), func(part string) bool {
		isLog := part != d.path && !strings.HasSuffix(part, "-shm")
		return isLog && !changed[part] && disk.StampAt(part).Size > 0
	})
}

// mustStay reports whether a path could not be taken back.
func (r *reversal) mustStay() bool {
	if r.isLeftAlone() {
		return true
	}
	_, _, _, err := r.plan()
	return err != nil || r.isPartial
}
