package acp

import (
	"reflect"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/present"
)

// showUsage sends how full the context is and what the session has cost, unless the client
// has that already. The caller holds promptMu.
func (s *openSession) showUsage(totals *present.Totals) {
	// The size outlasts a rewind to the first message, after which nothing is in use.
	usage := sdk.SessionUsageUpdate{Size: s.sentUsage.Size}
	if context := totals.Context; context != nil {
		usage.Used = int64(context.Tokens)
		usage.Size = int64(context.Limit)
	}
	if cost := totals.Session.Cost; cost != nil {
		usage.Cost = &sdk.Cost{Amount: *cost, Currency: "USD"}
	}
	if usage.Size == 0 || reflect.DeepEqual(usage, s.sentUsage) {
		return
	}
	s.sentUsage = usage
	s.update(sdk.SessionUpdate{UsageUpdate: &usage})
}
