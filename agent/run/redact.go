package run

import (
	"bytes"
	"encoding/json"

	"agentd/agent/message"
)

func (r *Run) redactWords(part message.Part) message.Part {
	switch part := part.(type) {
	case message.Text:
		part.Text = r.session.Redact(part.Text)
		return part
	case message.Reasoning:
		part.Text = r.session.Redact(part.Text)
		return part
	}
	return part
}

// withoutSignedSecrets drops each signed block that has a secret, since it cannot be changed. With
// one that is bound to what came before go all such blocks of the reply, which hold only together.
func (r *Run) withoutSignedSecrets(reply message.Message) message.Message {
	broken := false
	reply = reply.Map(func(part message.Part) message.Part {
		if block, ok := part.(message.Reasoning); ok && r.hasSecret(block.Signed) {
			broken = broken || block.Bound
			return nil
		}
		return part
	})
	if broken {
		return reply.WithoutBoundReasoning()
	}
	return reply
}

// hasSecret looks at the strings of some JSON, however they are escaped.
func (r *Run) hasSecret(data json.RawMessage) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if words, ok := token.(string); ok && r.session.Redact(words) != words {
			return true
		}
	}
}

func (r *Run) redactArguments(part message.Part) message.Part {
	if call, ok := part.(message.Call); ok {
		call.Arguments = r.session.Redact(call.Arguments)
		return call
	}
	return part
}
