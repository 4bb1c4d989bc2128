// Package helper is what this program does when it is started again to confine a command on
// Linux. It carries out a [Plan], and decides nothing.
//
// It takes over in init, so each package that it imports delays every command: Go first
// initialises those, and all others that come before them in the alphabet.
package helper

// The names under which the program becomes a helper, or the keeper that starts helpers.
const (
	Name       = "agentd-sandbox"
	KeeperName = "agentd-keeper"
)

// Env keeps the start of a helper cheap.
var Env = []string{"GOMAXPROCS=1", "GODEBUG=containermaxprocs=0,updatemaxprocs=0"}

// A Plan says what a helper or a keeper is to do. Paths are real and absolute.
type Plan struct {
	Argv, Env  []string
	Dir        string // for a keeper, the scratch folder of its overlays
	SharedWork string // the scratch folder of the layers that are Shared

	Layers   []Layer  // from the outside in; for a keeper, its overlays
	Pinned   []string // folders that must not be moved
	Writable []string // for Landlock
	Hidden   []string // the same
	Filter   string   // the instructions of a seccomp filter, if there is to be one

	Mounts       bool // it has a mount namespace, for its layers
	Confined     bool // with mounts, all that no layer covers is read-only
	OwnProcesses bool // it has a PID namespace
	Loopback     bool // it has a new network namespace
	NameServer   bool // a keeper is to return a socket for DNS
	Landlock     bool
	Supervised   bool // the filter has a listener, which is to be returned
}

// A Layer is one thing to put at one place of the command's view of the files.
type Layer struct {
	Kind   LayerKind
	At     string
	Source string // the file or folder to show there, or the text of a link
}

// A LayerKind says what a layer puts there.
type LayerKind string

// The kinds of layer.
const (
	Writable LayerKind = "writable"
	ReadOnly LayerKind = "read-only"
	Hidden   LayerKind = "hidden"
	Link     LayerKind = "link"
	Overlay  LayerKind = "overlay" // the source shows through, beneath what is there
	Shared   LayerKind = "shared"  // the same for a copy, which cannot do without it. It comes before all others
)
