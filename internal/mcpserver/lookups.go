package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
	"nmcp/internal/library"
	"nmcp/internal/memory"
	"nmcp/internal/value"
	"nmcp/steps"
)

// mostDiagnostics keeps the faults of a very bad plan from filling a model's context.
const mostDiagnostics = 100

func (s *Server) listPlaybooks(ctx context.Context, _ arguments) (*mcp.CallToolResult, error) {
	playbooks, err := s.Assistant.Playbooks(ctx)
	summaries := []library.Summary{}
	for _, playbook := range playbooks {
		summaries = append(summaries, playbook.Summary())
	}
	return structured(map[string]any{"playbooks": summaries}), err
}

func (s *Server) listTools(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	catalog, err := s.Assistant.Tools(ctx)
	if err != nil {
		return nil, err
	}
	// The catalogue's other part holds the text of the user's profiles.
	var listing struct {
		Tools []value.Object `json:"tools"`
		Total int            `json:"total"`
		Guide string         `json:"guide,omitempty"`
	}
	if err := json.Unmarshal([]byte(value.JSON(catalog)), &listing); err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(args.Query))
	listing.Tools = slices.DeleteFunc(listing.Tools, func(tool value.Object) bool {
		text := strings.ToLower(fmt.Sprintln(tool["server"], tool["name"], tool["description"]))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	listing.Total, listing.Tools = len(listing.Tools), listing.Tools[:min(len(listing.Tools), args.Limit)]
	if len(words) == 0 {
		listing.Guide = steps.Guide()
	}
	return structured(listing), nil
}

func (s *Server) validatePlan(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	faults, err := s.Assistant.Diagnose(ctx, args.Plan)
	return structured(struct {
		Valid       bool      `json:"valid"`
		Diagnostics diag.List `json:"diagnostics"`
	}{!faults.Invalid(), faults[:min(len(faults), mostDiagnostics)]}), err
}

func (s *Server) evaluate(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	result, err := s.Assistant.Evaluate(ctx, args.Expression, args.Data.Value)
	if fault, isSyntax := errors.AsType[*expression.Diagnostic](err); isSyntax && fault.Hint != "" {
		return nil, fmt.Errorf("%s; %s", fault.Message, fault.Hint)
	}
	return structured(map[string]any{"result": result}), err
}

func (s *Server) remember(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	note, err := s.Assistant.Remember(ctx, args.Content, args.Tags)
	return structured(note), err
}

func (s *Server) recall(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	notes, err := s.Assistant.Recall(memory.Query{Words: args.Query, Tags: args.Tags, Limit: args.Limit})
	return structured(map[string]any{"notes": append([]memory.Note{}, notes...)}), err
}

func (s *Server) forget(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	id, _ := args.ID.Value.(int)
	note, err := s.Assistant.Forget(int64(id))
	return structured(note), err
}
