package workspace

import (
	"slices"
	"strings"

	"agentd/workspace/changes"
	"agentd/workspace/files"
)

// spareDatabases sees to it that the files of a database go back together or not at all, and
// never beneath a program that has them open.
func (v *View) spareDatabases(all []*reversal) {
	changed := map[string]bool{}
	for _, u := range all {
		changed[u.resolved] = true
	}
	databases := changes.Databases{Known: func(path string) bool { return changed[path] || files.Exists(path) }}
	parts := map[changes.Database][]*reversal{}
	for _, u := range all {
		if database, isOne := databases.Of(files.Innermost(v.ws.Folders(), u.resolved), u.resolved); isOne && u.isFile {
			parts[database] = append(parts[database], u)
		}
	}
	for database, its := range parts {
		outcome, reason := "conflict", "its database has been changed since"
		switch {
		case database.InUse():
			outcome, reason = "failed", "a program has its database open. Stop that program"
		case !slices.ContainsFunc(its, (*reversal).stays) && !hasOtherLog(database, changed):
			continue
		}
		for _, u := range its {
			if u.Reason == "" {
				u.Outcome, u.Reason = outcome, reason
			}
		}
	}
}

// hasOtherLog reports whether a database has a log that undo knows nothing of, and that would
// be played over the older file.
func hasOtherLog(database changes.Database, changed map[string]bool) bool {
	return !database.IsFolder && files.Exists(database.Path) && slices.ContainsFunc(database.Parts()[1:], func(log string) bool {
		return !changed[log] && !strings.HasSuffix(log, "-shm") && stampAt(log).size > 0
	})
}

// stays reports whether a path could not be taken back.
func (u *reversal) stays() bool {
	if u.Reason != "" {
		return true
	}
	s, err := u.view.itself(u.resolved, undoing)
	if err != nil {
		return true
	}
	now, uncovered := s.current()
	_, err = u.view.rewind(now, u.history)
	return uncovered != "" || err != nil
}
