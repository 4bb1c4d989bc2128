package run

import (
	"strings"

	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace/files"
)

// roomForDiffs is how many bytes of diffs the model gets at one step.
const roomForDiffs = 6000

// tellOfFiles records what has happened to the files since the last step, without a call.
func (r *Run) tellOfFiles() error {
	if err := r.session.Append(r.backgroundChange()...); err != nil {
		return err
	}
	tree := r.checkout().Files
	for _, amendment := range r.session.Reverted {
		tree.Adopt(amendment) // the model has had a note of that
	}
	var records []session.Record
	if news := tree.News(roomForDiffs); len(news) > 0 {
		r.learnSecrets(news)
		told := note("%s", r.session.Redact(describeNews(news, r.session.Changed.InBackground)))
		told.Seen = tree.Seen()
		records = append(records, told)
	}
	if len(r.session.Reverted) > 0 {
		records = append(records, session.Sightings{Seen: tree.Seen(), Adopted: len(r.session.Reverted)})
	}
	return r.session.Append(records...)
}

// learnSecrets looks for new ones in the files of which the model is about to see a part.
func (r *Run) learnSecrets(all []files.News) {
	r.calls.Finder.Refresh()
	for _, news := range all {
		r.calls.Env.Secrets.Add(files.SecretsInOutput(news.Text + news.Diff)...)
	}
}

// backgroundChange returns a record of what the session's processes have changed, if anything.
func (r *Run) backgroundChange() []session.Record {
	deltas := r.checkout().Changes.Background()
	if len(deltas) == 0 {
		return nil
	}
	return []session.Record{session.Change{Turn: r.session.Turns, Step: r.session.Steps(), Deltas: deltas, Background: true}}
}

// lastOfFiles returns the records that a run leaves about the files, for undo and for the next run.
func (r *Run) lastOfFiles() []session.Record {
	records := r.backgroundChange()
	if seen := r.checkout().Files.KeepPictures(); len(seen) > 0 {
		records = append(records, session.Sightings{Seen: seen})
	}
	return records
}

// describeNews says who has changed which files, and how.
func describeNews(all []files.News, inBackground map[string]bool) string {
	var authors, paragraphs []string
	withoutDiff := map[string][]string{}
	for _, news := range all {
		author := authorOf(news, inBackground)
		if news.Diff != "" {
			paragraphs = append(paragraphs, author+" has changed "+news.Name+" since you saw it:\n"+text.Fence("diff", news.Diff))
			continue
		}
		if withoutDiff[author] == nil {
			authors = append(authors, author)
		}
		withoutDiff[author] = append(withoutDiff[author], news.Name)
	}
	for _, author := range authors {
		names := text.Brief(strings.Join(withoutDiff[author], ", "), 4000)
		paragraphs = append(paragraphs, author+" has changed these files since you saw them. Read them again before you rely on them: "+names)
	}
	return strings.Join(paragraphs, "\n")
}

func authorOf(news files.News, inBackground map[string]bool) string {
	switch {
	case news.InEditor:
		return "The user"
	case inBackground[news.Name]:
		return "A background process of yours"
	}
	return "Someone else"
}
