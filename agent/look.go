package agent

import (
	"context"
	"time"

	"agentd/agent/config"
)

// FindFiles returns the names of at most so many files that are like what the user has typed of one.
// It leaves out those that git ignores, and those that are closed to the model.
func (a *Agent) FindFiles(ctx context.Context, typed string, most int) []string {
	const patience = 2 * time.Second // the workspace may be a home folder
	settings, dir, err := a.Settings(nil)
	if err != nil {
		return nil
	}
	checkout := a.openForReading(dir, settings)
	defer checkout.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return checkout.Files.Match(ctx, typed, most)
}

// Settings returns those of a run in the first folder that has some more: see [Request.Settings].
func (a *Agent) Settings(more map[string]any) (settings *config.Settings, folder string, err error) {
	if folder, err = a.folder(""); err != nil {
		return nil, "", err
	}
	settings, _, err = a.load(folder, more)
	return settings, folder, err
}
