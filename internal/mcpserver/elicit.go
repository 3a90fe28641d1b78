package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/colorprofile"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

const (
	// byElicitation is what the audit trail calls an approval that was given this way.
	byElicitation = "elicitation"
	// longestList is what a client's dialog can be trusted to show whole.
	longestList = 16 << 10
	askLimit    = 10 * time.Minute
	// askKey names the one request in a result that asks for input.
	askKey = "approval"
)

var approvalForm = map[string]any{
	"type": "object", "required": []string{"approve"},
	"properties": map[string]any{
		"approve": map[string]any{"type": "boolean", "title": "Send these writes", "default": false},
		"reason":  map[string]any{"type": "string", "title": "If not, why not"},
	},
}

// openAsk is a list of writes that has been put to the user.
type openAsk struct {
	run string
	// shown is the list's digest.
	shown   string
	timeout time.Duration
}

// openAsks keeps the lists here, and hands clients a ticket that serves once,
// so that no reply can be made to fit a list that was not shown.
type openAsks struct{ byTicket sync.Map }

func (o *openAsks) open(ask openAsk) (ticket string) {
	ticket = rand.Text()
	o.byTicket.Store(ticket, ask)
	time.AfterFunc(askLimit, func() { o.byTicket.Delete(ticket) })
	return ticket
}

func (o *openAsks) take(ticket string) (openAsk, bool) {
	stored, _ := o.byTicket.LoadAndDelete(ticket)
	ask, open := stored.(openAsk)
	return ask, open
}

// canElicit reports whether the client has said that it can show a form.
func canElicit(ctx context.Context) bool {
	var can *mcp.ElicitationCapability
	if server.IsModernRequest(ctx) {
		can = server.RequestProtocolInfoFromContext(ctx).ClientCapabilities.Elicitation
	} else if session, known := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); known {
		can = session.GetClientCapabilities().Elicitation
	}
	return can != nil && (can.Form != nil || can.URL == nil)
}

// question is the preview that the command line shows, in nmcp's words rather than the assistant's.
func question(run *runs.Run) string {
	var text strings.Builder
	printer := view.NewPrinter(&colorprofile.Writer{Forward: &text, Profile: colorprofile.NoTTY})
	if run.Simulated {
		view.Simulated(printer)
	}
	printer.Line("An assistant's run, %s, waits for your approval of %s.", run.ID, view.Count(run.Count(runs.Waiting), "write"))
	printer.Line("")
	view.Preview(printer, run)
	view.Notes(printer, run.OtherWarnings())
	// A client's form has no second step, so the exact calls follow.
	printer.Line("")
	view.Calls(printer, run.Writes)
	return text.String()
}

// ask puts a run's writes to the client's user. Whatever goes wrong leaves them waiting.
func (s *Server) ask(ctx context.Context, run *runs.Run, timeout time.Duration) (*mcp.CallToolResult, error) {
	ask := openAsk{run.ID, run.List, timeout}
	form := mcp.ElicitationParams{Message: question(run), RequestedSchema: approvalForm}
	switch {
	case run.Count(runs.Waiting) == 0:
		return describe(run, nil)
	case len(form.Message) > longestList:
		return describe(run, nil, "The list is too long to approve in this client.")
	case server.IsModernRequest(ctx):
		return server.NewInputRequestBuilder(s.asked.open(ask)).Elicit(askKey, form).ToolResult(), nil
	}
	// mcp-go could ask an older client by itself, but a failure there would lose the run's ID.
	asking, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	reply, err := s.mcp.RequestElicitation(asking, mcp.ElicitationRequest{Params: form})
	if err != nil {
		return s.undecided(ctx, ask, "The user could not be asked in this client: "+err.Error())
	}
	return s.decide(ctx, ask, reply)
}

// replied takes the reply that a client of protocol 2026-07-28 brings with its repeated call.
func (s *Server) replied(ctx context.Context, trip mcp.MultiRoundTripParams) (*mcp.CallToolResult, error) {
	ask, open := s.asked.take(trip.RequestState)
	if !open {
		return nil, errors.New("that question has been answered or has expired, so nothing was approved; resume_plan asks again, and `nmcp runs` lists the runs")
	}
	return s.decide(ctx, ask, server.ElicitationResponse(trip.InputResponses, askKey))
}

func (s *Server) decide(ctx context.Context, ask openAsk, reply *mcp.ElicitationResult) (*mcp.CallToolResult, error) {
	if reply == nil {
		reply = &mcp.ElicitationResult{}
	}
	fields, _ := reply.Content.(map[string]any)
	approve, chosen := fields["approve"].(bool)
	chosen = chosen && reply.Action == mcp.ElicitationResponseActionAccept
	switch {
	case chosen && approve:
		if _, _, err := s.Person.Approve(ctx, ask.run, byElicitation, engine.Choice{All: true, Shown: ask.shown}); err != nil {
			return s.undecided(ctx, ask, "The user's approval was not recorded: "+err.Error())
		}
		if _, err := s.Assistant.Resume(ctx, ask.run, ""); err != nil {
			return s.undecided(ctx, ask, "The user approved, but the run has not gone on: "+err.Error())
		}
		return s.follow(ctx, ask.run, ask.timeout)
	case chosen || reply.Action == mcp.ElicitationResponseActionDecline:
		reason, _ := fields["reason"].(string)
		if _, err := s.Person.Via(byElicitation).RejectList(ctx, ask.run, ask.shown, reason); err != nil {
			return s.undecided(ctx, ask, "The user's rejection was not recorded: "+err.Error())
		}
		return describe(s.Assistant.Wait(ctx, ask.run, ask.timeout))
	}
	return s.undecided(ctx, ask, "The user closed the question without deciding.")
}

func (s *Server) undecided(ctx context.Context, ask openAsk, why string) (*mcp.CallToolResult, error) {
	run, err := s.Assistant.Wait(ctx, ask.run, 0)
	return describe(run, err, why)
}
