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
	"ninja": "", "ctest": "", "mvn": "", "mvnw": "", "gradle": "", "gradlew": "", "sbt": "", "ant": "", "xcodebuild": "",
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

// OnlyWritesText reports whether the script writes to a file, and runs nothing but the likes of echo and cat.
func (s *Script) OnlyWritesText() bool {
	return s.RedirectsToFile() && len(s.Opaque) == 0 && !slices.ContainsFunc(s.Commands, func(c Command) bool { return c.purpose() > Explore || !c.Static() })
}

func (c Command) purpose() Purpose {
	program := c.Program()
	r, isReader := readers[program]
	switch {
	case program == "git" && oneOf(c.subcommand(), "status diff"):
		return Status
	case c.changesFiles():
		return Change
	case isReader && (r.noFiles || r.instant):
		return Glue
	case isReader && (program != "git" || c.ReadOnly()), oneOf(program, "awk less more xargs"):
		return Explore
	case isCheck(program, c.Args()):
		return Check
	}
	return Unknown
}

// changesFiles reports whether that is what the command is there for.
func (c Command) changesFiles() bool {
	switch c.Program() {
	case "git":
		return oneOf(c.subcommand(), "apply am checkout cherry-pick clean merge mv pull rebase reset restore revert rm stash switch") && !c.ReadOnly()
	case "sed", "perl":
		return hasFlag(c.Args(), "i", "in-place")
	case "find":
		return slices.Contains(c.Args(), "-delete")
	case "gofmt", "goimports", "prettier":
		return hasFlag(c.Args(), "w", "write")
	}
	return oneOf(c.Program(), "rm mv cp touch mkdir rmdir ln chmod tee patch truncate unzip black isort")
}

// isCheck reports whether a program runs a test, a build or a linter, by itself or through another.
func isCheck(program string, args []string) bool {
	const launching = "uv:run poetry:run pipenv:run pdm:run hatch:run coverage:run bundle:exec npm:exec pnpm:exec pnpm:dlx mise:exec mise:x"
	if strings.HasPrefix(wordAt(args, 0), "+") {
		args = args[1:] // Rust's toolchain
	}
	firstArg := wordAt(args, 0)
	names := operands(args)
	firstName := wordAt(names, 0)
	secondName := wordAt(names, 1)
	interpreter := strings.TrimRight(program, "0123456789.")
	subcommands, known := checks[program]
	switch {
	case program == "make":
		return makesCheck(args)
	case known && (subcommands == "" || oneOf(firstArg, subcommands) || oneOf(firstName, subcommands)):
		return true
	case len(args) > 1 && oneOf(program+":"+firstArg, launching):
		return isCheck(secondName, argsAfter(args, secondName))
	case oneOf(program, "npx bunx"), interpreter == "python" && slices.Contains(args, "-m"):
		return firstName != "" && isCheck(firstName, argsAfter(args, firstName))
	case program == "npm" && firstArg == "t":
		return true
	case oneOf(program, "npm pnpm yarn bun just task rake composer mise pixi"):
		return NamesCheck(firstName) || NamesCheck(secondName) || isCheck(firstName, nil)
	case oneOf(interpreter, "sh bash zsh python node ruby perl php lua"):
		if hasFlag(args, "ce", "") {
			return false // its argument is code, and not the name of a script
		}
		djangoTest := strings.HasSuffix(firstName, "manage.py") && slices.Contains(args, "test")
		return NamesCheck(firstName) || djangoTest
	}
	return !known && NamesCheck(program)
}

// makesCheck reports whether make is to build or to test. Its other targets do anything, such as clean or migrate.
func makesCheck(args []string) bool {
	targets := scan(args, "CfIoW", "directory file makefile").operands
	targets = slices.DeleteFunc(targets, func(word string) bool {
		return strings.Contains(word, "=") || strings.Trim(word, "0123456789") == "" // a variable, or the number of jobs
	})
	return len(targets) == 0 || slices.ContainsFunc(targets, func(target string) bool {
		return NamesCheck(target) || oneOf(target, "all vet e2e unit coverage")
	})
}

func argsAfter(args []string, word string) []string { return args[slices.Index(args, word)+1:] }

// NamesCheck reports whether a script or a task is called like a check.
func NamesCheck(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		return oneOf(word, "test tests runtests check checks typecheck lint build verify spec ci")
	})
}

// Sleeps returns for how long the script waits on purpose, as far as it says.
func (s *Script) Sleeps() (total time.Duration) {
	for _, c := range s.Commands {
		if args := c.Args(); c.Program() == "sleep" && len(args) == 1 {
			// Whichever of the two readings does not fit gives 0.
			bareNumber, _ := time.ParseDuration(strings.TrimSuffix(args[0], "s") + "s")
			withUnit, _ := time.ParseDuration(args[0])
			total += max(bareNumber, withUnit)
		}
	}
	return total
}
