package provider

import (
	"strings"

	"agentd/internal/secret"
)

// Redact returns s without the key.
func Redact(s, key string) string {
	if !secret.IsKey(key) {
		return s
	}
	return strings.ReplaceAll(s, key, secret.KeyMark)
}

// withoutSecrets returns what a server has said without the key, or the secrets that it got in a header or a query.
func (c *Client) withoutSecrets(said string) string {
	said = Redact(said, c.key)
	if c.hide != nil {
		said = c.hide(said)
	}
	return said
}

// A redactor passes a stream of text on without the key, however that is split.
type redactor struct {
	key  string
	emit func(string) // may be nil
	held string       // what could be the start of the key
}

func (r *redactor) write(piece string) {
	r.held = Redact(r.held+piece, r.key)
	r.release(r.safeLength())
}

func (r *redactor) flush() { r.release(len(r.held)) }

// safeLength returns how much of the held text cannot turn out to be part of the key.
func (r *redactor) safeLength() int {
	if !secret.IsKey(r.key) {
		return len(r.held)
	}
	for i := max(len(r.held)-len(r.key), 0); i < len(r.held); i++ {
		if strings.HasPrefix(r.key, r.held[i:]) {
			return i
		}
	}
	return len(r.held)
}

func (r *redactor) release(n int) {
	if n > 0 && r.emit != nil {
		r.emit(r.held[:n])
	}
	r.held = r.held[n:]
}
