package lsp

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"go.lsp.dev/protocol"

	"agentd/internal/text"
)

// An editor such as VS Code restores unsaved text after a restart, however the file has changed since.
// If a run went on meanwhile, to save that text would drop the run's edits. So the text that the disk
// had beneath each unsaved buffer is kept as its base, in a file, since the daemon may exit first.

func (s *server) basesFolder() string { return filepath.Join(s.options.Env.StateDir(), "bases") }

func (s *server) baseOf(resolved string) string {
	return filepath.Join(s.basesFolder(), fmt.Sprintf("%x", sha256.Sum256([]byte(resolved))))
}

// keepBases is called as the editor leaves a run behind.
func (s *server) keepBases(bases map[string]string) {
	const keep = 30 * 24 * time.Hour
	if len(bases) == 0 {
		return
	}
	err := prepareFolder(s.basesFolder(), keep)
	for path, base := range bases {
		if err == nil {
			err = os.WriteFile(s.baseOf(path), []byte(base), 0o600)
		}
	}
	if err != nil {
		slog.Warn("cannot note which files were unsaved", "error", err)
	}
}

// catchUpRestored brings a document that has just been opened up to date with the disk, if it has a base.
func (s *server) catchUpRestored(resolved string) {
	base, err := os.ReadFile(s.baseOf(resolved))
	if err != nil || os.Remove(s.baseOf(resolved)) != nil {
		return
	}
	name := s.nameOf(resolved)
	merged, err := s.ws.Buffers.CatchUp(s.present, resolved, string(base))
	switch {
	case err != nil:
		s.show(protocol.MessageTypeWarning, fmt.Sprintf("%s changed on disk while the editor was closed, and your unsaved text lacks that change: %s. Compare the two before you save.", name, text.FirstSentence(err.Error())))
	case merged:
		s.review.Restart(resolved)
		s.show(protocol.MessageTypeInfo, name+" changed on disk while the editor was closed. Your unsaved text now has that change too, so it is safe to save over the file.")
	}
}
