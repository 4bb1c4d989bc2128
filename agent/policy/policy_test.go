package policy_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/agent/config"
	"agentd/agent/policy"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/script"
	"agentd/test/rig"
	"agentd/workspace"
)

// decider returns a function that decides about commands in a small project. It
// runs none of them.
func decider(t *testing.T, mode config.Approval, allow, deny []string) func(string) policy.Decision {
	p := rig.NewProject(t)
	for _, name := range []string{"a.go", "api/b.go", ".env", ".env.example", "keys/id.pem", "flags/--output=x", "../outside.txt", "../home/.ssh/id_rsa"} {
		p.Write(name, "")
	}
	rig.Must(t, os.Symlink("../outside.txt", p.Path("out")))
	rig.Must(t, os.Symlink(".env", p.Path("alias")))
	ws := workspace.New(nil)
	rig.Must(t, ws.AddFolder(p.Dir))
	files := ws.Open(workspace.ProjectAt(p.Dir), workspace.Rules{Private: []string{p.Config}, Protected: []string{"*.pem"}}, nil)
	t.Cleanup(ws.Close)
	rules := policy.New(mode, policy.Settings{Allow: allow, Deny: deny}, policy.FilesOf(files))
	return func(command string) policy.Decision {
		return rules.Command(script.Parse(command, p.Dir, p.Path("../home")))
	}
}

func expect(t *testing.T, decide func(string) policy.Decision, want, commands string) {
	t.Helper()
	for command := range strings.Lines(strings.TrimSpace(commands)) {
		d, got := decide(command), "runs"
		if d.Refusal != nil {
			got = string(fault.KindOf(d.Refusal))
		} else if len(d.Needs) > 0 {
			got = "asked"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s: %+v", strings.TrimSpace(command), got, want, d)
		}
	}
}

func TestCommandsThatOnlyRead(t *testing.T) {
	expect(t, decider(t, config.ReadOnly, nil, nil), "runs", `
		ls -la; pwd
		cat a.go .env.example | head -n 5 | wc -l
		ls -l .env && test -f .env
		cd api && cat ../a.go
		grep -rn /api/ api
		grep -r --include='*.go' x .
		grep .env a.go
		grep -rnP -A3 -e x api
		grep -rn --include=*.go --exclude=*_test.go x .
		rg -t go x api; rg -g '*.go' x
		cut -d/ -f1 a.go | sort -t/ -k1 | sed 's|a|b|'
		cd api; ls; cd ..; ls
		command -v go; git reflog; git branch --list 'f*'
		cat a.go | grep -v x
		wc -l *.go api/*.{go,md}
		find . -name '*.go' -type f 2>/dev/null
		sed -n '1,5p;/x/p' a.go
		sed -e 's/[a-z]*/y/g' a.go
		git status --short && git -C api diff --stat HEAD~1 -- b.go
		git log --oneline -5 | cat; git branch -a
		LC_ALL=C sort a.go 2>&1 | uniq -c
		diff <(sort a.go) api/b.go
		if [ -f a.go ]; then echo "yes $?"; fi
		timeout 5 cat < a.go
		python3 --version; go version; node -v
		grep -R x api
		jq .name a.go | jq -r .
		gofmt -l . api
		echo 'rm -r x; $(touch y)'`)
}

func TestEveryPartNeedsItsOwnPermission(t *testing.T) {
	decide := decider(t, config.Edits, []string{"go test", "sh 'my check.sh'"}, nil)
	expect(t, decide, "runs", `
		go test ./...
		cd api && CGO_ENABLED=0 go test -run "$NAME" 2>&1 | tail -20
		for i in 1 2; do go test; done
		sh "my check.sh"`)
	expect(t, decide, "asked", `
		go testing
		go $x
		./go test
		git status && rm -r x
		go test; touch x
		go test || touch x
		go test | tee x
		go test & touch x
		go test $(touch x)
		echo `+"`touch x`"+`
		cat <(touch x)
		cat <<< "$(touch x)"
		echo a > f
		echo a >> f
		echo a &> f
		echo a >& f
		(go test) 2> f
		GOFLAGS=-exec=x go test
		PATH=.; go test
		export PATH=.; go test
		for PATH in .; do ls; done
		ls() { touch x; }; ls
		x='a[$(touch y)]'; go test $((x))
		[[ 'a[$(touch y)]' -eq 1 ]]
		test -v 'a[$(touch y)]'
		printf -v PATH .
		echo ${x:=y}
		echo $SOME_TOKEN
		env
		sh -c ls
		xargs cat
		echo 'unclosed`)
}

func TestFlagsThatWriteOrRun(t *testing.T) {
	expect(t, decider(t, config.Edits, nil, nil), "asked", `
		find . -exec rm {} +
		find . -delete
		sed -i s/a/b/ a.go
		sed -n 'w x' a.go
		sed 's/a/b/e' a.go
		sed -e p -e '1e id' a.go
		sort -no x a.go
		sort --out=x a.go
		cd flags && sort *
		uniq a.go x
		rg --pre sh x api
		git -c core.pager=sh log
		git diff --output=x
		git grep -Osh x
		git branch new
		git stash
		gofmt -l -w .
		./deploy --version
		deploy --version
		jq -n 'import "../outside" as $x; $x'
		date -s now`)
}

func TestReadersAreHeldToTheRulesOfReadFile(t *testing.T) {
	decide := decider(t, config.Edits, nil, nil)
	expect(t, decide, "asked", `
		cat ~/.ssh/id_rsa
		cat "$HOME"/.ssh/id_*
		cat ../outside.txt
		cat out
		cat {a.go,../outside.txt}
		cat < ../outside.txt
		cd .. && ls
		cd; ls
		cd api & cat ../outside.txt
		cd api | cat ../outside.txt
		false && cd api; cat ../outside.txt
		if false; then cd api; fi; cat ../outside.txt
		cd nowhere; cat ../outside.txt
		grep -f../outside.txt a.go
		grep --file=../outside.txt a.go
		git -C .. status
		grep -R x .
		grep -r x ..`)
	expect(t, decide, "protected", `
		cat keys/id.pem
		cat ../settings/config.toml
		echo x > .agentd.toml
		echo x >> .git/config`)
}

func TestASearchNeverSeesASecretFile(t *testing.T) {
	decide := decider(t, config.Edits, nil, nil)
	for _, search := range []string{"grep -r x", "grep -r -A 3 api", "rg --hidden x", "diff -r . api"} {
		d := decide(search)
		masked := slices.ContainsFunc(d.Command.Masked, func(path string) bool { return filepath.Base(path) == ".env" })
		rig.Equal(t, []bool{masked, len(d.Needs) == 0}, []bool{workspace.Enforced().Namespaces, workspace.Enforced().Namespaces})
	}
	expect(t, decide, "asked", "grep -r x . > found")
}

func TestSecretsNeedAYesInEveryMode(t *testing.T) {
	decide := decider(t, config.Auto, []string{"cat"}, nil)
	expect(t, decide, "asked", `
		cat .env
		cat .e*
		cat alias
		cat "$PWD/.env"
		cd api && base64 ../.env
		. ./.env
		sh -c 'cat .env'
		wc < .env
		git show HEAD:.env
		find . -type f | xargs grep TOKEN
		for f in .env*; do cat "$f"; done`)
	expect(t, decide, "runs", `
		npm test
		find . -name '*.go' | xargs grep x
		touch x && rm -r api
		echo .env >> .gitignore
		rg x api`)
}

func TestDenyWinsEverywhere(t *testing.T) {
	decide := decider(t, config.Auto, []string{"git"}, []string{"git push", "rm"})
	expect(t, decide, "denied", `
		git push origin main
		/usr/bin/git -C api 'push'
		true && X=1 \rm a.go
		echo $(rm a.go)
		sudo -u x env A=1 rm a.go
		find . -exec rm {} +
		ls | xargs -n 1 rm
		bash -ec "cd api; git push"
		eval git push`)
	expect(t, decide, "asked", `
		$x a.go
		git $x
		sh -c "$x"`)
	expect(t, decide, "runs", `
		git commit -m push
		echo rm
		find . -name rm`)
}

func TestReadOnlyModeRefusesEvenAllowedCommands(t *testing.T) {
	expect(t, decider(t, config.ReadOnly, []string{"go test"}, nil), "denied", "go test")
}

func TestDestructiveCommandsAreCalledSo(t *testing.T) {
	decide := decider(t, config.Edits, nil, nil)
	for command, want := range map[string]bool{
		"git reset --hard": true, "git push --force": true, "git push origin +main": true, "ls && rm -rf api": true, "sudo rm -r x": true,
		"git clean -fd": true, "git checkout -- .": true, "git checkout a.go": true, "git checkout main": false, "git reset --soft HEAD~": false, "git push": false, "git clean -n": false, "touch x": false,
	} {
		if got := decide(command).Destructive != ""; got != want {
			t.Errorf("%s: destructive is %v", command, got)
		}
	}
}

func TestAlwaysAllowIsNarrow(t *testing.T) {
	decide := decider(t, config.Edits, nil, nil)
	for _, c := range []struct {
		granted, later string
		covered        bool
	}{
		{"go test ./a", "go test -run X ./b | tail", true},
		{"go test ./a", "go test -exec sh ./a", false},
		{"go test ./a", "go run .", false},
		{"touch a && make", "make", true},
		{"rm a.go", "rm a.go api/b.go", false},
		{"rm a.go", "cd api && rm a.go", false},
		{"echo a > f", "echo a > f", true},
		{"echo a > f", "echo a > g", false},
		{"git commit -m one", "git commit -qm \"$(cat <<'END'\ntwo\nEND\n)\"", true},
		{"git commit -m one", "git reset --hard", false},
		{"git commit -m one", "git -c core.pager=sh commit -m one", false},
		{".venv/bin/pytest a", ".venv/bin/pytest -x b", true},
		{".venv/bin/python -m pytest a", ".venv/bin/python -m pytest b", true},
		{".venv/bin/python -m pytest a", ".venv/bin/python -m pip install b", false},
		{"uv run pytest a", "uv run pytest -k b", true},
		{"uv run pytest a", "uv run python b.py", false},
		{"mise run test", "mise run test -- -v", true},
		{"mise run test", "mise run deploy", false},
		{"git push origin main", "git push origin main", true},
		{"git push origin main", "git push origin main --force", false},
	} {
		var grants []permission.Grant
		for _, need := range decide(c.granted).Needs {
			grants = append(grants, need.Grant)
		}
		if covered := !slices.ContainsFunc(decide(c.later).Needs, func(n permission.Need) bool { return !n.MetBy(grants) }); covered != c.covered {
			t.Errorf("after %q, %q is covered: %v", c.granted, c.later, covered)
		}
	}
}

func TestTheProgramThatTakesTheBlame(t *testing.T) {
	for command, want := range map[string]string{
		"cd api && go test | tail": "go", "echo x; sleep 9": "sleep", "timeout 9 ./bin/server": "server", "cat f | make": "make", "x=1": "bash",
	} {
		rig.Equal(t, script.Parse(command, "/", "").Programs()[0], want)
	}
}
