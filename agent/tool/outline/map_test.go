package outline_test

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent/tool/outline"
	"agentd/internal/secret"
	"agentd/test/rig"
)

func mapOf(name, source string, budget int) string {
	m := outline.Map{Conceal: new(secret.Set).Conceal}
	m.Add(name, source)
	return strings.TrimPrefix(m.Render(budget, true), name+"\n")
}

func TestExportedSymbolsComeFirst(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"common.js": {
			"var fs = require('fs')\nvar SIZE = 1\nexports.parse = parse\nfunction parse(s) {}\nexports.write = function (s) {}\n",
			"  4: function parse(s)\n  5: exports.write = function (s)\n  2: var SIZE\n",
		},
		"object.js": {
			"function inner() {}\nfunction Layer() {}\nLayer.prototype.match = function (path) {}\nmodule.exports = {\n  Layer,\n}\n",
			"  2: function Layer()\n  3: Layer.prototype.match = function (path)\n  1: function inner()\n",
		},
		"module.mjs": {
			"const hidden = 1\nfunction listed() {}\nexport default function (a) {}\nexport { listed as other }\nexport * from './b.js'\n",
			"  2: function listed()\n  3: export default function (a)\n  5: export * from './b.js'\n  1: const hidden\n",
		},
		"long.ts": {
			"const hidden = 1\nexport function parse(\n  text: string, // the input\n  strict?: boolean,\n): Cookies {\n}\n",
			"  2: export function parse(text: string, strict?: boolean): Cookies\n  1: const hidden\n",
		},
		"all.py": {"__all__ = ['get']\ndef helper(): pass\ndef get(): pass\n", "  3: def get(): pass\n  2: def helper(): pass\n"},
		"a.py":   {"def _helper(): pass\ndef get(): pass\n", "  2: def get(): pass\n  1: def _helper(): pass\n"},
		"a.go":   {"func (s *store) Get() {}\nfunc Open() {}\n", "  2: func Open()\n  1: func (s *store) Get()\n"},
		"a.rs":   {"pub(crate) fn inner() {}\nimpl Port {\n    pub fn open() {}\n}\n", "  2: impl Port\n  3:   pub fn open()\n  1: pub(crate) fn inner()\n"},
	} {
		rig.Equal(t, mapOf(name, c.source, 1000), c.want)
	}
}

func TestPrivateSymbolsAreTheFirstToBeCut(t *testing.T) {
	var source strings.Builder
	for i := range 100 {
		fmt.Fprintf(&source, "const privateValue%d = 1\n", i)
	}
	rig.Contains(t, mapOf("a.ts", source.String()+"export function parse() {}\n", 600), "101: export function parse()")
}

func TestAQuoteThatOpensNothingHidesNothing(t *testing.T) {
	for name, sources := range map[string][]string{
		"a.js": {"x = /^[a-z`/]+$/", "x = 'a ` b'", "x = 1 // a ` b", "/* a\n * ` b\n */", "x = `a \\` b`", "x = a / 2 + `\n` / 2"},
		"a.go": {"x = '`'", "x = `\\`", `x = "src/*"`},
		"a.py": {`x = 1 # """`, `x = '"""'`, `x = """a ''' b"""`},
	} {
		for _, source := range sources {
			rig.Contains(t, mapOf(name, source+"\nconst found = 1\nclass found:\n", 1000), "found")
		}
	}
}
