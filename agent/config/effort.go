package config

// An Effort says how much a model should think. The empty one leaves that to the model.
type Effort string

// The efforts.
const (
	EffortOff    Effort = "off"
	EffortLow    Effort = "low"
	EffortMedium Effort = "medium"
	EffortHigh   Effort = "high"
	EffortMax    Effort = "max"
)

// Efforts returns the names of the efforts, from the least.
func Efforts() []string {
	return []string{string(EffortOff), string(EffortLow), string(EffortMedium), string(EffortHigh), string(EffortMax)}
}
