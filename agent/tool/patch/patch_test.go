package patch_test

import (
	"strings"
	"testing"

	"agentd/agent/tool/patch"
	"agentd/internal/fault"
	"agentd/test/rig"
)

func update(content, hunks string) (string, error) {
	sections, err := patch.Parse("*** Begin Patch\n*** Update File: a\n" + hunks + "\n*** End Patch")
	if err != nil {
		return "", fault.New(fault.InvalidArgs, "%v", err)
	}
	return patch.Apply(content, sections[0].Hunks, func(line string) (string, error) { return line, nil })
}

const twins = "class A:\n  def f():\n    x = 1\nclass B:\n  def f():\n    x = 1\n"

func TestApply(t *testing.T) {
	for name, c := range map[string]struct{ content, hunks, want string }{
		"an anchor":             {twins, "@@ class B:\n-    x = 1\n+    x = 2", strings.TrimSuffix(twins, "1\n") + "2\n"},
		"two anchors":           {twins, "@@ class A\n@@   def f():\n-    x = 1\n+    x = 2", strings.Replace(twins, "1", "2", 1)},
		"twins, in order":       {"a\na\n", "@@\n-a\n+b\n@@\n-a\n+c", "b\nc\n"},
		"a hunk of context":     {"a\nx\nb\nx\n", "@@\n b\n@@\n-x\n+y", "a\nx\nb\ny\n"},
		"out of order":          {"a\nb\nc\n", "@@\n-c\n+3\n@@\n-a\n+1\n+1", "1\n1\nb\n3\n"},
		"shared context":        {"a\nb\nc\n", "@@\n-a\n+1\n+1\n b\n@@\n b\n-c\n+3", "1\n1\nb\n3\n"},
		"a unified heading":     {"a\nb\n", "@@ -7,2 +7,2 @@\n a\n-b\n+c\n\\ No newline at end of file", "a\nc\n"},
		"a wrong anchor":        {"a\nb\n", "@@ def g():\n-b\n+c", "a\nc\n"},
		"the end of the file":   {"a\nb\na\n", "-a\n+c\n*** End of File", "a\nb\nc\n"},
		"an empty line":         {"a\n\nb\n", " a\n\n-b\n+c\n\n", "a\n\nc\n"},
		"adding at the end":     {"a\r\nb", "+c", "a\r\nb\r\nc"},
		"adding below a line":   {"a\nb\n", "@@ a\n+c", "a\nc\nb\n"},
		"an empty file":         {"", "+a", "a\n"},
		"deleting all":          {"a\n", "-a", ""},
		"mixed endings":         {"a\r\nb\nc\r\n", " a\n b\n+x\n c", "a\r\nb\nx\r\nc\r\n"},
		"CR alone":              {"a\rb\rc\r", " a\n-b\n+x\n+y", "a\rx\ry\rc\r"},
		"look-alikes":           {"“a”\u00a0b\nc\n", " \"a\" b\n-c\n+d", "“a”\u00a0b\nd\n"},
		"a patch with CRLF":     {"a\n", "@@\r\n-a\r\n+b\r", "b\n"},
		"tabs for spaces":       {"f {\n\ta\n}\n", " f {\n-    a\n+    b\n+    c\n }", "f {\n\tb\n\tc\n}\n"},
		"a line at the margin":  {"f:\n    a\n    b\n", "-a", "f:\n    b\n"},
		"only whole lines":      {"xa\na\n", "-a\n+b", "xa\nb\n"},
		"a mark as context":     {"*** End Patch\na\n", " *** End Patch\n-a\n+b", "*** End Patch\nb\n"},
		"space at a line's end": {"a  \nb\n", " a\n-b\n+c", "a  \nc\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := update(c.content, c.hunks)
			rig.Must(t, err)
			rig.Equal(t, got, c.want)
		})
	}
}

func TestAHunkWithoutOnePlaceIsRefused(t *testing.T) {
	for hunks, kind := range map[string]fault.Kind{
		"-    x = 1\n+    x = 2":                 fault.Ambiguous,
		"@@ def f():\n-    x = 1\n+    x = 2":    fault.Ambiguous,
		"-    x = 3\n+    x = 2":                 fault.NoMatch,
		"@@ class C:\n+    x = 2":                fault.NoMatch,
		"@@\n-class B:\n+b\n@@\n-class B:\n+c":   fault.InvalidArgs,
		"@@\n class A:":                          fault.InvalidArgs,
		"@@\nclass A:\n+x":                       fault.InvalidArgs,
		"@@\n-class A:\n*** Add File:\n+nothing": fault.InvalidArgs,
	} {
		_, err := update(twins, hunks)
		if fault.KindOf(err) != kind {
			t.Errorf("%q: got %v, want %s", hunks, err, kind)
		}
	}
}

func TestWhatIsAroundAPatchIsPassedOver(t *testing.T) {
	sections, err := patch.Parse("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a b.txt\n+one\n\n+two\n\n*** End Patch\nEOF\n")
	rig.Must(t, err)
	rig.Equal(t, []string{sections[0].Path, sections[0].Text()}, []string{"a b.txt", "one\n\ntwo\n"})

	_, err = patch.Parse("*** Begin Patch\n*** Add File: a\n+cut o")
	rig.Contains(t, err.Error(), "must end with")
}

func FuzzUpdate(f *testing.F) {
	f.Add(twins, "@@ class B:\n-    x = 1\n+    x = 2")
	f.Add("a\r\nb", "+c\n@@\n-a\n*** End of File")
	f.Fuzz(func(t *testing.T, content, hunks string) {
		if got, err := update(content, hunks); err != nil && got != "" {
			t.Errorf("a patch that failed (%v) gave %q", err, got)
		}
	})
}
