package breaker

import (
	"testing"
	"testing/synctest"
	"time"

	"agentd/test/rig"
)

func TestACircuitOpensAndItsCooldownGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBreakers(3, 2*time.Minute)
		b.Fail("make", "1")
		b.Succeed("make")
		b.Fail("make", "2")
		b.Fail("make", "3")
		rig.Equal(t, b.Wait("make"), 0)
		for _, want := range []time.Duration{2 * time.Minute, 4 * time.Minute, 5 * time.Minute, 5 * time.Minute} {
			b.Fail("make", "again")
			rig.Equal(t, b.Wait("make"), want)
			rig.Equal(t, b.Open(), []string{"make"})
			rig.Equal(t, b.Wait("go"), 0)
			time.Sleep(want)
			rig.Equal(t, b.Wait("make"), 0)
		}
		b.Succeed("make")
		b.Fail("make", "once")
		rig.Equal(t, b.Wait("make"), 0)
	})
}
