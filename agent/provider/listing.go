package provider

import (
	"fmt"

	"agentd/internal/text"
)

// A Listing is a model as a picker shows it.
type Listing struct {
	Name    string `json:"name"`
	Context int    `json:"context_tokens,omitempty"` // 0 if unknown

	// In USD per million tokens; nil if unknown.
	InputPrice  *float64 `json:"input_price,omitempty"`
	OutputPrice *float64 `json:"output_price,omitempty"`

	Caption string `json:"caption"` // the same in words; empty if nothing is known
}

func listingOf(name string, p *Profile) Listing {
	listing := Listing{Name: name}
	if p.price != nil {
		listing.InputPrice = &p.price.input
		listing.OutputPrice = &p.price.output
		listing.Caption = text.Join(" · ", fmt.Sprintf("$%g in, $%g out", p.price.input, p.price.output))
	}
	return listing
}
