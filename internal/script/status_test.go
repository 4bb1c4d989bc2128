package script

import "testing"

func TestDropsStatus(t *testing.T) {
	for source, want := range map[string]bool{
		"go test ./... 2>&1 | tail -20":       true,
		"cd a && make | grep x | tee log":     true,
		"make | head && test -f out":          true,
		"make &":                              true,
		"make || true":                        true,
		"test -f a && echo yes || echo no":    true,
		"make; echo status $?":                true,
		"make":                                false,
		"true":                                false,
		"make && echo ok":                     false,
		"tail log | grep -q passed":           false,
		"make || { echo failed; exit 1; }":    false,
		"make || exit 1; echo ok":             false,
		"set -o pipefail; make | tail":        false,
		"set -o pipefail && make | tail":      false,
		"server & sleep 1; curl -f localhost": false,
		`test "$(grep x file | wc -l)" -eq 2`: false,
		"make |":                              false,
	} {
		if got := DropsStatus(source); got != want {
			t.Errorf("DropsStatus(%q) = %v", source, got)
		}
	}
}
