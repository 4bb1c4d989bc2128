package text_test

import (
	"testing"

	"agentd/internal/text"
	"agentd/test/rig"
)

func TestAPathIsReplacedWhereverItIsNamed(t *testing.T) {
	for given, want := range map[string]string{
		"/my/app":                      "/copy",
		"/my/app/src/a.go":             "/copy/src/a.go",
		"cd /my/app && ls '/my/app/b'": "cd /copy && ls '/copy/b'",
		"PATH=/my/app:/my/app/bin":     "PATH=/copy:/copy/bin",
		"/my/app /my/app\n/my/app\n":   "/copy /copy\n/copy\n",
		"#!/my/app/.venv/bin/python":   "#!/copy/.venv/bin/python",
		`{"url": "file:///my/app"}`:    `{"url": "file:///copy"}`,
		"\xff\x00/my/app\x00":          "\xff\x00/copy\x00",
	} {
		rig.Equal(t, text.ReplacePath(given, "/my/app", "/copy"), want)
	}
}

func TestAPathThatOnlyLooksLikeItStays(t *testing.T) {
	for _, other := range []string{
		"", "/my", "/my/apple", "/my/app2", "/my/app-old", "/my/app_old", "/my/app.bak", "/my/appé",
		"/not/my/app", "/é/my/app", "./my/app", "~/my/app", "$HOME/my/app", "${HOME}/my/app", "$(pwd)/my/app",
	} {
		rig.Equal(t, text.ReplacePath(other, "/my/app", "/copy"), other)
	}
}

func TestPathsAreReplacedAsTheyAreAndOnce(t *testing.T) {
	rig.Equal(t, text.ReplacePath("/a.b (1)/x /aXb (1)/x", "/a.b (1)", "/$1"), "/$1/x /aXb (1)/x")
	rig.Equal(t, text.ReplacePath("/app/x", "/app", "/app/copy of /app"), "/app/copy of /app/x")
	rig.Equal(t, text.ReplacePath("/app/app/main.py", "/app", "/copy"), "/copy/app/main.py")
	rig.Equal(t, text.ReplacePath("/caf\xe9/x", "/caf\xe9", "/copy"), "/copy/x")
}
