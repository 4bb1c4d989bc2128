package script_test

import (
	"strings"
	"testing"
	"time"

	"agentd/internal/script"
	"agentd/test/rig"
)

func parse(command string) *script.Script { return script.Parse(command, "", "") }

func TestPurposes(t *testing.T) {
	for want, commands := range map[script.Purpose]string{
		script.Check: `cd api && go test ./... | tail · CI=1 timeout 60 npm test · npm run build:prod · yarn jest · npx tsc --noEmit · python3.12 -m pytest -q
			· uv run pytest · cargo +nightly clippy · ./gradlew build · make · sh test.sh · ./scripts/check.sh > log · bash -c 'dotnet test'
			· python tests/runtests.py · python manage.py test · bundle exec rspec · env A=1 mvn verify`,
		script.Change:  `sed -i s/a/b/ f · cat a > b · git checkout f · ls | xargs rm · gofmt -w .`,
		script.Unknown: `go run . · npm install · python attest.py · python -c 'import test' · git commit -m test · curl localhost · echo 'open`,
		script.Status:  `git status · git -C api diff | head`,
		script.Explore: `cat test.sh · cd api; grep -r make . | wc -l · git log · find . | xargs cat · sed -n 1p "$f"`,
		script.Glue:    `echo go test · sleep 1`,
	} {
		for command := range strings.SplitSeq(commands, "·") {
			if got := parse(command).Purpose(); got != want {
				t.Errorf("%s: got purpose %d, want %d", strings.TrimSpace(command), got, want)
			}
		}
	}
}

func TestSleeps(t *testing.T) {
	rig.Equal(t, parse("sleep 1.5; gh run view && sleep 2m").Sleeps(), 121500*time.Millisecond)
}

func TestCanonical(t *testing.T) {
	rig.Equal(t, parse(`git  "status" # again`).Canonical(), parse("git status").Canonical())
	rig.Equal(t, parse(`echo "a  b"`).Canonical() == parse(`echo "a b"`).Canonical(), false)
}

func TestOperatorsMakeAnotherCommand(t *testing.T) {
	rig.Equal(t, parse("a | b").Canonical() == parse("a; b").Canonical(), false)
}
