package config_test

import (
	"testing"

	"agentd/agent/config"
	"agentd/test/rig"
)

const pricedModel = "[model]\nname = 'old'\ninput_price = 1\noutput_price = 2.5\ncached_input_price = 0.1\ncontext_tokens = 9000\n"

func TestAPriceBelongsToTheModelBesideIt(t *testing.T) {
	for way, choose := range map[string]func(*rig.Project, *config.Sources, string){
		"environment": func(_ *rig.Project, src *config.Sources, name string) {
			src.Env = append(src.Env, "AGENTD_MODEL="+name)
		},
		"switch": func(_ *rig.Project, src *config.Sources, name string) { src.Flags = map[string]any{"model.name": name} },
		"editor": func(_ *rig.Project, src *config.Sources, name string) {
			src.Editor = map[string]any{"model.name": name}
		},
		"workspace": func(p *rig.Project, src *config.Sources, name string) {
			p.Write(".agentd.toml", "model.name = '"+name+"'")
			_, err := config.Trust(src.Env, p.Dir)
			rig.Must(t, err)
		},
	} {
		t.Run(way, func(t *testing.T) {
			model := func(file, name string) config.Model {
				p, src := withUserFile(t, file)
				choose(p, &src, name)
				s, _ := load(t, src)
				return s.Model
			}
			other := model(pricedModel, "new")
			rig.Equal(t, []*float64{other.InputPrice, other.OutputPrice, other.CachedPrice}, []*float64{nil, nil, nil})
			rig.Equal(t, other.ContextTokens, 9000)
			rig.Equal(t, model(pricedModel, "old").OutputPrice, new(2.5))
			rig.Equal(t, model("model.output_price = 7", "new").OutputPrice, new(7.0))
		})
	}
}

func TestAWeakerLayersPriceHoldsWhenItsModelIsChosenAgain(t *testing.T) {
	_, src := withUserFile(t, pricedModel)
	src.Editor = map[string]any{"model.name": "new", "model.output_price": 9.0}
	src.Flags = map[string]any{"model.name": "old"}
	s, _ := load(t, src)
	rig.Equal(t, s.Model.OutputPrice, new(2.5))
}

func TestSaveTakesOutAnotherModelsPrices(t *testing.T) {
	for before, want := range map[string]string{
		"[model]\nname = 'old'\ninput_price = 1 # why\n":                  "[model]\nname = \"new\"\n# input_price = 1 # why\n",
		"model.name = 'old'\n  model.output_price = 2.5\n":                "model.name = \"new\"\n  # model.output_price = 2.5\n",
		"model = { input_price = 1, name = 'old', output_price = 2.5 }\n": "model = { name = \"new\" }\n",
		"[model]\nname = 'new'\ninput_price = 1\n":                        "[model]\nname = \"new\"\ninput_price = 1\n",
		"[model]\ninput_price = 1\n":                                      "[model]\nname = \"new\"\ninput_price = 1\n",
	} {
		p, _ := withUserFile(t, before)
		rig.Must(t, config.Save(p.Env, config.Choice{Model: map[string]any{"name": "new"}}))
		rig.Equal(t, p.Read("../settings/config.toml"), want)
	}
}
