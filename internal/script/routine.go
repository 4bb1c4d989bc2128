package script

import (
	"path/filepath"
	"slices"
	"strings"
)

// routines are run again and again with other arguments, and run the project's own
// code whatever those are, so remembering each line would be no safer.
var routines = []string{
	"go test", "go build", "go vet", "cargo test", "cargo build", "cargo check", "cargo clippy", "cargo nextest run",
	"npm test", "pnpm test", "yarn test", "bun test", "deno test", "tsc", "jest", "vitest", "mocha", "eslint", "playwright test",
	"pytest", "python -m pytest", "python -m unittest", "python -m mypy", "tox", "nox", "mypy", "pyright", "ruff check",
	"mvn test", "mvnw test", "gradle test", "gradlew test", "dotnet test", "dotnet build", "ctest", "rspec", "phpunit", "mix test",
}

// launchers run the command that follows them in the project's environment.
var launchers = []string{
	"uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run", "bundle exec", "npx", "bunx", "npm exec", "pnpm exec", "mise exec", "mise x",
}

// taskRunners run a task of the project's by its name.
var taskRunners = []string{"npm run", "pnpm run", "yarn run", "bun run", "deno task", "mise run", "pixi run", "pdm run", "just", "task", "make", "rake"}

// Routine returns the number of words that say what the command is, if more of the same kind
// are to be expected with other arguments: a test, a build, or a commit with its message.
// Otherwise it returns 0.
func (c Command) Routine() int {
	words := append([]string{c.Words[0].Text}, c.Args()...)
	if length := messageRoutine(words); length > 0 {
		return length
	}
	if len(c.Env) > 0 || c.Steered() {
		return 0
	}
	return checkRoutine(words)
}

// Steered reports whether a flag could make a test or a build run some other program.
func (c Command) Steered() bool {
	return slices.ContainsFunc(c.Args(), func(arg string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		return strings.HasPrefix(arg, "-") && oneOf(name, "exec toolexec vettool ldflags config script-shell o")
	})
}

// messageRoutine is for the commands that carry a text which is never the same again.
func messageRoutine(words []string) int {
	switch words[0] {
	case "git":
		options, sub, rest := splitGit(words[1:])
		if oneOf(sub, "add commit") || oneOf(sub, "tag merge stash notes") && hasFlag(rest, "m", "message") {
			return len(options) + 2
		}
	case "gh", "glab":
		if len(words) > 3 && hasFlag(words[3:], "bt", "body title message") {
			return 3
		}
	}
	return 0
}

func checkRoutine(words []string) int {
	if len(words) == 0 || filepath.IsAbs(words[0]) || strings.Contains(words[0], "..") {
		return 0
	}
	// A program in .venv/bin or node_modules/.bin is the project's copy of it.
	program := filepath.Base(words[0])
	if strings.HasPrefix(program, "python") {
		program = "python"
	}
	line := strings.Join(append([]string{program}, words[1:]...), " ") + " "
	starting := func(starts []string) int {
		if i := slices.IndexFunc(starts, func(start string) bool { return strings.HasPrefix(line, start+" ") }); i >= 0 {
			return min(len(strings.Fields(starts[i])), len(words))
		}
		return 0
	}
	if length := starting(routines); length > 0 {
		return length
	}
	if length := starting(launchers); length > 0 {
		for length < len(words) && strings.HasPrefix(words[length], "-") {
			length++
		}
		if inner := checkRoutine(words[length:]); inner > 0 {
			return length + inner
		}
	}
	if length := starting(taskRunners); length > 0 && length < len(words) && NamesCheck(words[length]) {
		return length + 1
	}
	return 0
}
