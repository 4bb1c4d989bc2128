package lsp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/config"
)

// abilities are what the editor has said that it can do. Editors understate, so
// most things are tried whatever they say.
type abilities struct {
	progress    bool
	lensRefresh bool
	deleteFiles bool
	view        bool // a plugin takes agentd/view, and shows warnings and questions itself
	events      bool // it takes agentd/event
	review      bool // it takes agentd/review, and shows the hunks
	language    bool // it answers for the other language servers
	setup       bool // it only tries the model of its options, which setup is about to save

	alwaysFocuses bool // on a document that it is asked to show
}

// plugin reports whether there is one, which shows answers and the errors of commands itself.
func (can abilities) plugin() bool { return can.view || can.events }

func abilitiesOf(c protocol.ClientCapabilities) abilities {
	var can abilities
	isSet := func(flag *bool) bool { return flag != nil && *flag }
	can.progress = c.Window != nil && isSet(c.Window.WorkDoneProgress)
	if w := c.Workspace; w != nil {
		can.lensRefresh = w.CodeLens != nil && isSet(w.CodeLens.RefreshSupport)
		can.deleteFiles = w.WorkspaceEdit != nil && slices.Contains(w.WorkspaceEdit.ResourceOperations, protocol.ResourceOperationKindDelete)
	}
	var experimental struct {
		Agentd struct{ View, Events, Review, Language, Setup bool }
	}
	_ = json.Unmarshal(c.Experimental, &experimental)
	can.view = experimental.Agentd.View
	can.events = experimental.Agentd.Events
	can.review = experimental.Agentd.Review
	can.language = experimental.Agentd.Language
	can.setup = experimental.Agentd.Setup
	return can
}

// encodingOf prefers UTF-16, so that a document's other servers agree with us.
func encodingOf(params *protocol.InitializeParams) encoding {
	e := encoding{units: protocol.PositionEncodingKindUTF16}
	if general := params.Capabilities.General; general != nil && !slices.Contains(general.PositionEncodings, e.units) {
		for _, units := range []protocol.PositionEncodingKind{protocol.PositionEncodingKindUTF32, protocol.PositionEncodingKindUTF8} {
			if slices.Contains(general.PositionEncodings, units) {
				e.units = units
			}
		}
	}
	e.plainCR = slices.Contains([]string{"neovim", "helix", "eglot"}, strings.ToLower(params.ClientInfo.Name))
	return e
}

// Initialize touches nothing on disk but the folders' own names.
func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.agent != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is initialized already")
	}
	s.can = abilitiesOf(params.Capabilities)
	s.encoding = encodingOf(params)
	s.can.alwaysFocuses = strings.EqualFold(params.ClientInfo.Name, "helix")
	s.sources = config.Sources{Env: s.options.Env}
	_ = json.Unmarshal(params.InitializationOptions, &s.sources.Editor) // anything but an object means no options
	if model, ok := s.sources.Editor["model"].(map[string]any); ok && s.can.setup {
		// The server that is tried must not get the headers or the key of the one that it is to replace.
		s.sources.Choice = &config.Choice{Model: model}
	}
	options := agent.Options{Workspace: s.ws, Settings: s.sources, Review: s.review}
	if s.can.language {
		options.Languages = languages{s}
	}
	s.agent = agent.New(options)

	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // older editors send nothing else
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.addFolders(folders)

	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "agentd", Version: protocol.NewOptional(s.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: s.encoding.units,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
			CodeActionProvider: &protocol.CodeActionOptions{
				CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, protocol.CodeActionKindRefactor},
			},
			CodeLensProvider:       &protocol.CodeLensOptions{},
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: slices.Sorted(maps.Keys(commands))},
			Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
				Supported: new(true), ChangeNotifications: protocol.Boolean(true),
			}},
		},
	}, nil
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	if s.options.Warning != "" {
		s.show(protocol.MessageTypeWarning, s.options.Warning)
	}
	s.settle()
	s.beside(s.watchRuns)
	s.beside(func() {
		s.agent.RefreshReview() // first, since it may write to the session that is offered
		s.offerToResume()
	})
	return nil
}

// settle tells the editor what there is to know about its folders.
func (s *server) settle() {
	s.watchSettings()
	s.readNotes()
	s.hub.attach(s)
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	for _, folder := range params.Event.Removed {
		s.ws.RemoveFolder(pathOf(folder.URI))
	}
	s.addFolders(params.Event.Added)
	s.settle()
	s.beside(s.review.Refresh)
	s.runsChanged()
	return nil
}

func (s *server) addFolders(folders []protocol.WorkspaceFolder) {
	for _, folder := range folders {
		if dir := pathOf(folder.URI); dir != "" {
			if err := s.ws.AddFolder(dir); err != nil {
				s.show(protocol.MessageTypeWarning, err.Error())
			}
		}
	}
}

func (s *server) Shutdown(context.Context) error {
	s.leave()
	return nil
}

func (s *server) Exit(context.Context) error {
	s.end(nil)
	return nil
}
