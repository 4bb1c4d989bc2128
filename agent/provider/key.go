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

// redacting passes a stream of text on without the key, however that is split.
// What could be the start of the key is held back until flush.
func redacting(key string, emit func(string)) (add func(string), flush func()) {
	held := ""
	send := func(n int) {
		if n > 0 && emit != nil {
			emit(held[:n])
		}
		held = held[n:]
	}
	return func(delta string) {
		held = Redact(held+delta, key)
		safe := len(held)
		for i := max(len(held)-len(key), 0); i < safe && secret.IsKey(key); i++ {
			if strings.HasPrefix(key, held[i:]) {
				safe = i
			}
		}
		send(safe)
	}, func() { send(len(held)) }
}
