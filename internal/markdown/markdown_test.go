package markdown

import (
	"testing"

	"agentd/test/rig"
)

func TestOrdinaryMarkdownStaysAsItIs(t *testing.T) {
	for _, s := range []string{
		"## Done\n\n- `Vec<T>` and a[i] when a < b, or `` `x` ``\n- [ ] **more**, (`a || b`) at https://example.com/a",
		"| a | b |\n|---|---|\n| `<br>` | `f[0](x)` |",
		"```html\n<b>[a](b)</b>\n\n\t`\n```",
	} {
		rig.Equal(t, prose(s), s)
	}
	rig.Equal(t, prose("1. run\n   ~~~sh\n   cat <f\n     x"), "1. run\n```sh\ncat <f\n  x\n```")
	rig.Equal(t, prose("<!-- ![a](b) \x1b[2J"), `&lt;!-- ![a]\(b) \x1b[2J`)
}

func TestLiteral(t *testing.T) {
	rig.Equal(t, Literal("ask @some-one about #12 and a/__init__.py, as in `@x __y__` or a@b.test"), "ask `@some-one` about `#12` and `a/__init__.py`, as in `@x __y__` or a@b.test")
}
