package agent

import "time"

// SetLeastGrace keeps the speed of the machine from deciding which attempts get to finish.
func (a *Agent) SetLeastGrace(least time.Duration) { a.leastGrace = least }
