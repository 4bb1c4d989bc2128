package original

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// taskFiles has the files in which each program finds its tasks. Those that also list dependencies are manifests.
var taskFiles = map[string][]string{
	"make": {"GNUmakefile", "makefile", "Makefile"},
	"just": {"justfile", "Justfile", ".justfile"},
	"task": {"Taskfile.yml", "Taskfile.yaml"},
	"rake": {"Rakefile"},
	"nox":  {"noxfile.py"},
}

var (
	examines     = text.Pattern("[^|]\\|[^|]|\\$\\(|`|[^2]>[^&]") // what a command prints
	makeVariable = text.Pattern(`(?m)^(\w+) *[:?]?= *(.*)$`)
	productFile  = text.Pattern(`(^|/)(src|lib|bin)/|(^|/)(main|__main__|app|index|cli|server|manage|setup)\.\w+$`)
	makeRule     = text.Pattern(`(?m)^([\w./ -]+):([^=\n;][^\n;]*)?(?:;(.*))?\n((?:\t.*\n?)*)`)
)

// A tracer follows a check's command to the files that say what it does, as they were.
type tracer struct {
	checkout    *workspace.Checkout
	differences []changes.Difference
	found       map[string]bool
	visited     map[string]bool // the commands
}

// definitionOf returns the names of the scripts and task files behind a check.
func definitionOf(check Check, checkout *workspace.Checkout, differences []changes.Difference) map[string]bool {
	t := tracer{checkout, differences, map[string]bool{}, map[string]bool{}}
	// The model's check may be to run the very script or target that the task is about.
	if check.IsUsers || script.Parse(check.Command, "", "").Purpose() == script.Check {
		t.follow(check.Command, checkout.Root, check.IsUsers)
	}
	return t.found
}

// follow goes through some commands. A check runs the code under test too, so a script counts only if
// it is named like a check, or if the user's check has no other work than to run scripts.
func (t *tracer) follow(source, dir string, delegates bool) {
	if t.visited[dir+source] {
		return
	}
	t.visited[dir+source] = true
	for _, c := range script.Parse(source, dir, "").Commands {
		t.followTasks(c, delegates)
		file := scriptRunBy(c)
		if file == "" {
			continue
		}
		name := t.nameIn(c.Dir, file)
		isCheck := testFile().MatchString(name) || script.NamesCheck(name) && !isExamined(source, file)
		if !isCheck && (!delegates || productFile().MatchString(name) || t.isCreated(name)) {
			continue
		}
		t.found[name] = true
		if content := t.formerText(name); isShell(name, content) {
			t.follow(content, c.Dir, delegates && onlyDelegates(content))
			t.follow(content, filepath.Dir(t.checkout.Files.Abs(name)), false) // many first go to their own folder
		}
	}
}

// isExamined reports whether some commands look at what a script prints, as they would for the code under test.
func isExamined(source, file string) bool {
	for line := range strings.Lines(source) {
		if strings.Contains(line, file) && examines().MatchString(line) {
			return true
		}
	}
	return false
}

// followTasks follows a command that runs a task by its name.
func (t *tracer) followTasks(c script.Command, delegates bool) {
	dir := c.Dir
	files := taskFiles[c.Program()]
	args := c.Args()
	for i, arg := range args[:max(len(args)-1, 0)] {
		switch arg {
		case "-C", "--prefix", "--dir", "--cwd":
			dir = script.Path(dir, args[i+1])
		case "-f":
			files = append(slices.Clip(files), args[i+1])
		}
	}
	var recipes []string
	switch c.Program() {
	case "npm", "pnpm", "yarn", "bun":
		recipes = packageScripts(t.formerText(t.nameIn(dir, "package.json")), args)
	case "make":
		for _, d := range t.differences {
			t.found[d.Name] = t.found[d.Name] || strings.HasSuffix(d.Name, ".mk")
		}
		fallthrough
	case "just", "task", "rake", "nox":
		for _, file := range files {
			name := t.nameIn(dir, file)
			t.found[name] = true
			recipes = append(recipes, makeRecipes(t.formerText(name), args)...)
		}
	}
	for _, recipe := range recipes {
		t.follow(recipe, filepath.Clean(dir), delegates && onlyDelegates(recipe))
	}
}

func (t *tracer) nameIn(dir, file string) string {
	return t.checkout.Files.Name(script.Path(dir, file))
}

func (t *tracer) differenceOf(name string) (changes.Difference, bool) {
	i := slices.IndexFunc(t.differences, func(d changes.Difference) bool { return d.Name == name })
	if i < 0 {
		return changes.Difference{}, false
	}
	return t.differences[i], true
}

func (t *tracer) isCreated(name string) bool {
	d, _ := t.differenceOf(name)
	return d.Created
}

// formerText returns "" for a file that cannot be read.
func (t *tracer) formerText(name string) string {
	if d, isChanged := t.differenceOf(name); isChanged {
		v, _ := load(t.checkout, d)
		return v.before
	}
	content, _ := t.checkout.Files.Peek(name)
	return text.LF(content)
}

// scriptRunBy returns the file that a command runs, itself or through an interpreter, or "".
func scriptRunBy(c script.Command) string {
	interpreters := []string{"sh", "bash", "zsh", "dash", "source", "python", "node", "tsx", "ruby", "perl", "php", "lua"}
	words := append([]string{c.Words[0].Text}, c.Args()...)
	start := slices.IndexFunc(words, func(word string) bool {
		return slices.Contains(interpreters, strings.TrimRight(path.Base(word), "0123456789."))
	})
	isLaunched := start > 1 && (words[1] == "run" || words[1] == "exec")
	switch {
	case words[0] == ".":
		start = 0
	case start != 0 && !isLaunched && strings.Contains(words[0], "/"):
		return words[0]
	case start != 0 && !isLaunched:
		return ""
	}
	for _, word := range words[start+1:] {
		if word == "-c" || word == "-m" || word == "-e" && !strings.HasSuffix(words[start], "sh") {
			return ""
		}
		if !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}

func isShell(name, content string) bool {
	firstLine, _, _ := strings.Cut(content, "\n")
	return strings.HasSuffix(name, "sh") || strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh")
}

// onlyDelegates reports whether a script hands all its work to one other, and does not look at what that prints.
func onlyDelegates(source string) bool {
	s := script.Parse(source, "", "")
	work := slices.DeleteFunc(slices.Clone(s.Commands), func(c script.Command) bool {
		return c.Inner || slices.Contains([]string{"cd", "set", "echo", "dirname"}, c.Program())
	})
	return len(work) == 1 && !s.RedirectsToFile()
}

// packageScripts returns those of a package.json that some arguments name.
func packageScripts(content string, args []string) (recipes []string) {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(content), &manifest) // a broken one names nothing
	for _, arg := range args {
		if arg == "t" {
			arg = "test"
		}
		recipes = append(recipes, manifest.Scripts["pre"+arg], manifest.Scripts[arg], manifest.Scripts["post"+arg])
	}
	return recipes
}

// makeRecipes returns the commands of the targets among some words, or else of the first, and of what those need.
func makeRecipes(content string, wanted []string) (recipes []string) {
	values := []string{"$(MAKE)", "make", "$$", "$"}
	for _, variable := range makeVariable().FindAllStringSubmatch(content, -1) {
		values = append(values, "$("+variable[1]+")", variable[2], "${"+variable[1]+"}", variable[2])
	}
	rules := makeRule().FindAllStringSubmatch(strings.NewReplacer(values...).Replace(content)+"\n", -1)
	rules = slices.DeleteFunc(rules, func(rule []string) bool { return strings.HasPrefix(rule[1], ".") })
	if len(rules) > 0 && !slices.ContainsFunc(wanted, func(word string) bool { return !strings.HasPrefix(word, "-") }) {
		wanted = strings.Fields(rules[0][1])
	}
	wanted = slices.Clone(wanted)
	for i := 0; i < len(wanted); i++ {
		for _, rule := range rules {
			if !slices.Contains(strings.Fields(rule[1]), wanted[i]) {
				continue
			}
			for line := range strings.Lines(cmp.Or(rule[3], rule[4])) {
				recipes = append(recipes, strings.TrimLeft(line, " \t@+-"))
			}
			for need := range strings.FieldsSeq(rule[2]) {
				if !slices.Contains(wanted, need) {
					wanted = append(wanted, need)
				}
			}
		}
	}
	return recipes
}
