package screen

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// show returns what is left of an output that comes in pieces of a size.
func show(output string, size int) string {
	var shown strings.Builder
	redact := strings.NewReplacer("hunter2-made-up", "[secret]").Replace
	s := New(func(text []byte) { shown.Write(text) }, redact)
	for ; output != ""; output = output[min(size, len(output)):] {
		s.Print([]byte(output[:min(size, len(output))]))
	}
	rest := s.Scroll()
	return shown.String() + rest
}

var long = strings.Repeat("é", 3*width)

var cases = map[string]struct{ printed, want string }{
	"plain":              {"a\n\n\tb é 🎉  \nc", "a\n\n\tb é 🎉  \nc"},
	"colours":            {"\x1b[1;38:5:2mok\x1b[0m\x1b(B\n", "ok\n"},
	"grep":               {"a \x1b[01;31m\x1b[Kb\x1b[m\x1b[K c\r\n", "a b c\n"},
	"link and title":     {"\x1b]0;title\a\x1b]8;;http://x/é\x1b\\name\x1b]8;;\x1b\\\n", "name\n"},
	"CRLF":               {"one\r\n\r\ntwo\r\r\nthree\r", "one\n\ntwo\nthree"},
	"frames":             {"start\n 1%\r50%\r99%\rend\n", "start\nend\n"},
	"shorter frame":      {"12 of 20\r13\n", "13 of 20\n"},
	"backspace":          {"wait |\b/\b-\bok\nN\bNA\bA _\bx\n", "wait ok\nNA x\n"},
	"npm":                {"\x1b[?25l⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0Kadded 3\n\x1b[?25h", "added 3\n"},
	"cargo":              {"  Building [=> ] 1/9\r\x1b[K Compiling a\n  Building [==>] 8/9\r\x1b[K Finished\n", " Compiling a\n Finished\n"},
	"pip":                {"a 0/9\nb 0/9\r\x1b[2K\x1b[1A\x1b[2Ka 9/9\nb 9/9\n", "a 9/9\nb 9/9\n"},
	"docker pull":        {"a: Waiting\nb: Waiting\n\x1b[2A\x1b[2K\ra: Done\r\x1b[2B\x1b[1A\x1b[2K\rb: Done\r\x1b[1Bok\n", "a: Done\nb: Done\nok\n"},
	"fewer rows":         {"top\na\nb\nc\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gdone\n", "top\ndone\n"},
	"erase below":        {"top\na\nb\n\x1b[2F\x1b[Jdone\n", "top\ndone\n"},
	"saved cursor":       {"at \x1b71\x1b82\x1b8\x1b[s3\x1b[u4\n", "at 4\n"},
	"watch mode":         {"before\x1b[H\x1b[2Jone\nerror\n\x1bctwo\n", "before\ntwo\n"},
	"above the top":      {"a\n\x1b[99Ab\n", "b\n"},
	"far moves":          {"a\x1b[999999999999B\rb\n", "a\nb\n"},
	"separators":         {"a\x00b\a\n", "a?b\n"},
	"not UTF-8":          {"a\x9bb\xe9\n", "a?b?\n"},
	"unended code":       {"a\x1b]0;b\nerror\n", "a]0;b\nerror\n"},
	"long line":          {long + "\r\n" + long, long + "\n" + long},
	"secret under frame": {"key hunter2-made-up\rdone: 1\n", "done: 1\n"},
	"secret cut short":   {"key hunter2-made-up\b\x1b[K\n", "key [secret]\n"},
}

func TestShowsWhatATerminalWould(t *testing.T) {
	for name, c := range cases {
		for _, size := range []int{1, 2, 3, 1 << 20} {
			if got := show(c.printed, size); got != c.want {
				t.Errorf("%s in pieces of %d: got %.80q, want %.80q", name, size, got, c.want)
			}
		}
	}
}

func TestRedrawsAfterMuchOutput(t *testing.T) {
	log := strings.Repeat("a line of the log\n", 50_000)
	if got := show(log+"0%\n"+strings.Repeat("\x1b[A\x1b[K50%\n", 50_000), 1000); got != log+"50%\n" {
		t.Errorf("got %d bytes that end in %q", len(got), got[len(got)-20:])
	}
}

func FuzzScreen(f *testing.F) {
	for _, c := range cases {
		f.Add(c.printed[:min(len(c.printed), 200)], uint8(3))
	}
	f.Fuzz(func(t *testing.T, printed string, size uint8) {
		if got := show(printed, int(size)+1); !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\r\b\x00") {
			t.Errorf("got %q", got)
		}
	})
}
