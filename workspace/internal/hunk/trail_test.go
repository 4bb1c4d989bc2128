package hunk

import (
	"testing"

	"agentd/test/rig"
)

func TestAHunkThatWasDiscardedComesBackOnlyAsItWas(t *testing.T) {
	trail := NewTrail(Marks{Text: lines("ac")}.Changed(lines("aIXEc")))
	for _, version := range [][2]string{{"ac", "ac"}, {"aIXEc", "ac"}, {"ac", "ac"}, {"aI1Ec", "aI1Ec"}} {
		rig.Equal(t, trail.Follow(lines(version[0])).Original(), lines(version[1]))
	}
	rig.Equal(t, trail.Before(lines("aI1Ec")).Original(), lines("aI1Ec"))
}

func TestTheAgentsChangeMayBeMetBeforeItIsTold(t *testing.T) {
	for _, versions := range []string{"Y", "YZWVUY"} {
		trail := NewTrail(Marks{Text: lines("abc")}.Changed(lines("aXc")))
		trail.Follow(lines("1aXc"))
		for _, letter := range versions {
			trail.Follow(lines("1a" + string(letter) + "c"))
		}
		rig.Equal(t, trail.Before(lines("1aXc")).Changed(lines("1aYc")).Original(), lines("1abc"))
	}
}

func TestAFileThatIsMetHalfWrittenKeepsItsHunks(t *testing.T) {
	trail := NewTrail(Marks{Text: lines("abc")}.Changed(lines("aXc")))
	rig.Equal(t, len(trail.Glance("").Hunks), 0)
	rig.Equal(t, trail.Follow(lines("aXc1")).Original(), lines("abc1"))
}
