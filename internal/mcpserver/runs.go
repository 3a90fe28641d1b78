package mcpserver

import (
	"context"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/engine"
	"nmcp/internal/assistant"
	"nmcp/internal/diag"
	"nmcp/internal/runs"
)

// advice tells a model what to do about a run that has not finished.
var advice = map[engine.Status]string{
	engine.Running:          "The run goes on in the background. Follow it with get_plan.",
	engine.AwaitingApproval: `The writes in "pending" have not been sent, and only a person can approve them. Show the user the writes and the commands in "next". Afterwards call resume_plan.`,
	engine.AwaitingAnswer:   `Only a person can answer. Show the user the question and the commands in "next". Afterwards call resume_plan.`,
	engine.InDoubt:          `A write got no reply, and may or may not have been applied. Do not send it again: a person has to look, and settle it with the commands in "next".`,
	engine.NeedsAttention:   `Something in "holding" could not be restored. Tell the user now; resume_plan and cancel_plan try again.`,
	engine.Rejected:         "A person rejected the writes. Ask the user before you try again.",
}

func (s *Server) run(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	id, err := s.Assistant.Run(ctx, assistant.Job{Playbook: args.Name, Plan: args.Plan, Inputs: args.Inputs, ReadOnly: args.ReadOnly})
	if err != nil {
		return describe(nil, err)
	}
	return s.follow(ctx, id, args.timeout())
}

func (s *Server) resume(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	id, err := s.Assistant.Resume(ctx, args.runID(), args.From)
	if err != nil {
		return describe(nil, err)
	}
	return s.follow(ctx, id, args.timeout())
}

func (s *Server) get(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	return describe(s.Assistant.Wait(ctx, args.runID(), args.timeout()))
}

func (s *Server) cancel(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	return describe(s.Assistant.Cancel(ctx, args.runID()))
}

// follow waits for a run that has been set going, and puts its writes to the user where that is turned on.
func (s *Server) follow(ctx context.Context, id string, timeout time.Duration) (*mcp.CallToolResult, error) {
	run, err := s.Assistant.Wait(ctx, id, timeout)
	if err == nil && s.Person != nil && run.Blocked() && canElicit(ctx) {
		return s.ask(ctx, run, timeout)
	}
	return describe(run, err)
}

// describe gives a run, the faults of a plan, or both, as --json prints them.
func describe(run *runs.Run, err error, remarks ...string) (*mcp.CallToolResult, error) {
	faults, _ := errors.AsType[diag.List](err)
	if run == nil && faults == nil {
		return nil, err
	}
	described := struct {
		*runs.Run
		Error       string    `json:"error"`
		Diagnostics diag.List `json:"diagnostics,omitempty"`
	}{Run: run, Diagnostics: faults[:min(len(faults), mostDiagnostics)]}
	switch {
	case len(faults) > 0:
		described.Error = faults[0].Headline()
	case err != nil:
		described.Error = err.Error()
	default:
		described.Error = run.Error
		remarks = append(remarks, advice[run.Status])
		if run.NothingTested {
			remarks = append(remarks, "Nothing was tested: every check was skipped or put off. Tell the user why, and report no pass.")
		}
		remarks = append(remarks, run.RetestWarnings()...)
	}
	result := structured(described, remarks...)
	result.IsError = err != nil
	return result, nil
}
