// Package planner has a model turn a request into a plan, and repair it from
// the validator's diagnostics. It calls no tool itself.
package planner

import (
	"context"
	"errors"

	"nmcp/internal/config"
	"nmcp/planner/internal/provider"
)

type (
	// Message is one turn of a conversation: its Role (system, user or assistant) and Text.
	Message = provider.Message
	// Reply is a model's whole answer: its Text and Usage.
	Reply = provider.Reply
	// Usage counts Input and Output tokens, as the server reported them.
	Usage = provider.Usage
)

// Model answers a conversation. It hands each piece of the reply to stream, if
// that is not nil. A reply that did not reach its end is an error.
type Model interface {
	Complete(ctx context.Context, messages []Message, stream func(text string)) (Reply, error)
}

// ErrNoModel is Open's error when nothing names a provider.
var ErrNoModel = errors.New("no model is configured; set OPENAI_API_KEY, ANTHROPIC_API_KEY, XAI_API_KEY or OPENROUTER_API_KEY, " +
	"or put llm: {provider: ollama, model: NAME} in the config")

// Open returns the configured model, and sends nothing.
func Open(settings config.LLM) (Model, error) {
	if settings.Provider == "" && settings.Problem == nil {
		return nil, ErrNoModel
	}
	client, err := provider.New(settings)
	if err != nil {
		return nil, err
	}
	return client, nil
}

// ByHand is a Model whose replies a person has fetched, for a site with no
// network. It gives them in order, and then fails with Unanswered.
type ByHand struct{ Replies []string }

// Unanswered holds the messages that ByHand has no reply to.
type Unanswered []Message

func (Unanswered) Error() string { return "the model has to be asked again" }

// Complete gives the next reply.
func (h *ByHand) Complete(_ context.Context, messages []Message, stream func(text string)) (Reply, error) {
	if len(h.Replies) == 0 {
		return Reply{}, Unanswered(messages)
	}
	reply := Reply{Text: h.Replies[0]}
	h.Replies = h.Replies[1:]
	if stream != nil {
		stream(reply.Text)
	}
	return reply, nil
}
