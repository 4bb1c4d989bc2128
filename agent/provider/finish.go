package provider

import (
	"strings"

	"github.com/sashabaranov/go-openai"
)

// These finish reasons are agentd's own.
const (
	finishFailed   openai.FinishReason = "error"    // the server owns up to a fault
	finishRejected openai.FinishReason = "rejected" // it could make no call of what the model generated
)

// finishReasonOf translates any vendor's reason for the end of a reply. Gateways pass these on in
// whichever format they speak. One that is not known is an ordinary end.
func finishReasonOf(reason string) openai.FinishReason {
	if reason == "" {
		return ""
	}
	if isRejection(reason) {
		return finishRejected
	}
	// Gemini puts its own reason after the usual one.
	kind, _, _ := strings.Cut(strings.ToLower(reason), ":")
	switch kind {
	case "length",
		"max_tokens", "pause_turn", "model_context_window_exceeded", // Anthropic, and the last also Z.ai
		"model_length", // Mistral
		"continuation": // Gemini
		return openai.FinishReasonLength
	case "content_filter",
		"refusal",                                  // Anthropic
		"sensitive",                                // Z.ai
		"content_filtered", "guardrail_intervened", // Bedrock
		"error_toxic",                                                                 // Cohere
		"safety", "recitation", "language", "blocklist", "prohibited_content", "spii": // Gemini
		return openai.FinishReasonContentFilter
	case "error",
		"abort",                                                                           // vLLM
		"insufficient_system_resource",                                                    // DeepSeek
		"network_error",                                                                   // Z.ai
		"other", "malformed_response", "too_many_tool_calls", "missing_thought_signature": // Gemini
		return finishFailed
	case "schema_enforcement_failed": // Anthropic
		return finishRejected
	}
	return openai.FinishReason(reason)
}

// checkFinish insists on a finish reason, since a stream that was cut looks like one that ended.
func checkFinish(finish openai.FinishReason, empty bool) error {
	switch {
	case finish == "" && !empty, finish == finishFailed:
		return &Error{Kind: Provider, temporary: true, Message: "the model's reply was cut off"}
	case finish == openai.FinishReasonContentFilter:
		return &Error{Kind: Provider, Message: "the provider's content filter cut the reply off. Reword the task, or choose another model"}
	case finish == finishRejected:
		return rejectedCallSlip("it had a malformed call")
	}
	return nil
}
