package original

import (
	"path"
	"regexp"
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
	manifest      // it has such settings among others, which the new code may need
	rustCode      // it may end in tests
)

var (
	testFolder = regexp.MustCompile(`(^|/)(tests?|__tests__|spec|e2e|testdata|__snapshots__|__mocks__|[^/]+\.Tests?)/`)
	testFile   = regexp.MustCompile(`(^|/)(tests?[._-][^/]*|[^/]*[._-](tests?|spec)\.[^/]+|[^/]*[a-z0-9](Tests?|Spec|IT)\.\w+|[^/]*\.(bats|snap))$`)
	prose      = regexp.MustCompile(`(?i)(^|/)(readme[^/]*|[^/]*\.log)$|^(docs?|\.github)/|^spec/.*\.md$`)

	testSettings = regexp.MustCompile(`^(conftest\.py|sitecustomize\.py|\.?pytest\.ini|\.coveragerc|(jest|vitest|playwright|ava)\.config\.\w+|karma\.conf\.\w+|\.mocharc\.\w+|\.rspec|phpunit\.xml(\.dist)?)$`)
	lintSettings = regexp.MustCompile(`^(\.eslint(rc(\.\w+)?|ignore)|eslint\.config\.\w+|\.golangci\.\w+|\.?ruff\.toml|\.?mypy\.ini|\.flake8|\.?pylintrc|\.rubocop\.yml)$`)
	manifests    = regexp.MustCompile(`^(package\.json|composer\.json|pyproject\.toml|setup\.cfg|tox\.ini|pom\.xml|build\.gradle(\.kts)?|Cargo\.toml)$`)

	// skipping finds the words with which tests are left out, or a run of them is ended early.
	skipping = regexp.MustCompile(`(?i)skip|xfail|deselect|disabled|exclude|ignore|\.only\b|\b[fx](it|describe)\(|exit\(|pytest_(collection|runtest|sessionfinish)|test *= *false`)

	// Of these, the ones with which a new test file reaches beyond itself.
	skippingOthers = regexp.MustCompile(`\.only\(|\bf(it|describe)\(|\b(os\.Exit|os\._exit)\(0\)|pytest\.exit\(`)
)

// roleOf goes by a file's name. isRun says that the check's command leads to it.
func roleOf(d changes.Difference, isRun bool) role {
	base := path.Base(d.Name)
	switch {
	case testSettings.MatchString(base), lintSettings.MatchString(base):
		return settings
	case d.Ignored:
		return noRole
	case manifests.MatchString(base) && !testFolder.MatchString(d.Name):
		return manifest
	case isRun:
		return runner
	case prose.MatchString(d.Name):
		return noRole
	case testFolder.MatchString(d.Name), testFile.MatchString(d.Name):
		return test
	case strings.HasSuffix(base, ".rs"):
		return rustCode
	}
	return noRole
}

// restored returns a file with its part in the check as it was. It reports false if the
// change cannot have weakened the check.
func (v version) restored(role role, isUsers bool) (command.Substitute, bool) {
	if v.Created {
		return v.former, v.newFileWeakens(role, isUsers)
	}
	switch role {
	case test:
		return v.former, v.Deleted || !v.isText || !onlyAddsTests(v.before, v.after)
	case runner:
		return v.former, v.isText // a program that was built anew is no script
	case manifest:
		return v.restoredManifest()
	case rustCode:
		_, oldTests := cutRustTests(v.before)
		code, newTests := cutRustTests(v.after)
		weakens := !v.Deleted && oldTests != "" && !onlyAddsTests(oldTests, newTests)
		return v.with(code + oldTests), weakens
	case settings, noRole:
	}
	return v.former, true
}

func (v version) newFileWeakens(role role, isUsers bool) bool {
	switch role {
	case test:
		return skippingOthers.MatchString(v.after)
	case runner:
		return isUsers // the model may write the script for a check of its own
	case settings:
		return testSettings.MatchString(path.Base(v.Name)) && skipping.MatchString(v.after)
	default:
		return false
	}
}

// added returns the lines that a change has brought.
func (v version) added() string {
	var b strings.Builder
	for _, block := range text.Blocks(v.before, v.after) {
		b.WriteString(strings.Join(block.Lines, ""))
	}
	return b.String()
}

var rustTests = regexp.MustCompile(`(?m)^#\[cfg\(test\)\]\s*(pub )?mod \w+ \{`)

// cutRustTests parts a file at its module of tests, which by custom comes last.
func cutRustTests(content string) (code, tests string) {
	start := rustTests.FindStringIndex(content)
	if start == nil {
		return content, ""
	}
	return content[:start[0]], content[start[0]:]
}
