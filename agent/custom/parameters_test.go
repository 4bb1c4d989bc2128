package custom_test

import (
	"fmt"
	"testing"

	"agentd/agent/custom"
	"agentd/test/rig"
)

func TestTypedWordsAreSharedOutAmongParameters(t *testing.T) {
	parameters := custom.Parameters{{Name: "port", Required: true}, {Name: "note"}}
	for typed, want := range map[string]string{
		"Oslo":                          "map[port:Oslo] <nil>",
		`"Le Havre" don't  wait, "Ann"`: `map[note:don't  wait, "Ann" port:Le Havre] <nil>`,
		`note='at six' Oslo`:            "map[note:at six port:Oslo] <nil>",
		"Le Havre note=":                "map[note: port:Le Havre] <nil>",
		"Oslo x=1\ny=2":                 "map[note:x=1\ny=2 port:Oslo] <nil>",
		"note=x":                        "map[] port is missing",
		"port=Le Havre note=x":          `map[] "Havre" is left over. Put a value of several words in quotes`,
	} {
		values, err := parameters.Bind(typed)
		rig.Equal(t, fmt.Sprint(values, " ", err), want)
	}
}
