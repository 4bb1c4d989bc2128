package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
)

// A reader is a program that changes nothing and runs nothing else, unless it is
// given certain flags.
type reader struct {
	short, long string                   // flags that make it write, run something, or read files that we cannot see
	check       func(args []string) bool // any further condition
	noFiles     bool                     // its arguments are not paths
	namesOnly   bool                     // it shows no file's content
	instant     bool                     // it never hangs
}

var readers = map[string]reader{
	":": {noFiles: true, instant: true}, "true": {noFiles: true, instant: true}, "false": {noFiles: true, instant: true},
	"echo": {noFiles: true, instant: true}, "pwd": {noFiles: true, instant: true},
	"printf": {short: "v", noFiles: true, instant: true, check: func(args []string) bool { return !printfStores().MatchString(strings.Join(args, " ")) }},
	"set":    {noFiles: true, instant: true, check: plainSet},
	"cd":     {namesOnly: true, instant: true},
	"test":   {short: "vR", namesOnly: true, instant: true}, "[": {short: "vR", namesOnly: true, instant: true},

	"basename": {noFiles: true}, "dirname": {noFiles: true}, "seq": {noFiles: true}, "sleep": {noFiles: true},
	"tr": {noFiles: true}, "uname": {noFiles: true}, "whoami": {noFiles: true}, "id": {noFiles: true},
	"nproc": {noFiles: true}, "which": {noFiles: true}, "type": {noFiles: true},
	"date": {short: "sfr", long: "set file reference", noFiles: true, check: func(args []string) bool {
		return !slices.ContainsFunc(operands(args), func(arg string) bool { return !strings.HasPrefix(arg, "+") })
	}},

	"ls": {short: "L", long: "dereference", namesOnly: true}, "stat": {namesOnly: true},
	"realpath": {namesOnly: true}, "readlink": {namesOnly: true},
	"du":   {short: "LX", long: "files0-from dereference exclude-from", namesOnly: true},
	"tree": {short: "oRl", long: "fromfile", namesOnly: true},
	"find": {namesOnly: true, check: func(args []string) bool {
		return !anyOf(args, "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls -files0-from -follow -L")
	}},

	"cat": {}, "head": {}, "tail": {}, "nl": {}, "tac": {}, "rev": {}, "cut": {}, "paste": {}, "fold": {},
	"comm": {}, "cmp": {}, "od": {}, "hexdump": {}, "column": {},
	"diff":   {short: "l", long: "paginate"},
	"wc":     {long: "files0-from"},
	"file":   {short: "Cfz", long: "compile files-from uncompress"},
	"sort":   {short: "oT", long: "output compress-program files0-from temporary-directory"},
	"uniq":   {check: func(args []string) bool { return len(operands(args)) <= 1 && !slices.Contains(args, "-") }},
	"md5sum": {short: "c", long: "check"}, "sha1sum": {short: "c", long: "check"}, "sha256sum": {short: "c", long: "check"},
	"grep": {}, "egrep": {}, "fgrep": {}, "strings": {}, "cksum": {}, "df": {namesOnly: true},
	// A module is a file that no argument names.
	"jq": {short: "Lf", long: "from-file library-path", check: func(args []string) bool { return !text.Mentions(strings.Join(args, " "), "import", "include") }},
	"gofmt": {check: func(args []string) bool {
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") && !oneOf(arg, "-l -d -s -e") })
	}},
	"rg":      {short: "Lz", long: "pre pre-glob hostname-bin search-zip follow"},
	"sed":     {check: plainSed},
	"command": {noFiles: true, instant: true, check: func(args []string) bool { return len(args) > 0 && args[0] == "-v" }},
	"git":     {check: gitOnlyReads},
}

// versioned are the programs that are known to do no more than print their version when asked
// for it. Another may not look at its arguments at all.
const versioned = "python python3 pip pip3 uv poetry pytest ruff mypy node npm npx pnpm bun deno tsc go gofmt cargo rustc rustup java javac dotnet ruby gem php perl " +
	"lua gcc g++ cc clang make cmake ninja bash git gh docker curl jq sqlite3 psql"

func (c Command) asksVersion() bool {
	const otherWays = "go:version node:-v npm:-v python:-V python3:-V java:-version javac:-version cargo:-V rustc:-V ruby:-v"
	program := c.Words[0].Text
	args := c.Args()
	if len(args) != 1 || !oneOf(program, versioned) {
		return false
	}
	return args[0] == "--version" || oneOf(program+":"+args[0], otherWays)
}

// ReadOnly reports whether the command changes nothing and runs nothing else.
// Whether it may read the files that it names is another question: see Reads.
func (c Command) ReadOnly() bool {
	// A variable such as LD_PRELOAD could mean any code.
	if !c.Static() || len(c.Env) > 0 {
		return false
	}
	if c.asksVersion() {
		return true
	}
	r, known := readers[c.Words[0].Text] // not its Program, since a path could lead to any code too
	args := c.Args()
	if !known || hasFlag(args, r.short, r.long) {
		return false
	}
	return r.check == nil || r.check(args)
}

// printfStores matches %n, with which bash's printf sets a variable.
var printfStores = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*[hjlLtz]*n`) })

func plainSet(args []string) bool {
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg string) bool {
		return !oneOf(arg, "pipefail errexit nounset") && strings.Trim(arg, "-+euxo") != ""
	})
}

// sedCommand matches sed commands that only print, drop or substitute. Others
// can write files and run programs.
var sedCommand = sync.OnceValue(func() *regexp.Regexp {
	const address = `(?:\+?\d+|\$|/(?:[^/\\\n\[]|\\.|\[[^\]/\\\n\[]+\])*/)`
	var substitutions []string
	for _, delimiter := range []string{"/", `\|`, "#"} {
		part := `(?:[^` + delimiter + `\\\n\[]|\\.|\[[^\]` + delimiter + `\\\n\[]+\])*` + delimiter
		substitutions = append(substitutions, `s`+delimiter+part+part+`[gpI\d]*`)
	}
	command := `\s*(?:` + address + `(?:,` + address + `)?)?\s*!?(?:[pdq=]|` + strings.Join(substitutions, "|") + `)\s*`
	return regexp.MustCompile(`^` + command + `(?:;` + command + `)*;?$`)
})

func plainSed(args []string) bool {
	scripts := 0
	for i, arg := range args {
		switch {
		case oneOf(arg, "-n -E -r -e -nE -En -ne"):
		case strings.HasPrefix(arg, "-"):
			return false
		case scripts == 0 || oneOf(args[i-1], "-e -ne"):
			scripts++
			if !sedCommand().MatchString(arg) {
				return false
			}
		}
	}
	return scripts > 0
}
