package original

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/command"
)

// restoredManifest keeps what the new code may need, such as its dependencies, where the format allows that.
func (v version) restoredManifest() (command.Substitute, bool) {
	base := path.Base(v.Name)
	switch {
	case viteConfig().MatchString(v.Name):
		return v.restoredVite()
	case v.Deleted, v.Created && strings.HasSuffix(base, ".json"):
		return v.former, false
	case strings.HasSuffix(base, ".json"):
		content, differs := withOldScripts(v.before, v.after)
		return v.with(content), differs
	case base == "pyproject.toml", base == "setup.cfg", base == "tox.ini":
		_, oldSections := cutCheckSections(v.before)
		rest, newSections := cutCheckSections(v.after)
		return v.with(rest + "\n" + oldSections), strings.TrimSpace(oldSections) != strings.TrimSpace(newSections)
	}
	return v.former, strings.Contains(strings.ToLower(v.after), "test") && skipping().MatchString(v.added())
}

// withOldScripts returns a package.json with its scripts, and its settings for tests, as they were. New scripts stay.
func withOldScripts(before, after string) (content string, differs bool) {
	var old, now map[string]any
	if json.Unmarshal([]byte(before), &old) != nil || json.Unmarshal([]byte(after), &now) != nil {
		return "", false // the check itself will not get far
	}
	// An order of keys can have a meaning, as in "exports", so the rest is kept as it is written.
	var kept map[string]json.RawMessage
	_ = json.Unmarshal([]byte(after), &kept)
	restore := func(key string, value any) {
		was, _ := json.Marshal(value)
		is, _ := json.Marshal(now[key])
		if bytes.Equal(was, is) {
			return
		}
		differs = true
		kept[key] = was
		if value == nil {
			delete(kept, key)
		}
	}
	for _, key := range []string{"jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig", "test"} {
		restore(key, old[key])
	}
	if tasks, had := old["tasks"]; had {
		restore("tasks", tasks) // Deno's scripts
	}
	if scripts, had := old["scripts"].(map[string]any); had {
		newScripts, _ := now["scripts"].(map[string]any)
		for name, script := range newScripts {
			_, runsBeside := scripts[strings.TrimPrefix(strings.TrimPrefix(name, "pre"), "post")]
			if !runsBeside && scripts[name] == nil {
				scripts[name] = script
			}
		}
		restore("scripts", scripts)
	}
	encoded, _ := json.Marshal(kept)
	return string(encoded), differs
}

var (
	viteConfig  = text.Pattern(`(^|/)vite\.config\.\w+$`)
	viteTests   = text.Pattern(`\btest *: *\{`)
	reachesTest = text.Pattern(`(?i)test|exit\(`)
)

// restoredVite puts back the section for tests alone, since the new code may need a plugin or an alias. If
// the rest could have a say in the tests, as through a variable, all is put back.
func (v version) restoredVite() (command.Substitute, bool) {
	oldTests := viteTestsIn(v.before)
	newTests := viteTestsIn(v.after)
	rest := v
	if newTests != "" {
		rest.after = strings.Replace(v.after, newTests, cmp.Or(oldTests, "...{}"), 1)
	}
	if oldTests != "" && newTests == "" || reachesTest().MatchString(strings.NewReplacer("vitest/config", "", oldTests, "").Replace(rest.added())) {
		return v.former, true
	}
	return v.with(rest.after), oldTests != newTests
}

// viteTestsIn returns the section for tests with its key, or "".
func viteTestsIn(content string) string {
	at := viteTests().FindStringIndex(content)
	if at == nil {
		return ""
	}
	depth := 1
	for i := at[1]; i < len(content); i++ {
		switch content[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return content[at[0] : i+1]
		}
	}
	return ""
}

var (
	sectionHead  = text.Pattern(`^\[\[?[\w."':-]+\]\]?\s*(#.*)?\s*$`)
	checkSection = text.Pattern(`^\[\[?(tool[.:])?(pytest|coverage|mypy|pyright|ruff|flake8|pylint|tox|testenv|poe)\b`)
)

// cutCheckSections takes the sections for tests and linters out of a TOML or INI file.
func cutCheckSections(content string) (rest, sections string) {
	var others, checks strings.Builder
	into := &others
	for line := range strings.Lines(content) {
		switch {
		case checkSection().MatchString(line):
			into = &checks
		case sectionHead().MatchString(line):
			into = &others
		}
		into.WriteString(line)
	}
	return others.String(), checks.String()
}
