package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/provider/catalogue"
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

// otherWork is in the names of the models that a server lists, but that cannot hold a conversation with tools.
var otherWork = []string{"embed", "rerank", "moderation", "whisper", "transcribe", "-tts", "tts-", "realtime", "dall-e", "gpt-image", "imagen", "sora-", "veo-"}

// Models returns the server's models, in the order of their names. For a service that has no
// list, they are those of the catalogue.
func (c *Client) Models(ctx context.Context) ([]Listing, error) {
	if err := c.authorise(ctx); err != nil {
		return nil, err
	}
	models, err := c.listModels(ctx, c.profile.url+c.profile.wire.modelsPath)
	if isNotFound(err) {
		for _, name := range catalogue.Names(c.model.Preset().Name) {
			models = append(models, listedModel{ID: name})
		}
	}
	models = slices.DeleteFunc(models, func(model listedModel) bool {
		return model.ID != c.model.Name && text.Mentions(strings.ToLower(model.ID), otherWork...)
	})
	if len(models) == 0 {
		return nil, err
	}
	listings := make([]Listing, len(models))
	for i, model := range models {
		listings[i] = c.listingOf(model)
	}
	slices.SortFunc(listings, func(a, b Listing) int { return cmp.Compare(a.Name, b.Name) })
	return listings, nil
}

func (c *Client) listingOf(listed listedModel) Listing {
	model := c.model
	if listed.ID != model.Name {
		// The user's prices are those of the model that is chosen.
		model.Name = listed.ID
		model.InputPrice = nil
		model.OutputPrice = nil
	}
	profile := profileOf(model, listed.report(&c.profile))
	listing := Listing{Name: listed.ID}
	if profile.contextKnown {
		listing.Context = profile.contextTokens
		listing.Caption = roundTokens(listing.Context) + " context"
	}
	if profile.price.assumed {
		return listing
	}
	tier := profile.price.tiers[0]
	listing.InputPrice = &tier.Input
	listing.OutputPrice = &tier.Output
	prices := fmt.Sprintf("$%g in, $%g out", tier.Input, tier.Output)
	if tier.Input+tier.Output == 0 {
		prices = "free"
	}
	listing.Caption = text.Join(" · ", prices, listing.Caption)
	return listing
}

func roundTokens(count int) string {
	if count >= 1_000_000 {
		return fmt.Sprintf("%gM", float64(count/100_000)/10)
	}
	return fmt.Sprintf("%dk", count/1000)
}
