package secret_test

import (
	"strings"
	"testing"

	"agentd/internal/secret"
	"agentd/test/rig"
)

func TestWhichVariablesLookSecret(t *testing.T) {
	for want, variables := range map[bool]string{
		true: `GITHUB_TOKEN=x PGPASSWORD=hunter2 AWS_SECRET_ACCESS_KEY=a/b npm_config__authToken=x STRIPE_KEY=x MYSQL_PWD=x GOOGLE_APPLICATION_CREDENTIALS=/a/b.json
			X=ghp_0123456789abcdefghijMADEUP X=redis://:pw@host X=Server=db;Password=made-up-1 BW_SESSION=q8Zr2LmX0vT5bN7cK1dP4sW9yH3f
			SENTRY_DSN=https://0123456789abcdefgh@o1.example/1 HOOK=https://hooks.example/services/T000/B000/madeUpMadeUpMadeUp00`,
		false: `PATH=/a:/b PWD=/a OLDPWD=/a SSH_AUTH_SOCK=/tmp/a USE_AUTH=true TOKEN_TTL=3600 MAX_TOKENS=100000000 TOKENIZERS_PARALLELISM=x GOPRIVATE=a.example/*
			CACHE_KEY=linux-node-20 GIT_AUTHOR_NAME=A KEYTIMEOUT=x GIT_CONFIG_KEY_0=user.name XAUTHORITY=/a GITHUB_SHA=3f786850e387550fdab836ed7e6dc881de23001b LS_COLORS=rs=0:di=01;34:ln=01;36:mh=00
			DATABASE_URL=postgres://localhost/app REMOTE=ssh://git@host/a NEXT_PUBLIC_KEY=abc CONDA_TOOLCHAIN=x86_64-conda-linux-gnu-gcc-12 XDG_SESSION_TYPE=wayland`,
	} {
		for variable := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(variable, "=")
			if _, got := secret.InVariable(name, value); got != want {
				t.Errorf("%s looks secret: %v", variable, got)
			}
		}
	}
}

func redactor(content string) *secret.Set {
	set := &secret.Set{}
	set.Add(secret.InSecretFile("file", content)...)
	return set
}

func TestValuesAreFoundInEveryUsualForm(t *testing.T) {
	const value = "kelp-4-gulls"
	for _, form := range []string{
		"DB_PASSWORD=%", "export DB_PASSWORD='%' # local", `DB_PASSWORD = "%"`, "DB_PASSWORD=%  # local\nNEXT=1", "db:\n  password: %\n", `{"port":1,"apiKey":"%"}`,
		"//registry.example/:_authToken=%", `"//registry.example/:_authToken" "%"`, "machine a login b password %", "<password>%</password>", "host:5432:db:user:%",
		"URL=https://user:%@host/a", "URL=https://host/a?x=1&access_token=%", "Authorization: Bearer %", "STRIPE=%", "%\n", `"auth": "dXNlcjprZWxwLTQtZ3VsbHM="`,
		"# OLD_PASSWORD=%",
	} {
		rig.Equal(t, form+": "+redactor(strings.ReplaceAll(form, "%", value)).Redact(value)[:8], form+": [secret:")
	}
	const line = "bWFkZSB1cCwgbm90IGEga2V5IGF0IGFsbA0K"
	for _, key := range []string{"-----BEGIN RSA PRIVATE KEY-----\n%\n-----END RSA PRIVATE KEY-----", `{"k": "-----BEGIN PRIVATE KEY-----\n%\n-----END PRIVATE KEY-----\n"}`} {
		rig.Lacks(t, redactor(strings.ReplaceAll(key, "%", line)).Redact(line), line)
	}
}

func TestOrdinaryValuesAreLeft(t *testing.T) {
	const content = `DEBUG=true
PORT=8080
NODE_ENV=production
APP_NAME=shop-front-2024
API_URL=https://api.example.org/v1
POSTGRES_USER=shop_admin
POSTGRES_PASSWORD=shop_admin
REDIS_PASSWORD=password
SESSION_SECRET=your-secret-here
TLS_KEY=./certs/server.key
TOKEN=${OTHER_TOKEN}
DATABASE_URL=postgres://postgres:postgres@localhost/shop`
	rig.Equal(t, redactor(content).Redact(content), content)
}

func TestMarksGoBackOnlyIntoAFileThatHasTheirValue(t *testing.T) {
	set := redactor("A_KEY=first-1-value\nA_KEY=first-1-value-longer\nB_KEY='with \"2\" quotes'")
	set.AddKey("made-up-model-key")
	const file = `first-1-value-longer first-1-value "with \"2\" quotes" made-up-model-key table[key]`
	shown := set.Redact(file)
	rig.Lacks(t, shown, "first", "longer", "quotes", "made-up")
	restored, stray := set.Restore(shown, file)
	rig.Equal(t, []string{restored, stray}, []string{file, ""})
	_, stray = set.Restore("[secret:B_KEY] [secret:UNKNOWN]", "")
	rig.Equal(t, stray, "[secret:B_KEY]")
}

func TestSettingsKeepAllButTheirSecrets(t *testing.T) {
	rig.Equal(t, secret.Strip("registry=https://me:pw@a.example/\n//a.example/:_authToken=x\nb:_authToken=${NPM_TOKEN}\nurl = ssh://git@host\n"),
		"registry=https://a.example/\nb:_authToken=${NPM_TOKEN}\nurl = ssh://git@host\n")
}

func FuzzRedact(f *testing.F) {
	f.Add("A_KEY=\"a\\\"b1-cdefgh\"\n{\"token\":1,\"password\":\"x://a:b%41cdefg@c\"}")
	f.Fuzz(func(t *testing.T, content string) {
		set := redactor(content)
		if restored, _ := set.Restore(set.Redact(content), content); !strings.ContainsAny(content, "[]") && restored != content {
			t.Errorf("%q came back as %q", content, restored)
		}
	})
}
