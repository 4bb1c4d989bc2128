package provider

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"agentd/agent/config"
	"agentd/agent/provider/catalogue"
)

// The limits of a model of which nothing is known, in tokens.
const (
	usualContext = 128000
	usualOutput  = 16384
)

// A Profile is all that differs between one model and another. The user's settings win over
// what the server reports, and that over the catalogue. The rest comes from three tables: the
// providers in [config.Presets], the wires, and the model families.
type Profile struct {
	config.Quirks // with the defaults filled in

	wire        wire
	url         string
	callPath    string // below url
	name        string // of the model, as a request has it
	modelInPath bool   // callPath names it instead
	origin      string // names the model and the way to it, for message.Message.Origin
	local       bool
	known       facts

	price         price
	contextTokens int
	contextKnown  bool // else it is the usual one
	contextNamed  bool // the server itself has told it
	maxOutput     int
	vision        bool
	editFormat    config.EditFormat
	temperature   *float64
	thinking      thinking

	asksForThoughts    bool // a server that can show them is told to
	hidesReasoning     bool // the server may bill output that its stream does not show
	encryptedReasoning bool // the model can be asked for its reasoning in encrypted form
	boundSignatures    bool // signed reasoning must go when the messages before it are compacted
	sealed             bool // and also when anything else before it changes, such as the tools
	cachesOnRequest    bool // nothing is cached unless the request says so

	concessions int // counts the changes that the server's refusals have brought
}

// A family is the models that share a quirk, whoever serves them.
type family struct {
	names *regexp.Regexp
	apply func(*Profile)
}

var families = sync.OnceValue(func() []family {
	return []family{
		// These do not reason.
		{regexp.MustCompile(`^gpt-[34]`), func(p *Profile) { p.encryptedReasoning = false }},
		// Over Chat Completions no other signature is bound, and Gemini insists on getting its own back.
		{regexp.MustCompile(`claude`), func(p *Profile) {
			p.boundSignatures = true
			p.sealed = true
			p.cachesOnRequest = p.Resells
		}},
		// The rules are in their tokenizer and their chat template. A reseller sees to them itself.
		{regexp.MustCompile(`(?i)(mi|dev|magi|code|mini)stral|pixtral`), func(p *Profile) { p.StrictTurns = !p.Resells }},
	}
})

func profileOf(model config.Model, reported report) Profile {
	preset := model.Preset()
	route := model.Route()
	wire := wires[model.Format()]
	known := listedFacts(model).with(reported)
	if !known.described && model.Format() != config.WireChat && preset.Hosted() {
		// A model that is newer than the catalogue thinks by itself, and sees. If it does not, the server says so.
		known.Vision = reported.vision == nil || *reported.vision
		known.Thinking = catalogue.ByLevel
		known.Unasked = true
	}
	p := Profile{
		Quirks:             route.Quirks,
		wire:               wire,
		url:                model.URL(),
		origin:             model.Format() + " " + model.Provider + " " + model.Name,
		local:              preset.Local(),
		known:              known,
		price:              priceOf(model, known, wire),
		vision:             known.Vision,
		editFormat:         cmp.Or(model.EditFormat, config.EditFormat(known.EditFormat)),
		thinking:           thinkingOf(model.Effort, known),
		asksForThoughts:    true,
		hidesReasoning:     wire.hidesReasoning || (preset.Hosted() && !route.StreamsAllReasoning),
		encryptedReasoning: true,
		boundSignatures:    wire.boundSignatures,
		sealed:             model.Format() == config.WireMessages,
	}
	p.setRoute(model, route)
	p.setLimits(model, reported)
	if model.Vision != nil {
		p.vision = *model.Vision
	}
	if !known.NoTemperature {
		p.temperature = model.Temperature
	}
	p.OutputLimitField = cmp.Or(p.OutputLimitField, "max_tokens")
	p.ContextAdvice = cmp.Or(p.ContextAdvice, "Start the server with a larger context")
	if model.Format() == config.WireResponses {
		p.CacheKeyField = "prompt_cache_key"
	}
	if model.Provider == "" {
		// A placeholder turns a check of the provider's off, so it takes more than a known address.
		p.PlaceholderSignature = ""
	}
	for _, family := range families() {
		if family.names.MatchString(model.Name) {
			family.apply(&p)
		}
	}
	return p
}

func (p *Profile) setRoute(model config.Model, route config.Route) {
	if route.ModelInPath {
		p.modelInPath = true
		p.callPath = "/models/" + url.PathEscape(model.Name) + ":streamRawPredict"
		return
	}
	p.callPath = p.wire.path
	p.KeyHeader = cmp.Or(p.wire.keyHeader, p.KeyHeader)
	p.name = model.Name
	if !strings.Contains(p.name, "/") {
		p.name = route.Publisher + p.name
	}
}

func (p *Profile) setLimits(model config.Model, reported report) {
	p.contextKnown = model.ContextTokens > 0 || p.known.Context > 0
	p.contextTokens = cmp.Or(model.ContextTokens, p.known.Context, usualContext)
	if reported.context > 0 {
		p.contextTokens = min(p.contextTokens, reported.context)
		p.contextNamed = true
	}
	// Where the output may fill the whole context, the figure is no limit of its own. To ask for
	// all of it would make any underestimate of the prompt an overflow.
	output := cmp.Or(p.known.Output, usualOutput)
	if p.known.Context > 0 && output > p.known.Context/2 {
		output = min(output, max(p.known.Context/4, usualOutput))
	}
	p.maxOutput = cmp.Or(model.MaxOutputTokens, output)
}
