package provider

import (
	"cmp"
	"strings"

	"agentd/agent/config"
	"agentd/agent/provider/catalogue"
)

// facts are what is known of a model, apart from the user's settings.
type facts struct {
	catalogue.Entry
	// described is set if a zero in the entry's abilities means no, and not unknown.
	described bool
	// elsewhere is set if the entry is the maker's, and the model is reached through someone
	// else, who may ask another price.
	elsewhere bool
}

// makers are searched for a model that is reached through a gateway.
var makers = []string{"openai", "anthropic", "gemini", "deepseek", "xai", "mistral", "zai"}

// listedFacts returns what the catalogue has on a model.
func listedFacts(model config.Model) facts {
	preset := model.Preset()
	if preset.Local() {
		return facts{} // a name says nothing of how the server was started
	}
	name := strings.TrimPrefix(model.Name, model.Route().Publisher)
	if entry, ok := catalogue.Find(preset.Name, name); ok {
		return facts{Entry: entry, described: true}
	}
	if preset.Resells {
		maker, name := splitResoldName(name)
		entry, ok := findAtMaker(maker, name)
		return facts{Entry: entry, described: ok}
	}
	name = name[strings.LastIndexByte(name, '/')+1:]
	for _, maker := range makers {
		if entry, ok := findAtMaker(maker, name); ok {
			return facts{Entry: entry, described: true, elsewhere: true}
		}
	}
	return facts{}
}

// findAtMaker allows for a reseller, who writes a version with a dot also where its maker has a dash.
func findAtMaker(maker, name string) (catalogue.Entry, bool) {
	if entry, ok := catalogue.Find(maker, name); ok {
		return entry, true
	}
	return catalogue.Find(maker, strings.ReplaceAll(name, ".", "-"))
}

// splitResoldName takes MAKER/MODEL apart, and returns the maker under the name of its preset.
func splitResoldName(resold string) (maker, name string) {
	maker, name, _ = strings.Cut(resold, "/")
	for _, preset := range config.Presets() {
		if preset.ResoldAs != "" && preset.ResoldAs == maker {
			return preset.Name, name
		}
	}
	return maker, name
}

// A report is what a server says of one of its models. What it leaves out is zero.
type report struct {
	context  int
	output   int
	vision   *bool
	price    *catalogue.Tier
	thinking *catalogue.Entry // only the fields on thinking count
}

// with returns the facts as a server's own report corrects them.
func (f facts) with(r report) facts {
	f.Context = cmp.Or(r.context, f.Context)
	f.Output = cmp.Or(r.output, f.Output)
	if r.vision != nil {
		f.Vision = *r.vision
	}
	if r.price != nil {
		// No server reports the tiers for long prompts, so those stay.
		f.Prices = append([]catalogue.Tier{*r.price}, f.Prices[min(len(f.Prices), 1):]...)
	}
	if r.thinking != nil {
		f.Thinking = r.thinking.Thinking
		f.Efforts = r.thinking.Efforts
		f.BetweenTools = r.thinking.BetweenTools
		// A server does not tell the default. A model that is newer than the catalogue thinks by itself.
		f.Unasked = f.Unasked || !f.described && f.Thinking == catalogue.ByLevel
		f.described = true
	}
	return f
}
