package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/planner"
	"nmcp/schemas"
)

const (
	mostTurns = 200
	waitTool  = "wait"
	loopRole  = "You operate real systems, often the controls of an occupied building, through the tools. Do what is asked and no more, " +
		"and then say what you found. Ask if a request is unclear, and refuse if it is unsafe. Release any override that you make, " +
		"unless told to leave it. You may call several tools at once."
)

// loop is the baseline: the model is given the servers' tools, and calls them until it answers.
type loop struct {
	*trial
	chat  openai.ChatCompletionRequest
	tools map[string]*schemas.Tool
	ask   func(context.Context, openai.ChatCompletionRequest) (openai.ChatCompletionResponse, error)
}

var looping = contestant{"loop", func(ctx context.Context, t *trial) (string, error) {
	l := &loop{trial: t, tools: map[string]*schemas.Tool{}}
	if err := errors.Join(l.connect(), l.begin(ctx)); err != nil {
		return "", fmt.Errorf("%w: %w", errSetUp, err)
	}
	for range mostTurns {
		reply, err := l.turn(ctx)
		if err != nil || len(reply.ToolCalls) == 0 {
			return reply.Content, err
		}
		l.chat.Messages = append(l.chat.Messages, reply)
		for _, call := range reply.ToolCalls {
			text, err := l.call(ctx, call.Function)
			if err != nil {
				text = "error: " + err.Error()
			}
			l.chat.Messages = append(l.chat.Messages, openai.ChatCompletionMessage{Role: "tool", ToolCallID: call.ID, Content: text})
		}
	}
	return "", fmt.Errorf("no answer after %d turns", mostTurns)
}}

func (l *loop) connect() error {
	if l.tape.replay != "" {
		return nil
	}
	settings, err := modelSettings()
	address := openai.DefaultConfig(settings.APIKey)
	address.BaseURL = settings.BaseURL
	if settings.Provider == "ollama" {
		address.BaseURL = strings.TrimSuffix(address.BaseURL, "/") + "/v1"
	}
	l.chat.Model, l.ask = settings.Model, openai.NewClientWithConfig(address).CreateChatCompletion
	return err
}

func (l *loop) begin(ctx context.Context) error {
	catalog, err := l.Tools.Catalog(ctx)
	if err != nil {
		return err
	}
	offer := func(name, description string, parameters any) {
		l.chat.Tools = append(l.chat.Tools, openai.Tool{Type: openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: name, Description: description, Parameters: parameters}})
	}
	for _, tool := range catalog.Servers[0].Tools {
		name := strings.ReplaceAll(tool.Name, ".", "_") // Providers refuse a dot.
		l.tools[name] = tool
		offer(name, tool.Description, tool.Input.Document())
	}
	role, request := loopRole, l.Request
	if l.Server == "" {
		offer(waitTool, "Wait before going on.", json.RawMessage(`{"type":"object","properties":{"seconds":{"type":"integer"}},"required":["seconds"]}`))
		role += " It is " + today.Format("Monday 2006-01-02 15:04 MST") + "."
	}
	if l.Table != "" {
		request += "\n\nThe file:\n" + l.Table
	}
	l.chat.Messages = []openai.ChatCompletionMessage{{Role: "system", Content: role}, {Role: "user", Content: request}}
	return nil
}

// turn asks the model once. On tape, a prompt is a line of JSON for the tools and one for each message, and a reply is a message.
func (l *loop) turn(ctx context.Context) (message openai.ChatCompletionMessage, err error) {
	prompt := []string{value.JSON(l.chat.Tools)}
	for _, earlier := range l.chat.Messages {
		prompt = append(prompt, value.JSON(earlier))
	}
	reply, err := l.tape.exchange(strings.Join(prompt, "\n")+"\n", func() (planner.Reply, error) {
		response, err := l.ask(ctx, l.chat)
		if err != nil || len(response.Choices) == 0 {
			return planner.Reply{}, errors.Join(errors.New("the model gave no reply"), err)
		}
		return planner.Reply{Text: value.JSON(response.Choices[0].Message),
			Usage: planner.Usage{Input: response.Usage.PromptTokens, Output: response.Usage.CompletionTokens}}, nil
	})
	l.cost.Add(planner.Cost{Calls: 1, Usage: reply.Usage})
	if err == nil {
		err = json.Unmarshal([]byte(reply.Text), &message)
	}
	return message, err
}

// call goes through a one-step plan, so that its writes are counted as the planner's are.
func (l *loop) call(ctx context.Context, call openai.FunctionCall) (string, error) {
	var args value.Object
	if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
		return "", err
	}
	if call.Name == waitTool {
		_, err := l.finish(ctx, "steps: [{wait: "+value.JSON(value.Text(args["seconds"])+"s")+"}]", nil)
		return "done", err
	}
	tool := l.tools[call.Name]
	if tool == nil {
		return "", errors.New("there is no such tool")
	}
	target, err := runs.CallOf(tool, nil, args)
	if err != nil {
		return "", err
	}
	run, err := l.drive(ctx, target)
	if err == nil && run.Status != engine.Done {
		err = errors.New(run.Error)
	}
	if err != nil {
		return "", err
	}
	return value.Text(run.Outputs["result"]), nil
}
