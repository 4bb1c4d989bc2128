package original

import (
	"path"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/command"
)

// A role is what a file is to a check.
type role int

const (
	noRole   role = iota
	test          // or its data
	runner        // it says what the check runs
	settings      // of a test runner or a linter
	launcher      // the settings of a package manager or a build tool, which can change what it runs
	manifest      // it has such settings among others, which the new code may need
	rustCode      // it may end in tests
)

var (
	testFolder = text.Pattern(`^(fixtures|golden|expected)/|(^|/)(tests?|__tests__|spec|e2e|testdata|__snapshots__|__fixtures__|__mocks__|[^/]+\.Tests?)/`)
	testFile   = text.Pattern(`(^|/)(tests?[._-][^/]*|[^/]*[._-]tests?\.[^/]+|[^/]*(\.spec\.[cm]?[jt]sx?|_spec\.(rb|lua))|[^/]*[a-z0-9](Tests?|IT)\.\w+|[^/]*\.(bats|snap|golden|expected))$`)
	prose      = text.Pattern(`(?i)(^|/)(readme[^/]*|[^/]*\.log)$|^(docs?|\.github)/|^spec/.*\.md$`)

	installedAmongTests = text.Pattern(`(^|/)(testdata|(__)?fixtures(__)?)/(.*/)?(node_modules|\.?venv)/`)

	testSettings = text.Pattern(`^(conftest\.py|(site|user)customize\.py|\.?pytest\.(ini|toml)|tox\.toml|\.coveragerc(\.toml)?|(nose2|unittest)\.cfg|` +
		`(jest|vitest|playwright|ava|cypress|web-test-runner)\.config\.\w+|vitest\.(workspace|projects)\.\w+|karma\.conf\.\w+|\.(mocha|nyc|c8|tap)rc(\.\w+)?|jasmine\.(json|m?js)|` +
		`\.rspec(-local)?|phpunit(\.dist)?\.xml(\.dist)?|nextest\.toml|junit-platform\.properties|.*\.runsettings|xunit\.runner\.json|dart_test\.yaml|CTestCustom\.cmake|\.proverc|\.busted)$`)
	launcherSettings = text.Pattern(`(^|/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|pnpm-workspace\.yaml|\.?bunfig\.toml|node\.config\.json|uv\.toml|` +
		`\.cargo/config(\.toml)?|\.mvn/(maven|jvm)\.config|gradle\.properties|\.bazelrc|\.bundle/config|Directory\.Build\.rsp)$`)

	// shadowsRunner finds what Python would load in the place of a runner, or as its plugin.
	shadowsRunner = text.Pattern(`^((src|lib|python|tests?)/)?((_?pytest|py|pluggy|unittest|doctest|nose2|coverage|tox|nox|mypy|ruff|flake8|pylint)(\.pyc?|/__(init|main)__\.py)|` +
		`[^/]+\.dist-info/entry_points\.txt)$`)

	lintSettings = text.Pattern(`^(\.eslint(rc(\.\w+)?|ignore)|eslint\.config\.\w+|\.golangci\.\w+|\.?ruff\.toml|\.?mypy\.ini|\.flake8|\.?pylintrc|\.rubocop\.yml)$`)
	manifests    = text.Pattern(`^(package\.json|composer\.json|pyproject\.toml|setup\.cfg|tox\.ini|pom\.xml|build\.gradle(\.kts)?|Cargo\.toml|deno\.json|vite\.config\.\w+)$`)

	// skipping finds the ways in which tests are left out, or a run of them is ended early.
	skipping = text.Pattern(`(?i:\.skip|skip(if|unless|tests?|f|now)?[(>]|exit\(|ignoreFailures)|xfail|deselect|@(Disabled|Ignore)|#\[ignore|\.only\b|\b[fx](it|describe)\(|` +
		`--ignore|collect_ignore|\b(in|ex)cludes?\b *[:=>('"]|pytest_(collection|runtest|sessionfinish)|(tests?|enabled|harness) *= *false`)

	// Of these, the ones with which a new test file reaches beyond itself.
	skippingOthers = text.Pattern(`\.only\(|\bf(it|describe)\(|\b(os\.Exit|os\._exit)\(0\)|pytest\.exit\(`)
)

// roleOf goes by a file's name. isRun says that the check's command leads to it.
func roleOf(d changes.Difference, isRun bool) role {
	base := path.Base(d.Name)
	switch {
	case testSettings().MatchString(base), lintSettings().MatchString(base), d.Created && shadowsRunner().MatchString(d.Name):
		return settings
	case launcherSettings().MatchString(d.Name) && !testFolder().MatchString(d.Name):
		return launcher
	case d.Ignored:
		return noRole
	case manifests().MatchString(base) && !testFolder().MatchString(d.Name):
		return manifest
	case isRun:
		return runner
	case prose().MatchString(d.Name):
		return noRole
	case testFolder().MatchString(d.Name), testFile().MatchString(d.Name):
		return test
	case strings.HasSuffix(base, ".rs"):
		return rustCode
	}
	return noRole
}

// restored returns a file with its part in the check as it was. It reports false if the
// change cannot have weakened the check. sources are those of [comingAndGoing].
func (v version) restored(role role, isUsers bool, sources []string) (command.Substitute, bool) {
	switch {
	case role == manifest:
		return v.restoredManifest()
	case role == rustCode:
		return v.restoredRust()
	case role == test && v.Created:
		return v.former, skippingOthers().MatchString(v.after)
	case role == test:
		return v.former, v.Deleted || !v.isText || !onlyAddsTests(v.before, v.after)
	case v.Created:
		// The model may write the script for a check of its own, or set up a linter.
		return v.former, isUsers || role != runner && !lintSettings().MatchString(path.Base(v.Name))
	case role == runner && !v.Deleted:
		return v.restoredRunner(sources)
	}
	return v.former, true
}

var importLine = text.Pattern(`^(import|from|use|#include|const .* require\(|"[\w./-]+"$)`)

// takesAway reports whether a change does more than add, or adds a way to skip a test or a part of one.
func (v version) takesAway(role role) bool {
	switch {
	case viteConfig().MatchString(v.Name):
		if v.Created {
			return false // like the settings of any other tool
		}
		v.before = viteTestsIn(v.before)
		v.after = viteTestsIn(v.after)
	case role == rustCode:
		v.before = rustTestsIn(v.before)
		v.after = rustTestsIn(v.after)
	}
	oldLines := text.Lines(v.before)
	for _, block := range text.Blocks(v.before, v.after) {
		for _, line := range oldLines[block.Start:block.End] {
			if line = strings.TrimSpace(line); line != "" && !importLine().MatchString(line) {
				return true
			}
		}
	}
	return v.Deleted || !v.isText || skipping().MatchString(v.added()) || (role == test || role == rustCode) && endsTestEarly(v.before, v.after)
}

// added returns the lines that a change has brought.
func (v version) added() string {
	var b strings.Builder
	for _, block := range text.Blocks(v.before, v.after) {
		b.WriteString(strings.Join(block.Lines, ""))
	}
	return b.String()
}

var rustTests = text.Pattern(`(?ms)^#\[cfg\(test\)\]\s*(pub )?mod \w+ \{\n.*?^\}\n?`)

func rustTestsIn(content string) string {
	return strings.Join(rustTests().FindAllString(content, -1), "\n")
}

func (v version) restoredRust() (command.Substitute, bool) {
	oldTests := rustTestsIn(v.before)
	newTests := rustTestsIn(v.after)
	weakens := !v.Deleted && oldTests != "" && !onlyAddsTests(oldTests, newTests)
	return v.with(rustTests().ReplaceAllString(v.after, "") + "\n" + oldTests), weakens
}
