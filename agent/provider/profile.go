package provider

import (
	"cmp"
	"regexp"

	"agentd/agent/config"
)

// A Profile is all that differs between one model and another. It is put together from three
// tables: the providers in [config.Presets], the wires, and the model families.
type Profile struct {
	config.Quirks // with the defaults filled in

	wire   wire
	url    string
	origin string // names the model and the way to it, for message.Message.Origin
	price  *price // nil if unknown

	hidesReasoning     bool // the server may bill output that its stream does not show
	encryptedReasoning bool // the model can be asked for its reasoning in encrypted form
	boundSignatures    bool // signed reasoning holds only after exactly the same messages
}

// A wire is a format, with what holds for every server that speaks it.
type wire struct {
	codec      codec
	path       string // of a call, below the base URL
	modelsPath string
	headers    map[string]string
	keyHeader  string // takes the bare key, whoever the provider is

	plainCallIDs    bool // ids must be as plain as names
	hidesReasoning  bool
	boundSignatures bool

	// What reading and writing the cache cost as a share of the input's price, if no list says.
	cacheReadShare  float64
	cacheWriteShare float64
}

var wires = map[string]wire{
	config.WireChat: {
		codec:           chatCodec{},
		path:            "/chat/completions",
		modelsPath:      "/models",
		cacheReadShare:  1,
		cacheWriteShare: 1,
	},
	config.WireResponses: {
		codec:           responsesCodec{},
		path:            "/responses",
		modelsPath:      "/models",
		plainCallIDs:    true,
		hidesReasoning:  true,
		boundSignatures: true,
		cacheReadShare:  1,
		cacheWriteShare: 1,
	},
	config.WireMessages: {
		codec:           messagesCodec{},
		path:            "/messages",
		modelsPath:      "/models?limit=1000",
		headers:         map[string]string{"Anthropic-Version": "2023-06-01"},
		keyHeader:       "X-Api-Key",
		plainCallIDs:    true,
		hidesReasoning:  true,
		boundSignatures: true,
		cacheReadShare:  0.1,
		cacheWriteShare: 1.25,
	},
}

// A family is the models that share a quirk, whoever serves them.
type family struct {
	names string // a regular expression

	refusesEncryptedReasoning bool
	boundSignatures           bool
}

var families = []family{
	// These do not reason.
	{names: `^gpt-4`, refusesEncryptedReasoning: true},
	// Over Chat Completions no other signature is bound, and Gemini insists on getting its own back.
	{names: `claude`, boundSignatures: true},
}

func profileOf(model config.Model) Profile {
	preset := model.Preset()
	wire := wires[model.Format()]
	p := Profile{
		Quirks:             preset.Quirks,
		wire:               wire,
		url:                model.URL(),
		origin:             model.Format() + " " + model.Provider + " " + model.Name,
		price:              priceOf(model, wire),
		hidesReasoning:     wire.hidesReasoning || (preset.Hosted() && !preset.StreamsAllReasoning),
		encryptedReasoning: true,
		boundSignatures:    wire.boundSignatures,
	}
	p.KeyHeader = cmp.Or(wire.keyHeader, p.KeyHeader)
	p.OutputLimitField = cmp.Or(p.OutputLimitField, "max_tokens")
	p.ContextAdvice = cmp.Or(p.ContextAdvice, "Start the server with a larger context")
	if model.Provider == "" {
		// A placeholder turns a check of the provider's off, so it takes more than a known address.
		p.PlaceholderSignature = ""
	}
	for _, family := range families {
		if !regexp.MustCompile(family.names).MatchString(model.Name) {
			continue
		}
		if family.refusesEncryptedReasoning {
			p.encryptedReasoning = false
		}
		if family.boundSignatures {
			p.boundSignatures = true
		}
	}
	return p
}
