package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/runs"
	"nmcp/planner"
)

// Conversation is a stored exchange with the model. It is for one goroutine at a time.
type Conversation struct {
	memory.Conversation
	// Model, if set, stands in for the configured one.
	Model planner.Model
	// Cost is what the model has been used for since the conversation was opened.
	Cost planner.Cost

	service *Service
	entries []memory.Entry
}

// Message is one turn of a person's.
type Message struct {
	Text     string
	Progress func(planner.Progress)
	// Drive, if set, drives a plan that only reads, for a front end that shows progress or puts questions.
	Drive func(ctx context.Context, id string) (*runs.Run, error)
}

// Reply is what came of a turn. With no Run, Text is a question, an answer or a refusal.
type Reply struct {
	PlanResult
	// Text is the model's words, to be escaped before they are shown.
	Text string
	// Ran is set if the plan only reads, and so was run. If it is done, Text answers from its result.
	Ran bool
	// Mended is set if the plan stands in for one that had been previewed or run, so that its own preview is due at once.
	Mended bool
	// Notes say what became of earlier plans.
	Notes []string
	// Unsent is the message, if it got no reply and so is no part of the conversation.
	Unsent string
}

// Last is the plan that the conversation is about, as it stands now; nil if there is none.
func (c *Conversation) Last(ctx context.Context) (*runs.Run, error) {
	id := c.lastID()
	if id == "" {
		return nil, nil
	}
	run, err := c.service.Records.Show(ctx, id)
	if errors.Is(err, runs.ErrNoRun) { // It has been pruned.
		return nil, nil
	}
	return run, err
}

// TakeUp makes a stored plan the one that the conversation is about.
func (c *Conversation) TakeUp(ctx context.Context, id string) (*runs.Run, error) {
	run, err := c.service.Records.Show(ctx, id)
	if err != nil {
		return nil, err
	}
	if run.Simulated != c.Simulated {
		return nil, invalid.Errorf("of plan %s and this conversation, only one is on the simulated station; use `nmcp resume %[1]s`", run.ID)
	}
	if err := c.storeRejections(ctx); err != nil {
		return nil, err
	}
	return run, c.append(memory.Entry{Role: memory.Ran, Text: strings.TrimSpace("Plan " + run.ID + " " + run.Name), Run: run.ID})
}

func (c *Conversation) drafter(ctx context.Context, request string, message Message) (*drafter, error) {
	if c.Simulated != c.service.Records.Selection.Simulated {
		with := "without"
		if c.Simulated {
			with = "with"
		}
		return nil, invalid.Errorf("conversation %d was held %s --sim, and goes on only so", c.ID, with)
	}
	if err := c.storeRejections(ctx); err != nil {
		return nil, err
	}
	last, err := c.Last(ctx)
	// A plan for another server than --server names is no part of what follows.
	if last != nil && c.service.Records.CheckSelection(last.State) != nil {
		last = nil
	}
	asked := PlanRequest{Request: request, Model: c.Model, Progress: message.Progress}
	return &drafter{Service: c.service, PlanRequest: asked, history: turnsOf(c.entries), confirm: true, last: last}, err
}

// Say gives the model a request. It sends no write: a plan that has one is
// left for the front end to drive. The reply's cost holds beside an error.
func (c *Conversation) Say(ctx context.Context, message Message) (Reply, error) {
	if err := planner.CheckRequest(message.Text); err != nil {
		return Reply{}, invalid.Wrap(err)
	}
	return c.turn(ctx, message, false)
}

// These stand for the request where the person has added no words.
const (
	repairRequest   = "That plan stopped short. Mend it so that it does what was asked, or say why it cannot be done."
	rejectedRequest = "The person rejected that plan. Change it as their reason says. If they gave none, ask what should change."
	answerRequest   = "Say what that plan did, and what came of it."
)

// Revise has the model change the last plan, after a rejection or a failure.
// Text is the person's reason or advice, if they have any.
func (c *Conversation) Revise(ctx context.Context, message Message) (Reply, error) {
	return c.turn(ctx, message, true)
}

func (c *Conversation) turn(ctx context.Context, message Message, revising bool) (reply Reply, err error) {
	var cost planner.Cost
	var notes []string
	defer func() {
		reply.Cost, reply.Notes = cost, slices.Compact(notes)
		c.Cost.Add(cost)
	}()
	// A read that fails is repaired once without asking, since nothing is at stake.
	for range 2 {
		reply, err = c.write(ctx, message, revising)
		cost.Add(reply.Cost)
		notes = append(notes, reply.Notes...)
		if err != nil || !reply.ReadOnly || len(reply.Needs) > 0 {
			return reply, err
		}
		err = c.run(ctx, message, &reply)
		if err != nil || reply.Run.Status != engine.Failed {
			break
		}
		revising, message.Text = true, ""
	}
	if err != nil || reply.Run.Status != engine.Done {
		return reply, err
	}
	answer, err := c.answer(ctx, message, reply.Run)
	cost.Add(answer.Cost)
	reply.Text = answer.Prose
	return reply, err
}

// write has the model reply once, and stores both sides.
func (c *Conversation) write(ctx context.Context, message Message, revising bool) (reply Reply, err error) {
	d, err := c.drafter(ctx, cmp.Or(message.Text, repairRequest), message)
	if err != nil {
		return reply, err
	}
	d.revising = revising
	if revising && d.last == nil {
		return reply, invalid.Errorf("there is no plan to revise yet")
	}
	if message.Text == "" && d.last.Status == engine.Rejected {
		d.Request = rejectedRequest
	}
	if message.Text != "" {
		if err := c.append(memory.Entry{Role: memory.Said, Text: message.Text}); err != nil {
			return reply, err
		}
	}
	reply.PlanResult, err = d.plan(ctx)
	reply.Text = cmp.Or(reply.Prose, reply.Remarks)
	switch {
	case reply.Run != nil:
		reply.Mended = revising || reply.Revision != nil
		err = errors.Join(err, c.append(memory.Entry{Role: memory.Replied, Text: reply.Text, Run: reply.Run.ID}))
		err = errors.Join(err, c.withdrawEarlier(ctx, d.last, &reply))
	case err == nil:
		err = c.append(memory.Entry{Role: memory.Replied, Text: reply.Text})
	case message.Text != "":
		reply.Unsent = message.Text
		err = errors.Join(err, c.retract())
	}
	return reply, err
}

// run drives a plan that only reads, so that it could not write even if its server changed.
func (c *Conversation) run(ctx context.Context, message Message, reply *Reply) error {
	id, err := c.service.Plans.Prepare(ctx, runs.Target{ID: reply.Run.ID, ReadOnly: reply.Revision == nil})
	if err != nil {
		return err
	}
	if message.Drive == nil {
		message.Drive = func(ctx context.Context, id string) (*runs.Run, error) {
			return c.service.Runs.Drive(ctx, id, backend.DriveOptions{})
		}
	}
	run, err := message.Drive(ctx, id)
	if run != nil {
		reply.Run, reply.Ran = run, true
	}
	return err
}

// Answer has the model put the result of the last plan into words.
func (c *Conversation) Answer(ctx context.Context, message Message) (reply Reply, err error) {
	reply.Run, err = c.Last(ctx)
	if err != nil || reply.Run == nil {
		return reply, cmp.Or(err, invalid.Errorf("there is no plan to answer from yet"))
	}
	reply.Result, err = c.answer(ctx, message, reply.Run)
	reply.Text, reply.Ran = reply.Prose, true
	c.Cost.Add(reply.Cost)
	return reply, err
}

func (c *Conversation) answer(ctx context.Context, message Message, run *runs.Run) (outcome planner.Result, err error) {
	model, err := c.service.model(c.Model)
	if err != nil {
		return outcome, err
	}
	if err := c.storeRejections(ctx); err != nil {
		return outcome, err
	}
	request := planner.Request{Last: &planner.Last{Plan: run.Plan}, Progress: message.Progress}
	request.Text, request.History = c.question()
	request.Last.Result, err = c.service.outcomeOf(ctx, run)
	if err != nil {
		return outcome, err
	}
	request.Now, err = c.service.siteTime(run.State.Pinned.Site)
	if err != nil {
		return outcome, err
	}
	outcome, err = planner.Answer(ctx, model, request)
	if err != nil {
		return outcome, err
	}
	return outcome, c.append(memory.Entry{Role: memory.Replied, Text: outcome.Prose})
}

// question is what an answer in words is to answer, and what came before it. That is
// the person's last request, unless they have since rejected a plan or taken one up.
func (c *Conversation) question() (string, []planner.Turn) {
	for i, entry := range slices.Backward(c.entries) {
		switch entry.Role {
		case memory.Said:
			return entry.Text, turnsOf(c.entries[:i])
		case memory.Rejected, memory.Ran:
			return answerRequest, turnsOf(c.entries)
		}
	}
	return answerRequest, nil
}
