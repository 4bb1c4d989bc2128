package custom

import (
	"strings"
	"testing"
)

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: a\ndescription: Use when: x\nlist: &l [*l]\n---\nBody")
	f.Fuzz(func(t *testing.T, content string) {
		content = Plain(content)
		if _, body, bad := splitFrontMatter(content); !strings.HasSuffix(content, body) || bad != nil && bad.line < 1 {
			t.Fatalf("the body is %q, and the mistake %v", body, bad)
		}
	})
}
