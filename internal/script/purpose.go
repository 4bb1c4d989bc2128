package script

import (
	"slices"
	"strings"
	"time"
)

// A Purpose is what a command is for, going by its words. A script has the last of
// these that any of its parts has.
type Purpose int

// The purposes.
const (
	Glue    Purpose = iota // such as cd or echo
	Explore                // it only reads
	Status                 // git status or git diff
	Unknown
	Change
	Check // a test, a build or a linter
)

// checks maps a program to the subcommands that make it a check, or to "" if it always is.
var checks = map[string]string{
	"go": "test build vet", "cargo": "test build check clippy nextest bench", "dotnet": "test build", "swift": "test build", "zig": "test build",
	"deno": "test check lint", "dart": "test analyze", "flutter": "test analyze build", "mix": "test compile credo dialyzer",
	"cabal": "test build", "stack": "test build", "dune": "test build runtest", "bazel": "test build", "meson": "test compile",
	"cmake": "--build", "node": "--test --check", "terraform": "validate", "rails": "test", "ruff": "check", "biome": "check lint ci",
	"make": "", "ninja": "", "ctest": "", "mvn": "", "mvnw": "", "gradle": "", "gradlew": "", "sbt": "", "ant": "", "xcodebuild": "",
	"gcc": "", "g++": "", "cc": "", "clang": "", "clang++": "", "javac": "", "kotlinc": "", "rustc": "", "tsc": "",
	"pytest": "", "py.test": "", "unittest": "", "tox": "", "nox": "", "mypy": "", "pyright": "", "flake8": "", "pylint": "", "py_compile": "",
	"jest": "", "vitest": "", "mocha": "", "playwright": "test", "eslint": "", "golangci-lint": "", "staticcheck": "", "gotestsum": "",
	"rspec": "", "rubocop": "", "phpunit": "", "phpstan": "", "prove": "", "busted": "", "bats": "", "shellcheck": "", "luacheck": "", "pre-commit": "run",
}

// Purpose returns what the script is for.
func (s *Script) Purpose() Purpose {
	purpose := Glue
	if s.Err != nil {
		purpose = Unknown
	}
	if s.RedirectsToFile() {
		purpose = Change
	}
	for _, c := range s.Commands {
		// Most of what is taken for an inner command is only a wrapper's argument.
		if p := c.purpose(); !c.Inner || p > Unknown {
			purpose = max(purpose, p)
		}
	}
	return purpose
}

// Writes reports whether any part is meant to change files, whatever else the script does.
func (s *Script) Writes() bool {
	return s.RedirectsToFile() ||
		slices.ContainsFunc(s.Commands, func(c Command) bool { return c.purpose() == Change })
}

func (c Command) purpose() Purpose {
	program, args := c.Program(), c.Args()
	r, known := readers[program]
	_, sub, _ := splitGit(args)
	switch {
	case program == "git" && oneOf(sub, "status diff"):
		return Status
	case program == "git" && oneOf(sub, "apply am checkout cherry-pick clean merge mv pull rebase reset restore revert rm stash switch") && !c.ReadOnly(),
		oneOf(program, "sed perl") && hasFlag(args, "i", "in-place"), program == "find" && slices.Contains(args, "-delete"),
		oneOf(program, "rm mv cp touch mkdir rmdir ln chmod tee patch truncate unzip black isort"),
		oneOf(program, "gofmt goimports prettier") && hasFlag(args, "w", "write"):
		return Change
	case known && (r.noFiles || r.instant):
		return Glue
	case known && (program != "git" || c.ReadOnly()), oneOf(program, "awk less more xargs"):
		return Explore
	case isCheck(program, args):
		return Check
	}
	return Unknown
}

func isCheck(program string, args []string) bool {
	if len(args) > 0 && strings.HasPrefix(args[0], "+") {
		args = args[1:] // Rust's toolchain
	}
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	names := append(operands(args), "")
	subcommands, known := checks[program]
	switch interpreter := strings.TrimRight(program, "0123456789."); {
	case known && (subcommands == "" || oneOf(first, subcommands) || oneOf(names[0], subcommands)):
		return true
	case len(args) > 1 && oneOf(program+":"+first, "uv:run poetry:run pipenv:run pdm:run hatch:run coverage:run bundle:exec npm:exec pnpm:exec pnpm:dlx mise:exec mise:x"):
		return isCheck(names[1], args[min(slices.Index(args, names[1])+1, len(args)):])
	case oneOf(program, "npx bunx"), interpreter == "python" && slices.Contains(args, "-m"):
		return names[0] != "" && isCheck(names[0], args[slices.Index(args, names[0])+1:])
	case oneOf(program, "npm pnpm yarn bun just task rake composer mise pixi"):
		return slices.ContainsFunc(names[:min(len(names), 2)], namesCheck) || program == "npm" && first == "t" || isCheck(names[0], nil)
	case oneOf(interpreter, "sh bash zsh python node ruby perl php lua"):
		return !hasFlag(args, "ce", "") && (namesCheck(names[0]) || strings.HasSuffix(names[0], "manage.py") && slices.Contains(args, "test"))
	}
	return !known && namesCheck(program)
}

// namesCheck reports whether a script or a task is called like a check.
func namesCheck(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		return oneOf(word, "test tests runtests check checks typecheck lint build verify spec ci")
	})
}

// Sleeps returns for how long the script waits on purpose, as far as it says.
func (s *Script) Sleeps() (total time.Duration) {
	for _, c := range s.Commands {
		if args := c.Args(); c.Program() == "sleep" && len(args) == 1 {
			d, _ := time.ParseDuration(strings.TrimSuffix(args[0], "s") + "s")
			minutes, _ := time.ParseDuration(args[0])
			total += max(d, minutes)
		}
	}
	return total
}

// Canonical returns the script in a form that is the same however it is spaced,
// quoted or commented.
func (s *Script) Canonical() string {
	if s.Err != nil || len(s.Opaque) > 0 || strings.Contains(s.Source, "<<") || slices.ContainsFunc(s.Commands, func(c Command) bool { return !c.Static() }) {
		return s.Source
	}
	var b strings.Builder
	for _, c := range s.Commands {
		b.WriteString(c.Dir + "\x00" + c.String() + "\n")
	}
	for _, r := range s.Redirects {
		b.WriteString(r.Target.Text + "\n")
	}
	return b.String() + strings.Join(s.operators, " ")
}

// Target returns what an exploring script looks at, if it is a search: the pattern.
func (s *Script) Target() string {
	if len(s.Commands) > 0 && oneOf(s.Commands[0].Program(), "grep egrep fgrep rg") {
		pattern, _ := s.Commands[0].Search()
		return pattern
	}
	return ""
}
