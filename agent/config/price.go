package config

import "slices"

// priceKeys are the keys of the [model] table that belong to the model named beside them.
var priceKeys = []string{"input_price", "output_price", "cached_input_price"}

func (m *Model) price(key string) **float64 {
	switch key {
	case "input_price":
		return &m.InputPrice
	case "output_price":
		return &m.OutputPrice
	}
	return &m.CachedPrice
}

// choosePrices gives a model each price from the strongest layer that sets it for that
// model, or for none by name. Another model's would make the cost limit a guess.
func choosePrices(chosen *Model, layers []*layer) {
	for _, key := range priceKeys {
		*chosen.price(key) = nil
		for _, l := range layers {
			if slices.Contains(l.set, "model."+key) && !l.namesOtherThan(chosen.Name) {
				*chosen.price(key) = *l.model.price(key)
			}
		}
	}
}

func (l *layer) namesOtherThan(model string) bool {
	return slices.Contains(l.set, "model.name") && l.model.Name != "" && l.model.Name != model
}
