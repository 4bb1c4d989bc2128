package run

import (
	"fmt"
	"math"

	"agentd/agent/session"
	"agentd/internal/text"
)

// A gauge is the last percentage of a limit that the model was told of.
type gauge int

// passed returns 70 or 90 when so many percent of a limit have newly been reached, and else 0.
func (g *gauge) passed(used, limit float64) int {
	for _, percent := range []int{90, 70} {
		// Rounded, so that $0.35 of $0.50 is 70%.
		if percent > int(*g) && used > 0 && math.Round(1e6*used/limit) >= 1e4*float64(percent) {
			*g = gauge(percent)
			return percent
		}
	}
	return 0
}

// beforeStep tells the model when the money is running out. A call needs its worst case to be
// left, so on a dear model the end comes well before all is spent, and so does the last notice.
func (a *autonomous) beforeStep(r *Run) []session.Record {
	const wrapUpCalls = 2
	spent := a.limits.Spent + r.spending().Charged() + r.model.Ledger.SpentByOthers()
	used := fmt.Sprintf("$%.2f of %s", spent, text.Budget(a.limits.Cost))
	asGoodAsSpent := spent
	if spent > 0 && !r.model.Ledger.Affords(wrapUpCalls+1) {
		asGoodAsSpent = max(spent, a.limits.Cost)
	}
	switch percent := a.moneyUsed.passed(asGoodAsSpent, a.limits.Cost); {
	case percent == 90:
		return []session.Record{notice("90%% of the budget is used, or needed for the next few steps: %s is spent. At the limit the run stops at once. Start nothing new: bring the plan up to date, and sum up.", used)}
	case percent > 0:
		return []session.Record{notice("%d%% of the budget is used: %s. At the limit the run stops at once, so do what matters most first.", percent, used)}
	}
	return nil
}
