package script

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Reads is what a command may read, going by its arguments. It errs towards more.
type Reads struct {
	Paths     []string // arguments that could be paths
	NamesOnly bool     // it shows no content

	// Sweeps are the folders that it searches, and Takes says whether it would show a
	// file that it finds in one.
	Sweeps       []string
	FollowsLinks bool
	Tracked      Tracking
	Takes        func(path string) bool
}

// A Tracking says which files a sweep can reach.
type Tracking int

// The reaches of a sweep.
const (
	Untracked Tracking = iota // all, whether git tracks them or not
	Tracked
	Changed // those that are tracked, and changed since the last commit
)

// Reads returns what the command may read.
func (c Command) Reads() Reads {
	r := readers[c.Program()]
	if r.noFiles {
		return Reads{}
	}
	reads := Reads{NamesOnly: r.namesOnly, Takes: func(string) bool { return true }}
	args := c.Args()
	names := slices.Concat(operands(args), flagValues(args))
	dir := c.Dir
	var swept []string
	switch c.Program() {
	case "grep", "egrep", "fgrep":
		names, swept, reads.Takes = grepReads(args)
		reads.FollowsLinks = hasFlag(args, "R", "dereference-recursive")
	case "rg":
		names, swept, reads.Takes = ripgrepReads(args, c.Piped)
	case "diff":
		swept = names
	case "gofmt":
		reads.NamesOnly = slices.Contains(args, "-l") && !slices.Contains(args, "-d")
	case "cut":
		names = scan(args, "bcdf", "bytes characters delimiter fields output-delimiter").operands
	case "sort":
		s := scan(args, "kStTo", "key buffer-size field-separator random-source")
		names = slices.Concat(s.operands, s.flags["random-source"])
	case "find":
		if c.feeds {
			swept, reads.Takes = findReads(args)
		}
	case "git":
		dir = c.gitDir()
		names, swept = reads.ofGit(args, dir)
	}
	for _, name := range names {
		reads.Paths = append(reads.Paths, Path(dir, name))
	}
	for _, name := range swept {
		reads.Sweeps = append(reads.Sweeps, Path(dir, name))
	}
	return reads
}

func orHere(names []string) []string {
	if len(names) == 0 {
		return []string{"."}
	}
	return names
}

// searched returns a search's operands without its pattern, and with the files that its flags name.
func (s commandLine) searched(fileFlags string) (operands, all []string) {
	operands = s.operands
	if len(operands) > 0 && !s.has("e f regexp file files") {
		operands = operands[1:]
	}
	all = slices.Clone(operands)
	for flag := range strings.FieldsSeq(fileFlags) {
		all = append(all, s.flags[flag]...)
	}
	return operands, all
}

// anyMatches reports whether a glob matches a file's name. It says unsure of a glob
// that a program could read in another way than we do.
func anyMatches(globs []string, path string, unsure bool) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if strings.ContainsAny(glob, `[{/\`) {
			return unsure
		}
		ok, _ := filepath.Match(glob, filepath.Base(path))
		return ok
	})
}

func grepReads(args []string) (names, swept []string, takes func(string) bool) {
	s := scanGrep(args)
	operands, names := s.searched("f file exclude-from")
	if hasFlag(args, "", "recursive dereference-recursive") || s.has("r R d directories") {
		swept = orHere(operands)
	}
	// The last glob that matches decides. If none does, the first flag's kind does.
	first := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "--inc") || strings.HasPrefix(arg, "--exc") && !strings.HasPrefix(arg, "--exclude-d")
	})
	onlyIncluded := first >= 0 && strings.HasPrefix(args[first], "--inc")
	return names, swept, func(path string) bool {
		if anyMatches(s.flags["include"], path, true) {
			return true
		}
		return !onlyIncluded && !anyMatches(s.flags["exclude"], path, false)
	}
}

func ripgrepReads(args []string, piped bool) (names, swept []string, takes func(string) bool) {
	s := scanRipgrep(args)
	operands, names := s.searched("f file ignore-file")
	if !s.has("files") && (len(operands) > 0 || !piped) {
		swept = orHere(operands)
	}
	globs := slices.DeleteFunc(slices.Concat(s.flags["g"], s.flags["glob"]), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	types := slices.Concat(s.flags["t"], s.flags["type"])
	return names, swept, func(path string) bool {
		hidden := strings.HasPrefix(filepath.Base(path), ".")
		switch {
		case s.has("iglob type-add"):
			return true
		case len(globs) > 0:
			return anyMatches(globs, path, true)
		case len(types) > 0 && hidden:
			return anyOf(types, "all sh "+strings.TrimPrefix(filepath.Ext(path), "."))
		default:
			return !hidden || s.has("u . hidden unrestricted")
		}
	}
}

func findReads(args []string) (swept []string, takes func(string) bool) {
	var globs []string
	for i, arg := range args {
		// The folders to start from come before the first test.
		if i == len(swept) && !strings.HasPrefix(arg, "-") && !oneOf(arg, "( !") {
			swept = append(swept, arg)
			continue
		}
		followsName := i > 0 && args[i-1] == "-name"
		negated := i > 1 && oneOf(args[i-2], "! -not")
		if followsName && !negated {
			globs = append(globs, arg)
		}
	}
	narrowed := len(globs) > 0 && !slices.Contains(args, "-prune")
	return orHere(swept), func(path string) bool { return !narrowed || anyMatches(globs, path, true) }
}

// ofGit also notes whether the command shows the content of files that it does not name.
func (reads *Reads) ofGit(args []string, dir string) (names, swept []string) {
	_, sub, rest := splitGit(args)
	reads.NamesOnly = oneOf(sub, "status ls-files check-ignore rm")
	var paths []string
	var revisions, blobs int
	for _, name := range operands(rest) {
		_, path, isBlob := strings.Cut(name, ":") // as in HEAD:.env
		names = append(names, name, path)
		switch {
		case isBlob:
			blobs++
		case exists(Path(dir, name)):
			paths = append(paths, filepath.Clean(Path(dir, name)))
		case name != "HEAD":
			revisions++
		}
	}
	reads.Takes = func(file string) bool {
		holdsFile := func(path string) bool { return strings.HasPrefix(file, path+string(filepath.Separator)) }
		return len(paths) == 0 || slices.ContainsFunc(paths, holdsFile)
	}
	onlyBlobs := blobs > 0 && revisions == 0
	if gitShowsContent(sub, rest, onlyBlobs) {
		swept = []string{"."}
	}
	switch {
	case sub == "diff" && revisions == 0:
		reads.Tracked = Changed
	case sub == "grep" && hasFlag(rest, "", "untracked no-index"):
		reads.Tracked = Untracked
	default:
		reads.Tracked = Tracked
	}
	return slices.Concat(names, flagValues(rest), []string{"."}), swept
}

// gitShowsContent reports whether git prints lines of files that are not named one by one.
func gitShowsContent(sub string, args []string, onlyBlobs bool) bool {
	patch := slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, "-p -u --patch") || strings.HasPrefix(arg, "-U") })
	switch sub {
	case "grep":
		return true
	case "log", "stash", "reflog":
		return patch
	case "diff", "show":
		summary := anyOf(args, "-s --no-patch --stat --shortstat --numstat --name-only --name-status")
		return (patch || !summary) && !onlyBlobs
	}
	return false
}

func scanGrep(args []string) commandLine {
	return scan(args, "efmABCdD", "regexp file max-count after-context before-context context directories devices include exclude exclude-from exclude-dir label binary-files")
}

func scanRipgrep(args []string) commandLine {
	return scan(args, "efEmjgdtTABCMr", "regexp file encoding max-count threads glob iglob max-depth type type-not type-add after-context "+
		"before-context context max-columns replace ignore-file max-filesize sort sortr color colors engine")
}

// Search returns the pattern of a command that is like grep, and the first place or
// glob that it searches.
func (c Command) Search() (pattern, place string) {
	s := scanRipgrep(c.Args())
	if strings.HasSuffix(c.Program(), "grep") {
		s = scanGrep(c.Args())
	}
	operands, _ := s.searched("")
	patterns := slices.Concat(s.flags["e"], s.flags["regexp"], s.operands)
	pattern = wordAt(patterns, 0)
	if s.has("F fixed-strings") {
		pattern = regexp.QuoteMeta(pattern)
	}
	if s.has("i ignore-case") {
		pattern = "(?i)" + pattern
	}
	places := slices.Concat(s.flags["g"], s.flags["glob"], s.flags["include"], operands)
	return pattern, wordAt(places, 0)
}
