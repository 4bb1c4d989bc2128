package lsp

import (
	"path/filepath"

	"go.lsp.dev/protocol"

	"agentd/agent/config"
)

// watchSettings has the settings checked now and whenever one of their files
// changes. Each run reads them itself; this is only to tell the user at once.
func (s *server) watchSettings() {
	files := []string{s.options.Env.UserFile()}
	for _, folder := range s.ws.Folders() {
		files = append(files, filepath.Join(folder, config.WorkspaceFile))
	}
	s.stateMu.Lock()
	for _, file := range files {
		if file != "" && s.watches[file] == nil && !s.closing {
			s.watches[file] = s.ws.WatchFile(file, s.checkSettings)
		}
	}
	s.stateMu.Unlock()
	s.checkSettings()
}

// settings returns those that a run in folder would have.
func (s *server) settings(folder string) (*config.Settings, error) {
	sources := s.sources
	sources.Dir = folder
	sources.Flags = s.switches().Flags()
	settings, _, err := config.Load(sources)
	return settings, err
}

func (s *server) checkSettings() {
	complaint := ""
	for _, folder := range append([]string{""}, s.ws.Folders()...) {
		if _, err := s.settings(folder); err != nil {
			complaint = err.Error()
			break
		}
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	switch complaint {
	case s.complaint:
	case "":
		s.show(protocol.MessageTypeInfo, "The settings are in order again.")
	default:
		s.show(protocol.MessageTypeError, complaint)
	}
	s.complaint = complaint
}
