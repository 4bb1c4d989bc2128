package rig

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

// An Object is any JSON object.
type Object = map[string]any

// What an editor can do with a pop-up question, other than pick a title.
const (
	Ignore      = ""
	Dismiss     = "(dismiss)"
	Unsupported = "(unsupported)"
)

// EditorOptions say how an editor behaves.
type EditorOptions struct {
	Answer     string                   // to every pop-up question
	Encoding   string                   // utf-16 by default
	Folders    []string                 // the project's by default
	Settings   Object                   // initializationOptions
	Plugin     bool                     // it takes agentd/event and agentd/review
	View       bool                     // it takes agentd/view
	Setup      bool                     // it tries the model of its Settings
	Lies       bool                     // like Neovim, it says that it applied an edit that it dropped
	Refuses    bool                     // it applies no edit
	OnEdit     func()                   // runs when an edit arrives, before it is looked at
	OnQuestion func()                   // runs before it answers a pop-up
	Formats    func(text string) string // if set, it saves a clean buffer that it has edited, and first formats it so
	OnProgress func()                   // runs before it agrees to show a progress

	Language func(method string, params json.RawMessage) (any, error) // answers for its other language servers
}

// An Editor is an LSP client with real buffers.
type Editor struct {
	Conn net.Conn // for bytes that are not LSP

	project *Project
	options EditorOptions
	rpc     jsonrpc2.Conn
	served  func() error // waits for the server to end

	mu       sync.Mutex
	buffers  map[string]*Buffer
	received map[string][]json.RawMessage // the parameters of each message, by method
}

// NewEditor starts a server with serve, and initializes it.
func (p *Project) NewEditor(serve func(io.ReadWriter) error, options EditorOptions) *Editor {
	p.t.Helper()
	ours, theirs := net.Pipe()
	options.Encoding = cmp.Or(options.Encoding, "utf-16")
	e := &Editor{Conn: ours, project: p, options: options, buffers: map[string]*Buffer{}, received: map[string][]json.RawMessage{}}
	served := make(chan error, 1)
	go func() {
		served <- serve(theirs)
		_ = theirs.Close()
	}()
	e.served = sync.OnceValue(func() error { return <-served })
	gone := make(chan struct{})
	e.rpc = jsonrpc2.NewConn(jsonrpc2.NewStream(ours))
	e.rpc.Go(context.Background(), func(ctx context.Context, req *jsonrpc2.Request) (any, error) { return e.handle(ctx, req, gone) })
	p.t.Cleanup(func() {
		close(gone)
		_ = ours.Close()
		Must(p.t, e.served())
		<-e.rpc.Done()
	})

	if options.Folders == nil {
		options.Folders = []string{p.Dir}
	}
	folders := []Object{}
	for _, dir := range options.Folders {
		folders = append(folders, Object{"uri": uri.File(dir), "name": dir})
	}
	e.Call("initialize", Object{"workspaceFolders": folders, "initializationOptions": options.Settings, "capabilities": Object{
		"general":      Object{"positionEncodings": []string{options.Encoding}},
		"window":       Object{"workDoneProgress": true},
		"experimental": Object{"agentd": Object{"setup": options.Setup, "view": options.View, "events": options.Plugin, "review": options.Plugin, "language": options.Language != nil}},
	}}, nil)
	e.Notify("initialized", Object{})
	return e
}

func (e *Editor) handle(ctx context.Context, req *jsonrpc2.Request, gone <-chan struct{}) (any, error) {
	method, params := strings.Clone(req.Method()), json.RawMessage(slices.Clone(req.Params()))
	e.mu.Lock()
	e.received[method] = append(e.received[method], params)
	e.mu.Unlock()
	if req.IsCall() {
		jsonrpc2.Async(ctx)
	}
	switch method {
	case "workspace/applyEdit":
		return e.applyEdit(params)
	case "agentd/diagnostics", "agentd/locations", "agentd/rename":
		return e.options.Language(method, params)
	case "window/workDoneProgress/create":
		if e.options.OnProgress != nil {
			e.options.OnProgress()
		}
	case "window/showDocument":
		return Object{"success": true}, nil
	case "window/showMessageRequest":
		if e.options.OnQuestion != nil {
			e.options.OnQuestion()
		}
		switch e.options.Answer {
		case Ignore:
			<-gone
		case Dismiss:
		case Unsupported:
			return nil, jsonrpc2.ErrMethodNotFound
		default:
			return Object{"title": e.options.Answer}, nil
		}
	}
	return nil, nil
}

func (e *Editor) applyEdit(data json.RawMessage) (any, error) {
	var params struct {
		Exact bool
		Edit  struct {
			DocumentChanges []struct {
				TextDocument struct {
					URI     string
					Version int
				}
				Edits []struct {
					Range   Range
					NewText string
				}
			}
		}
	}
	if err := json.Unmarshal(data, &params); err != nil {
		return nil, err
	}
	if e.options.OnEdit != nil {
		e.options.OnEdit()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	change := params.Edit.DocumentChanges[0]
	b := e.buffers[change.TextDocument.URI]
	if b == nil || e.options.Refuses {
		return Object{"applied": false, "failureReason": "the document is read-only"}, nil
	}
	defer b.flush()
	if change.TextDocument.Version != b.version {
		return Object{"applied": e.options.Lies}, nil
	}
	onDisk, _ := os.ReadFile(b.path)
	wasClean := string(onDisk) == b.text
	for _, edit := range slices.Backward(change.Edits) {
		start, end := b.offset(edit.Range.Start), b.offset(edit.Range.End)
		if start < 0 || end < start {
			e.project.t.Errorf("the range %v is not in the text %q", edit.Range, b.text)
			break
		}
		b.replace(start, end, edit.NewText)
	}
	if e.options.Formats == nil || !wasClean {
		return Object{"applied": true}, nil
	}
	b.flush()
	if formatted := e.options.Formats(b.text); !params.Exact && formatted != b.text {
		b.replace(0, len(b.text), formatted)
		b.flush()
	}
	Must(e.project.t, os.WriteFile(b.path, []byte(b.text), 0o644))
	e.Notify("textDocument/didSave", Object{"textDocument": Object{"uri": b.URI}})
	if !e.options.Plugin {
		return Object{"applied": true}, nil
	}
	return Object{"applied": true, "saved": b.version}, nil
}

// Quit closes the editor as the protocol says, and waits for the server to end.
func (e *Editor) Quit() {
	e.Call("shutdown", nil, nil)
	e.Notify("exit", nil)
	_ = e.served()
}

// Crash drops the connection, and waits for the server to end.
func (e *Editor) Crash() {
	_ = e.Conn.Close()
	_ = e.served()
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	_ = e.rpc.Notify(context.Background(), method, params)
}

// Try sends a request, and decodes its result into result unless that is nil.
func (e *Editor) Try(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var raw jsonrpc2.RawMessage
	if _, err := e.rpc.Call(ctx, method, params, &raw); err != nil || result == nil || len(raw) == 0 {
		return err
	}
	return json.Unmarshal(raw, result)
}

// Call is like Try, and fails the test on an error.
func (e *Editor) Call(method string, params, result any) {
	e.project.t.Helper()
	if err := e.Try(method, params, result); err != nil {
		e.project.t.Errorf("%s: %v", method, err)
	}
}

// Received returns the parameters of the messages with a method, as JSON.
func (e *Editor) Received(method string) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	var all []string
	for _, params := range e.received[method] {
		all = append(all, string(params))
	}
	return all
}

// AwaitMessage waits for a message with a method whose parameters hold part, and
// returns them.
func (e *Editor) AwaitMessage(method, part string) (params string) {
	e.project.t.Helper()
	Await(e.project.t, method+" with "+part, func() bool {
		return slices.ContainsFunc(e.Received(method), func(p string) bool {
			params = p
			return strings.Contains(p, part)
		})
	})
	return params
}

// Open opens a file of the project.
func (e *Editor) Open(name string) *Buffer {
	return e.OpenText(string(uri.File(e.project.Path(name))), e.project.Read(name))
}

// OpenText opens a document with any URI and text, and waits until the server knows.
func (e *Editor) OpenText(documentURI, text string) *Buffer {
	b := &Buffer{URI: documentURI, editor: e, path: uri.URI(documentURI).FsPath(), text: text, version: 1}
	e.mu.Lock()
	e.buffers[b.URI] = b
	e.mu.Unlock()
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": b.URI, "languageId": "plaintext", "version": 1, "text": text}})
	e.Actions(b, Range{})
	return b
}

// Save writes a buffer to disk, and waits until the server knows.
func (e *Editor) Save(b *Buffer) {
	Must(e.project.t, os.WriteFile(b.path, []byte(b.Text()), 0o644))
	e.Notify("textDocument/didSave", Object{"textDocument": Object{"uri": b.URI}})
	e.Actions(b, Range{})
}

// Close closes a buffer, and waits until the server knows.
func (e *Editor) Close(b *Buffer) {
	e.mu.Lock()
	delete(e.buffers, b.URI)
	e.mu.Unlock()
	e.Notify("textDocument/didClose", Object{"textDocument": Object{"uri": b.URI}})
	e.Actions(b, Range{})
}
