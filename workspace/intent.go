package workspace

import (
	"os"
	"time"

	"agentd/workspace/files"
)

// maxIntents bounds what one command adds to the log, and the time that this costs it.
const maxIntents = 1000

// intend announces a change that is about to be made: see [Rules.Intend].
func (v *View) intend(d Delta) {
	if v.rules.Intend != nil {
		v.rules.Intend(d)
	}
}

// Settle works out what came of a change that was announced at some time, if a crash
// kept anyone from seeing. It reports false if nothing did.
func (v *View) Settle(d Delta, announced time.Time) (Delta, bool) {
	const moment = 2 * time.Second // what was written later may be the user's
	resolved := string(d.Path)
	t := target{resolved: resolved, folder: files.Innermost(v.ws.Folders(), resolved)}
	if t.folder == "" || !d.Covered() || d.InBuffer {
		return d, t.folder != ""
	}
	now, uncovered := t.snapshot()
	if uncovered == "" && same(d.Before, now) {
		return d, false
	}
	if d.Guessed { // a command's, whose outcome was not known
		if info, err := os.Lstat(resolved); err == nil && !info.IsDir() && info.ModTime().After(announced.Add(moment)) {
			uncovered = uncoveredCrash
		}
		d.After, d.Uncovered = now, uncovered
	}
	return d, v.journal(&d)
}
