package script

import (
	"cmp"
	"testing"
)

func TestKeepStatus(t *testing.T) {
	for source, want := range map[string]string{
		"make test 2>&1 | tail -20":          "make test 2>&1",
		"make test | grep -v noise | head":   "make test",
		"make test || true":                  "make test",
		"make test || exit 0":                "make test",
		"make test || echo bad; echo done":   "make test || exit; echo done",
		"make test || true && echo ok":       "make test && echo ok",
		"(cd api; make test || true)":        "(cd api; make test)",
		"sh run.sh; echo $?":                 "sh run.sh || exit; echo $?",
		"pytest; ruff check":                 "pytest || exit; ruff check",
		"pytest # all\nexit 0":               "pytest || exit # all\nexit 0",
		"make test &":                        "make test;",
		"set -e; make test || true":          "set -e; make test",
		"make test":                          "",
		"make test && (rm out || true)":      "",
		"make test | tee log":                "",
		"rm old || true && make":             "",
		"serve & sleep 1; make test":         "",
		"make test; s=$?; rm log; exit $s":   "",
		"pytest; test $? -le 5":              "",
		"set -o pipefail; make test | tail":  "",
		"make test | grep -q ok":             "",
		"make test || { echo bad; exit 1; }": "",
	} {
		if got := KeepStatus(source); got != cmp.Or(want, source) {
			t.Errorf("%q gives %q", source, got)
		}
	}
}

func TestVerifies(t *testing.T) {
	for source, want := range map[string]bool{
		"cd api && go test ./... 2>&1 | tail": true, "sed -i s/a/b/ f; pytest": true, "make && echo ok": true, "make -j 4 lint": true,
		"pytest || true": false, "pytest; echo $?": false, "pytest | grep passed": false, "pytest && sed -i s/a/b/ f": false,
		"make clean": false, "pytest --collect-only": false, "make -n test": false, "pytest -n 4": true, "echo tests pass": false, "": false,
	} {
		if Verifies(source) != want {
			t.Errorf("%q: want %v", source, want)
		}
	}
}
