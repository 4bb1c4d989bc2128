package script

import (
	"path/filepath"
	"strings"
)

const (
	packageManagers = "npm pnpm yarn pip uv poetry pipenv pdm conda mamba micromamba composer bundle gem"
	buildTools      = "make gmake cmake meson configure protoc node-gyp maturin webpack rollup esbuild venv virtualenv ensurepip"
	installing      = "install i ci add remove rm uninstall update up upgrade sync prune dedupe rebuild require get pip venv"
)

// IsPackageManager reports whether a process with some command line is one, whatever it was asked to do.
func IsPackageManager(commandLine []string) bool {
	program, _ := programOf(commandLine)
	return oneOf(program, packageManagers)
}

// Makes reports whether a process with some command line installs, builds or tests. What it
// writes, itself or through others, follows from the project's sources.
func Makes(commandLine []string) bool {
	program, args := programOf(commandLine)
	verb := wordAt(operands(args), 0)
	switch {
	case oneOf(program, buildTools), isCheck(program, args):
		return true
	case oneOf(program, "npm pnpm yarn") && oneOf(verb, "run run-script start"), program == "yarn" && verb == "":
		return true
	case oneOf(program, packageManagers+" bun deno dart flutter"):
		return oneOf(verb, installing+" pub")
	}
	return oneOf(program, "go buf prisma sqlc") && verb == "generate" || oneOf(program, "vite next nuxt astro") && verb == "build"
}

// programOf looks past an interpreter, since a launcher such as pip is seen as "python /path/to/pip".
func programOf(commandLine []string) (program string, args []string) {
	if len(commandLine) > 0 && strings.HasPrefix(commandLine[0], "npm ") {
		commandLine = strings.Fields(commandLine[0]) // it writes a title over its command line
	}
	for i, word := range commandLine {
		program = filepath.Base(word)
		program = strings.TrimRight(strings.TrimSuffix(program, filepath.Ext(program)), "0123456789.")
		switch {
		case i == 0 && oneOf(program, "sh bash dash zsh python node ruby perl php"):
		case i > 0 && strings.HasPrefix(word, "-") && hasFlag([]string{word}, "cep", "eval"):
			return "", nil // code follows, and no name
		case i > 0 && strings.HasPrefix(word, "-"):
		default:
			return program, commandLine[i+1:]
		}
	}
	return "", nil
}
