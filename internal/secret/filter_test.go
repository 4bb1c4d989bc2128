package secret

import (
	"math/rand/v2"
	"testing"
)

func TestAFilterHidesWhatRedactHides(t *testing.T) {
	var set Set
	set.Add(Value{"SHORT", "abcabd"}, Value{"LONG", "abcabd-more"}, Value{"OTHER", "bd-mo!"})
	words := []string{"abc", "abd", "ab", "-mo", "re", "!", " "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		filter := set.Filter()
		var whole, shown string
		for range random.IntN(10) {
			piece := words[random.IntN(len(words))]
			whole += piece
			shown += filter.Next(piece)
		}
		if shown += filter.End(); shown != set.Redact(whole) {
			t.Fatalf("%q was shown as %q", whole, shown)
		}
	}
}

func TestAStopDoesNotShowMostOfASecret(t *testing.T) {
	var set Set
	set.Add(Value{"KEY", "abcabd"})
	for said, want := range map[string]string{"a tab": "a tab", "it is abcab": "it is "} {
		filter := set.Filter()
		if shown := filter.Next(said) + filter.BreakOff(); shown != want {
			t.Errorf("%q was shown as %q", said, shown)
		}
	}
}
