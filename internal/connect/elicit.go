package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/value"
)

var (
	errUnanswered = errors.New("the server asked a question that nobody answered; run this on a terminal")
	errDeclined   = errors.New("the server asked a question, which was declined")
)

// Question is what a server asks the person in the course of a call.
type Question struct {
	Server  string
	Message string // the server's own words, not escaped
	Schema  any    // a JSON Schema of a flat object: the fields wanted
}

// Action is what the person did with a Question.
type Action string

// The zero Action counts as Cancel.
const (
	Accept  Action = "accept"
	Decline Action = "decline"
	Cancel  Action = "cancel"
)

// Answer is the person's reply. Fields left out take the schema's defaults.
type Answer struct {
	Action  Action
	Content map[string]any
}

// elicitor gives mcp-go the person's answers.
type elicitor struct{ conn *Conn }

func (e elicitor) Elicit(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	reply := &mcp.ElicitationResult{}
	reply.Action = mcp.ElicitationResponseActionCancel
	schema, err := value.Normalize(request.Params.RequestedSchema)
	if err != nil || schema == nil { // only forms are offered, and a form has a schema
		return reply, nil
	}
	answer, err := e.conn.options.Elicit(ctx, Question{Server: e.conn.server.Name, Message: e.conn.secrets.mask(request.Params.Message), Schema: schema})
	switch {
	case err != nil: // the reason is not the server's business
	case answer.Action == Decline:
		reply.Action = mcp.ElicitationResponseActionDecline
	case answer.Action == Accept:
		reply.Action = mcp.ElicitationResponseActionAccept
		reply.Content = withDefaults(answer.Content, schema)
	}
	return reply, nil
}

func withDefaults(given map[string]any, schema any) map[string]any {
	content := map[string]any{}
	root, _ := schema.(map[string]any)
	properties, _ := root["properties"].(map[string]any)
	for name, property := range properties {
		if fields, ok := property.(map[string]any); ok && fields["default"] != nil {
			content[name] = fields["default"]
		}
	}
	maps.Copy(content, given)
	return content
}

// ask puts the questions of an input_required result to the person. A write
// ends at one that is declined, since its server might go ahead all the same.
func (t *toolCall) ask(needed *inputNeeded) (mcp.InputResponses, error) {
	questions := map[string]mcp.ElicitationRequest{}
	for key, asked := range needed.InputRequests {
		var question mcp.ElicitationRequest
		if asked.Method != string(mcp.MethodElicitationCreate) || json.Unmarshal(asked.Params, &question.Params) != nil {
			return nil, fmt.Errorf("the server needs %s, which nmcp does not offer", asked.Method)
		}
		questions[key] = question
	}
	if t.conn.options.Elicit == nil {
		return nil, errUnanswered
	}
	answers := mcp.InputResponses{}
	for _, key := range slices.Sorted(maps.Keys(questions)) {
		reply, err := elicitor{t.conn}.Elicit(t.asking(), questions[key])
		switch {
		case err != nil:
			return nil, err
		case t.asking().Err() != nil:
			return nil, errors.New("the server asked a question that nobody answered in time")
		case reply.Action == mcp.ElicitationResponseActionCancel:
			return nil, errUnanswered
		case reply.Action == mcp.ElicitationResponseActionDecline && t.request.Write:
			return nil, errDeclined
		}
		answers[key] = mcp.NewElicitationInputResponse(*reply)
	}
	return answers, nil
}

// onQuestion is for the revisions in which a server asks while the request is open. It is a wire.QuestionHook.
func (t *toolCall) onQuestion(withdraw func()) func(mcp.ElicitationResponseAction) {
	resume := t.clock.pause()
	forget := context.AfterFunc(t.asking(), func() {
		withdraw()
		resume()
	})
	return func(action mcp.ElicitationResponseAction) {
		forget()
		resume()
		if action == mcp.ElicitationResponseActionDecline {
			t.declined.Store(true)
		}
	}
}
