package terminal

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/internal/text"
)

// askBudget returns what the user will spend on one autonomous run, or nil to leave that as it is.
// It does not ask about a model that is free.
func askBudget(ctx context.Context, a *agent.Agent, current float64) (*float64, error) {
	outlook, err := a.Outlook(current)
	if err != nil || !outlook.Limited {
		return nil, err
	}
	if outlook.Assumption != "" {
		fmt.Fprintf(os.Stderr, "This model's price is unknown, so it counts at %s until you give --input-price and --output-price.\n", outlook.Assumption)
	}
	fmt.Fprintf(os.Stderr, "An autonomous run stops at its budget. %s", describeBudget(current, outlook))
	const ample = 5
	if more, _ := a.Outlook(ample); current < ample && more.Limited {
		fmt.Fprintf(os.Stderr, " %s", describeBudget(ample, more))
	}
	fmt.Fprintln(os.Stderr)
	for {
		suggestion := strings.TrimPrefix(text.Budget(current), "$")
		typed, err := ask(ctx, "--max-cost", "The budget of one autonomous run, in USD", suggestion)
		if err != nil || typed == suggestion {
			return nil, err
		}
		budget, err := strconv.ParseFloat(strings.Trim(typed, "$ "), 64)
		if err == nil && 0 <= budget && budget <= math.MaxInt32 {
			return &budget, nil
		}
		fmt.Fprintln(os.Stderr, "Type an amount, such as 2.50.")
	}
}

func describeBudget(budget float64, outlook agent.Outlook) string {
	return text.Budget(budget) + " buys " + present.StepsBought(outlook.Steps) + "."
}
