package rig

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check tests a property with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		Must(t, seed.Value.Set("1"))
		Must(t, flag.Set("rapid.nofailfile", "true"))
	}
	rapid.Check(t, property)
}

// Text generates text that is hard on code which counts characters and lines.
func Text() *rapid.Generator[string] {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", " ", "\t", "é", "€", "🚀", "\n", "\n", "\r\n", "line\n"}), 0, 40)
	return rapid.Map(pieces, func(pieces []string) (text string) {
		for _, piece := range pieces {
			text += piece
		}
		return text
	})
}
