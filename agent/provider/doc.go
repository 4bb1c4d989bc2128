// Package provider is the one door to a language model. It owns the connection, the three wire
// formats, retries, and the ledger of what a run has spent.
//
// [Client.Complete] makes attempts until one succeeds. Each attempt reserves its worst case in
// the [Ledger], posts the [History], has a codec fold the server's events into a draft, and
// settles. What differs between providers and models is data in a [Profile]; no other code
// looks at a name.
//
// go-openai supplies the types and constants of OpenAI's two formats wherever they lose nothing.
// Its client is not used: it would encode the whole history again at each step, drop the fields
// that servers want back, and take a run of keep-alive comments for an error.
//
// A client, with those derived from it and their ledger, is for one goroutine at a time.
package provider
