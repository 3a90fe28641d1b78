package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

const endOfStream = "[DONE]"

// event is a piece of a stream, or a whole reply from a server that does not stream.
type event struct {
	Choices []struct {
		Delta        openai.ChatCompletionStreamChoiceDelta `json:"delta"`
		Message      *openai.ChatCompletionMessage          `json:"message"`
		FinishReason string                                 `json:"finish_reason"`
	} `json:"choices"`
	Usage *openai.Usage `json:"usage"`
}

// chatOpenAI sends no temperature, and a token limit only where one is asked
// for or needed, since newer models refuse both.
func (x *exchange) chatOpenAI(ctx context.Context, messages []Message) error {
	settings := openai.DefaultConfig("")
	settings.BaseURL = x.settings.BaseURL
	settings.HTTPClient = &http.Client{Transport: framed{x, "data: "}}
	request := openai.ChatCompletionRequest{
		Model:               x.settings.Model,
		MaxCompletionTokens: x.settings.MaxTokens,
		StreamOptions:       &openai.StreamOptions{IncludeUsage: true},
	}
	if x.settings.Provider == "anthropic" {
		request.MaxCompletionTokens = cmp.Or(x.settings.MaxTokens, defaultMaxTokens)
	}
	for _, message := range messages {
		request.Messages = append(request.Messages, openai.ChatCompletionMessage{Role: message.Role, Content: message.Text})
	}
	for {
		stream, err := openai.NewClientWithConfig(settings).CreateChatCompletionStream(ctx, request)
		if err == nil {
			defer stream.Close()
			return x.readEvents(stream)
		}
		if !withoutRefusedField(&request, err) {
			return err
		}
	}
}

// withoutRefusedField changes a request for an older server that named a field it does not know.
func withoutRefusedField(request *openai.ChatCompletionRequest, err error) bool {
	refused, ok := errors.AsType[*statusError](err)
	switch {
	case !ok || refused.status != http.StatusBadRequest && refused.status != http.StatusUnprocessableEntity:
		return false
	case request.StreamOptions != nil && strings.Contains(refused.words, "stream_options"):
		request.StreamOptions = nil
	case request.MaxCompletionTokens > 0 && strings.Contains(refused.words, "max_completion_tokens"):
		request.MaxTokens, request.MaxCompletionTokens = request.MaxCompletionTokens, 0 //nolint:staticcheck // All that such a server knows.
	default:
		return false
	}
	return true
}

func (x *exchange) readEvents(stream *openai.ChatCompletionStream) error {
	var reason string
	var answered, whole bool
	for {
		raw, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		var e event
		if json.Unmarshal(raw, &e) != nil {
			return fmt.Errorf("%w: the stream broke off, or is not chat completions", ErrCutShort)
		}
		if e.Usage != nil {
			x.usage = Usage{Input: e.Usage.PromptTokens, Output: e.Usage.CompletionTokens}
		}
		if len(e.Choices) == 0 {
			continue
		}
		choice := e.Choices[0]
		answered, reason = true, cmp.Or(choice.FinishReason, reason)
		if x.text.Len() == 0 && choice.Message != nil && choice.Delta.Content == "" {
			whole = true
			x.add(textOf(choice.Message))
		}
		x.add(choice.Delta.Content + choice.Delta.Refusal)
	}
	switch {
	case !answered:
		return errors.New("the answer has no choices; check that llm.baseUrl is an OpenAI-compatible API, which usually ends in /v1")
	case reason == "" && !whole && !bytes.HasSuffix(bytes.TrimSpace(x.tail), []byte(endOfStream)):
		return errEndedEarly
	}
	return finished(reason)
}

func textOf(message *openai.ChatCompletionMessage) string {
	text := message.Content + message.Refusal
	for _, part := range message.MultiContent {
		text += part.Text
	}
	return text
}
