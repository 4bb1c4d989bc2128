package main

// The billed task adds a small feature to a real library. It is a yardstick: change it, and
// no earlier figure can be compared with a later one.
const (
	taskModule = "github.com/spf13/pflag@v1.0.10"

	taskPrompt = "Let a program mark a boolean flag as negatable, so that --no-color turns --color off. " +
		"The usage text should show it as --[no-]color. Add tests, and a section to the README."

	taskAnswer = "I added `FlagSet.MarkNegatable(name)`. A marked boolean flag also takes `--no-NAME`, which sets it to false, " +
		"and the usage text shows `--[no-]NAME`. A flag that is really called `no-NAME` wins, and `--no-NAME=value` " +
		"is an unknown flag. The change is in flag.go, with tests in negatable_test.go and a section in README.md. " +
		"`go test ./...` passes."
)

// taskSteps are a model's way through the task, with one slip that a test finds.
var taskSteps = []step{
	list{},
	search{"NoOptDefVal", "*.go"},
	read{"flag.go", 125, 230},
	search{`func \(f \*FlagSet\) (Mark|parse)`, "*.go"},
	read{"flag.go", 935, 1165},
	read{path: "bool.go"},
	search{pattern: "IsBoolFlag"},
	read{path: "errors.go"},
	read{"flag.go", 375, 520},
	search{pattern: "Hidden"},
	edit{"flag.go", annotationsField, annotationsField + negatableField},
	edit{"flag.go", lookupComment, markNegatable + lookupComment},
	edit{"flag.go", longLookup, longLookup + negatedLookup},
	search{"FlagUsages", "*.go"},
	read{"flag.go", 725, 810},
	edit{"flag.go", longUsage, "\t\t\tline = fmt.Sprintf(\"      --%s\", flag.usageName())\n"},
	command{line: "go build ./..."},
	read{path: "bool_test.go"},
	read{path: "printusage_test.go"},
	create{"negatable_test.go", negatableTests},
	command{"go test -v ./...", []string{
		"--- FAIL: TestNegatableUsage",
		`usage lacks "-c, --[no-]color"`,
		"-c, --color        colour the output (default true)",
	}},
	read{"flag.go", 735, 765},
	edit{"flag.go", shortUsage, "\t\t\tline = fmt.Sprintf(\"  -%s, --%s\", flag.Shorthand, flag.usageName())\n"},
	command{"go test -v -run Negatable .", []string{"--- PASS: TestNegatableUsage", "--- PASS: TestNegatableParse"}},
	search{"^#+ ", "README.md"},
	read{"README.md", 126, 266},
	edit{"README.md", sortingHeading, negatableSection + sortingHeading},
	command{"go test ./...", []string{"ok  \tgithub.com/spf13/pflag"}},
	command{"git status --short", []string{"M README.md", "M flag.go", "?? negatable_test.go"}},
	command{"git diff", []string{"+## Negatable flags", "+func (f *FlagSet) MarkNegatable(name string) error {", "flag.Shorthand, flag.usageName())"}},
}

// The lines by which the edits find their places.
const (
	annotationsField = "\tAnnotations         map[string][]string // used by cobra.Command bash autocomple code\n"
	lookupComment    = "// Lookup returns the Flag structure of the named command-line flag,\n"
	longLookup       = "\tname = split[0]\n\tflag, exists := f.formal[f.normalizeFlagName(name)]\n"
	longUsage        = "\t\t\tline = fmt.Sprintf(\"      --%s\", flag.Name)\n"
	shortUsage       = "\t\t\tline = fmt.Sprintf(\"  -%s, --%s\", flag.Shorthand, flag.Name)\n"
	sortingHeading   = "## Disable sorting of flags\n"
)

const negatableField = "\tNegatable           bool                // If --no-name sets this boolean flag to false\n"

const markNegatable = `// MarkNegatable lets a boolean flag be set to false with --no-name.
func (f *FlagSet) MarkNegatable(name string) error {
	flag := f.Lookup(name)
	if flag == nil {
		return &NotExistError{name: name, messageType: flagNotExistMessage}
	}
	if value, ok := flag.Value.(boolFlag); !ok || !value.IsBoolFlag() {
		return fmt.Errorf("flag %q is not a boolean, so it cannot be negated", name)
	}
	flag.Negatable = true
	return nil
}

// usageName returns the name of the flag as the usage text shows it.
func (f *Flag) usageName() string {
	if f.Negatable {
		return "[no-]" + f.Name
	}
	return f.Name
}

`

const negatedLookup = `
	if !exists && len(split) == 1 && strings.HasPrefix(name, "no-") {
		// '--no-flag' is short for '--flag=false'
		if negated := f.Lookup(name[len("no-"):]); negated != nil && negated.Negatable {
			flag, exists = negated, true
			split = append(split, "false")
		}
	}
`

const negatableTests = `package pflag

import (
	"io/ioutil"
	"strings"
	"testing"
)

func setUpNegatable(t *testing.T) (*FlagSet, *bool) {
	f := NewFlagSet("test", ContinueOnError)
	f.SetOutput(ioutil.Discard)
	color := f.BoolP("color", "c", true, "colour the output")
	f.Bool("pager", true, "use a pager")
	f.Bool("quiet", false, "say less")
	for _, name := range []string{"color", "pager"} {
		if err := f.MarkNegatable(name); err != nil {
			t.Fatal(err)
		}
	}
	return f, color
}

func TestNegatableParse(t *testing.T) {
	for args, want := range map[string]bool{
		"--no-color":         false,
		"--no-color --color": true,
		"-c --no-color":      false,
	} {
		f, color := setUpNegatable(t)
		if err := f.Parse(strings.Fields(args)); err != nil || *color != want {
			t.Errorf("%s: got %v, %v; want %v", args, *color, err, want)
		}
	}
	for _, arg := range []string{"--no-quiet", "--no-color=true"} {
		f, _ := setUpNegatable(t)
		if err := f.Parse([]string{arg}); err == nil {
			t.Errorf("%s: expected an error", arg)
		}
	}
}

func TestNegatableUsage(t *testing.T) {
	f, _ := setUpNegatable(t)
	for _, want := range []string{"-c, --[no-]color", "--[no-]pager", "--quiet"} {
		if usage := f.FlagUsages(); !strings.Contains(usage, want) {
			t.Errorf("usage lacks %q:\n%s", want, usage)
		}
	}
}
`

const negatableSection = "## Negatable flags\n" +
	"A boolean flag that is marked as negatable can be turned off with `--no-` before its name. " +
	"The usage text shows it as `--[no-]color`.\n\n" +
	"```go\nflags.Bool(\"color\", true, \"colour the output\")\nflags.MarkNegatable(\"color\")\n```\n\n"
