package script_test

import (
	"strings"
	"testing"

	"agentd/internal/script"
)

func TestWhichProcessesMakeTheirFiles(t *testing.T) {
	for want, lines := range map[bool]string{
		true: `/p/.venv/bin/python3.12 /p/.venv/bin/pip3.12 install six · python -I -m pip uninstall six · python3 -m venv .venv · uv sync · ` +
			`node /usr/lib/pnpm.cjs add left-pad · node /opt/yarn.js · node /p/node_modules/.bin/vitest run · make gen · /bin/sh ./build.sh · go generate ./...`,
		false: `sed -i s/a/b/ x · bash -c make · python -c test · node -e build · python /home/build/patch.py · uv run python x.py · python - · cp a b`,
	} {
		for line := range strings.SplitSeq(lines, " · ") {
			if script.Makes(strings.Fields(line)) != want {
				t.Errorf("%s: want %v", line, want)
			}
		}
	}
	if !script.Makes([]string{"npm install left-pad", "", ""}) || script.Makes([]string{"npm exec sed", ""}) {
		t.Error("npm's title is not read")
	}
}
