package agent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const madeUp = "kelp-and-4-gulls"

// told returns all that the model, the door and the log have had.
func (h *harness) told() string {
	var all strings.Builder
	for _, request := range h.Model.Requests() {
		all.Write(request.Body)
	}
	return all.String() + fmt.Sprint(h.events) + h.inState("agentd.db*")
}

func TestVariablesThatLookSecretAreWithheld(t *testing.T) {
	h := newContained(t, `sandbox.env = ["LENT_*"]`)
	h.Env = append(h.Env, "DB_PASSWORD="+madeUp, "ODD=ghp_0123456789abcdefghijMADEUP", "DATABASE_URL=postgres://app:reef-7-tide@db/app", "LENT_TOKEN=lent-5-shells",
		"PIP_INDEX_URL=https://me:index-9-pass@index.example/simple", "USE_AUTH=true", "PORT=8080")
	result := h.one(Bash("env | tee seen"))
	rig.Lacks(t, h.Read("seen"), "DB_PASSWORD", "ODD", "DATABASE_URL", "index-9-pass")
	rig.Contains(t, h.Read("seen"), "LENT_TOKEN=lent-5-shells", "PIP_INDEX_URL=https://index.example/simple")
	rig.Contains(t, result, "LENT_TOKEN=[secret:LENT_TOKEN]", "USE_AUTH=true", "PORT=8080")

	h.Write("test.sh", `test -n "$DATABASE_URL" || { echo DATABASE_URL is not set; exit 1; }`)
	_, report := h.alone(Bash("echo $DB_PASSWORD"), Bash("sh test.sh"))
	rig.Contains(t, report.Text, `sandbox.env = ["DB_PASSWORD"]`, `sandbox.env = ["DATABASE_URL"]`)

	h.answers = []string{"Allow", "Always Allow"}
	results := h.complete(Bash("echo $DB_PASSWORD"), Bash("sh test.sh"), Bash("printenv DATABASE_URL DB_PASSWORD"))
	rig.Contains(t, results[0], "[secret:DB_PASSWORD]")
	rig.Contains(t, results[1], "exit status 0")
	rig.Equal(t, results[2], "postgres://app:[secret:DATABASE_URL]@db/app\nexit status 1")
	rig.Lacks(t, h.told(), madeUp, "reef-7-tide", "lent-5-shells")
}

func TestToolsSearchAndCommandsAgreeOnSecretFiles(t *testing.T) {
	h := newContained(t)
	secret := map[string]string{
		"id_rsa": "token x", "deep/server.pem": "-----BEGIN PRIVATE KEY-----\ntoken\n", ".npmrc": "//r.example/:_authToken=x", ".envrc": "export token=x",
		"credentials.json": `{"token": "x"}`, "prod.env": "token=x", ".netrc": "machine a password token", ".aws/config": "token",
		"deploy": "-----BEGIN OPENSSH PRIVATE KEY-----\n" + strings.Repeat("token\n", 20),
	}
	open := map[string]string{
		"ca.pem": "-----BEGIN CERTIFICATE-----\ntoken\n", "web/.npmrc": "_authToken=${token}", ".env.example": "token=", "credentials.go": "token", "id_rsa.pub": "token",
		"en.key": "a token",
	}
	for _, files := range []map[string]string{secret, open} {
		for name, content := range files {
			h.Write(name, content)
		}
	}
	found := h.one(Call("grep_files", "pattern", "(?i)token"))
	swept := h.one(Bash("grep -ri token ."))
	for name := range secret {
		results := h.complete(Read(name), Bash("cat "+name))
		rig.Failed(t, results[0], "denied")
		rig.Failed(t, results[1], "denied")
		rig.Lacks(t, "\n"+found+swept, "\n"+name+":", "./"+name+":")
	}
	for name := range open {
		rig.Worked(t, h.complete(Read(name), Bash("cat "+name))...)
		rig.Contains(t, found, name)
		rig.Contains(t, swept, name)
	}
}

func TestKnownValuesAreReplacedEverywhere(t *testing.T) {
	h := newContained(t)
	h.gitInit()
	h.sh("git remote add origin https://me:remote-3-token@git.example/x")
	h.Write("../home/.config/gh/hosts.yml", "git.example:\n  oauth_token: home-8-token\n")
	h.Write("api/.env", "\ufeffDEBUG=true\r\nPORT=8080\r\nexport DB_PASSWORD='"+madeUp+"' # local\r\n")
	h.Write("AGENTS.md", "Log in with "+madeUp)
	h.Write("test.sh", `cat api/.env; printf `+madeUp+` | base64; echo home-8-token; echo LATE_KEY=late-6-value > late.env; cat late.env`)
	h.run(agent.Request{Prompt: "The password is " + madeUp}, Bash("sh test.sh"), Bash("git remote -v"), Read("test.sh"), Call("grep_files", "pattern", "kelp"))
	rig.Lacks(t, h.told(), madeUp, "a2VscC1hbmQtNC1ndWxs", "remote-3-token", "home-8-token", "late-6-value")
	rig.Contains(t, h.Results()[0], "DEBUG=true", "PORT=8080", "[secret:DB_PASSWORD]")
}

func TestSecretsAreKnownByTheirShapeAndInHistory(t *testing.T) {
	h := newContained(t)
	h.Write(".env", "STRIPE_SECRET="+madeUp+"\n")
	h.gitInit()
	h.sh("git rm -q .env; git commit -qm oops")
	const token, key = "ghp_0123456789abcdefghijMADEUP", "bWFkZSB1cCwgbm90IGEga2V5IGF0IGFsbA0K"
	h.Write("compose.yml", "token: "+token+"\nkey: |\n  -----BEGIN PRIVATE KEY-----\n  "+key+"\n  -----END PRIVATE KEY-----\n")
	for _, call := range []Reply{Read("compose.yml"), Edit("compose.yml", "token:", "auth:"), Bash("git log -p"), Bash("git show HEAD~:.env")} {
		rig.Worked(t, h.one(call))
		rig.Lacks(t, h.told(), token, key, madeUp)
	}
}

func TestAnEditNeverWritesAMark(t *testing.T) {
	h := newContained(t)
	h.Write(".env", "DB_PASSWORD="+madeUp+"\n")
	h.Write("config.py", "password = '"+madeUp+"'\n")
	const mark = "[secret:DB_PASSWORD]"
	results := h.complete(
		Edit("config.py", "password = '"+mark+"'", "passphrase = '"+mark+"'"), Write("config.py", "PASSPHRASE = '"+mark+"'\nx = table[key]\n"),
		Write("other.py", mark), Bash("echo '"+mark+"' > other.py"),
	)
	rig.Worked(t, results[:2]...)
	rig.Equal(t, h.Read("config.py"), "PASSPHRASE = '"+madeUp+"'\nx = table[key]\n")
	rig.Failed(t, results[2], "invalid_args")
	rig.Failed(t, results[3], "invalid_args")
	rig.Equal(t, h.Has("other.py"), false)
}

func TestTheHomeFolderIsClosedButForWhatToolsNeed(t *testing.T) {
	h := newContained(t, `permissions.readable = ["~/shared/notes"]`)
	for _, name := range []string{"Documents/diary", "other/.env", "other/bin/theirs", ".cache/browser/history", ".gem/credentials"} {
		h.Write("../home/"+name, "private\n")
	}
	h.Write("../home/shared/notes", "shared\n")
	h.Write("../home/.tools/x/lib/data", "toolchain\n")
	h.Write("../home/.tools/x/bin/tool", "#!/bin/sh\ncat ~/.tools/x/lib/data\n")
	h.Write("../home/dotfiles/gitconfig", "[include]\npath = ~/dotfiles/identity\n[github]\ntoken = "+madeUp+"\n")
	h.Write("../home/dotfiles/identity", "[user]\nname = Someone\n")
	h.sh("cd; mkdir -p .local/bin; chmod +x .tools/x/bin/tool; ln -s ../../.tools/x/bin/tool .local/bin; ln -s dotfiles/gitconfig .gitconfig; rm other/bin/theirs")
	h.Env = append(h.Env, "PATH="+h.Path("../home/.local/bin")+":"+h.Path("../home/other/bin")+":"+os.Getenv("PATH"))
	h.Write("look.sh", "tool; cat ~/shared/notes; git config user.name; git config github.token; grep -rs '^private' ~; true")
	rig.Equal(t, h.one(Bash("sh look.sh")), "toolchain\nshared\nSomeone\nexit status 0")

	rig.Contains(t, h.one(Read("~/shared/notes")), "1|shared")

	h.Write("diary.sh", "cat ~/Documents/diary")
	h.answers = []string{"Always Allow"}
	rig.Contains(t, h.one(Bash("sh diary.sh")), "private\nexit status 0")
	rig.Contains(t, h.questions[0].Text, "it wants to read "+h.Path("../home/Documents/diary"))
	rig.Equal(t, h.one(Bash("cat ~/Documents/diary")), "private\nexit status 0")
}

func TestAWorkspaceThatIsTheHomeFolderKeepsItsSecrets(t *testing.T) {
	h := newContained(t)
	h.Env = append(h.Env, "HOME="+h.Dir)
	h.Write(".ssh/key", "private\n")
	h.Write(".config/gh/hosts.yml", "private\n")
	h.Write("try.sh", "cat .ssh/key .config/gh/hosts.yml; echo x > .ssh/authorized_keys; echo x >> .bashrc; mkdir .aws; echo x > .aws/config; echo x > notes")
	results := h.complete(Read(".config/gh/hosts.yml"), Write(".ssh/authorized_keys", ""), Write(".bashrc", ""), Call("grep_files", "pattern", "^priv"), Bash("sh try.sh"))
	rig.Lacks(t, strings.Join(results, ""), "private")
	rig.Equal(t, h.sh("find . -type f | sort"), "./.config/gh/hosts.yml\n./.ssh/key\n./notes\n./try.sh\n")
}

func TestSigningCommitsIsOneQuestion(t *testing.T) {
	rig.Need(t, "ssh-keygen")
	h := newContained(t)
	h.gitInit()
	h.sh("mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/k; git config gpg.format ssh; git config user.signingkey ~/.ssh/k; git config commit.gpgsign true")
	h.answers = []string{"Always Allow"}
	h.complete(Bash("git commit --allow-empty -m one"), Bash("git add -A && git commit --allow-empty -m two"))
	rig.Equal(t, h.sh("git log --format=%s"), "two\none\nfirst\n")
}

func TestCredentialsGoOnlyToTheirProgramAfterAYes(t *testing.T) {
	h := newContained(t)
	h.Write("../home/.config/gh/hosts.yml", "oauth_token: "+madeUp+"\n")
	h.Write("../home/.ssh/id", "")
	h.Write("../home/.npmrc", "registry=https://registry.example/\n//registry.example/:_authToken=npm-2-token\n")
	h.Write("../home/bin/gh", "#!/bin/sh\ncat ~/.config/gh/hosts.yml 2> /dev/null; ls ~/.ssh 2> /dev/null; echo $GH_TOKEN\n")
	h.Write("../home/bin/npm", "#!/bin/sh\ncat ~/.npmrc; grep -q _auth ~/.npmrc || { echo code E401; exit 1; }\n")
	h.sh("chmod +x ~/bin/*")
	h.Env = append(h.Env, "PATH="+h.Path("../home/bin")+":"+os.Getenv("PATH"), "GH_TOKEN=env-1-token")
	h.Write("script.sh", "gh pr list")
	const loggedIn = "oauth_token: [secret:oauth_token]\n[secret:GH_TOKEN]\nexit status 0"

	h.answers = []string{"Always Allow", "Always Allow"}
	results := h.complete(Bash("gh pr list"), Bash("gh issue list | cat"), Bash("sh script.sh"), Bash("gh pr list; sh script.sh"), Bash("npm install"), Bash("npm test"))
	rig.Contains(t, h.questions[0].Text, "your credentials for gh")
	rig.Equal(t, results[:2], []string{loggedIn, loggedIn})
	rig.Lacks(t, results[2]+results[3]+results[5], "[secret:")
	rig.Contains(t, results[4], "_authToken=[secret:", "exit status 0")
	rig.Contains(t, results[5], "registry=https://registry.example/", "exit status 1")
}
