package provider

import "agentd/agent/config"

// A wire is a format, with what holds for every server that speaks it.
type wire struct {
	codec      codec
	path       string // of a call, below the base URL
	modelsPath string
	headers    map[string]string
	keyHeader  string // takes the bare key, whoever the provider is

	imagesInResults bool // else those of a call go in a message of the user's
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
		imagesInResults: true,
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
		imagesInResults: true,
		plainCallIDs:    true,
		hidesReasoning:  true,
		boundSignatures: true,
		cacheReadShare:  0.1,
		cacheWriteShare: 1.25,
	},
}
