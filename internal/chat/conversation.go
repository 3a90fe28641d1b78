package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
}

// Conversations lists the stored conversations, the last used first.
func (s *Service) Conversations() ([]memory.Conversation, error) {
	return withMemory(s.Notes, (*memory.Store).Conversations)
}

// Typed lists what people last typed in conversations, the oldest first.
func (s *Service) Typed(limit int) ([]string, error) {
	return withMemory(s.Notes, func(store *memory.Store) ([]string, error) { return store.Typed(limit) })
}

// Converse opens a stored conversation, or for 0 a new one, which gets its ID when something is said.
func (s *Service) Converse(id int64) (*Conversation, error) {
	c := &Conversation{service: s, Conversation: memory.Conversation{Simulated: s.Records.Selection.Simulated}}
	if id == 0 {
		return c, nil
	}
	stored, err := s.Conversations()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(stored, func(one memory.Conversation) bool { return one.ID == id })
	if i < 0 {
		return nil, invalid.Errorf("there is no conversation %d; `nmcp chat --list` lists them", id)
	}
	c.Conversation = stored[i]
	c.entries, err = withMemory(s.Notes, func(store *memory.Store) ([]memory.Entry, error) { return store.Entries(id) })
	return c, err
}

// Entries lists what has been said. Where an entry's run stands is for Show to say.
func (c *Conversation) Entries() []memory.Entry { return c.entries }

func (c *Conversation) add(role memory.Role, text string, run *runs.Run) error {
	entry := memory.Entry{Role: role, Text: text}
	if run != nil {
		entry.Run = run.ID
	}
	_, err := withMemory(c.service.Notes, func(store *memory.Store) (_ any, err error) {
		err = store.Append(&c.Conversation, entry)
		if err == nil {
			c.entries, err = store.Entries(c.ID)
		}
		return nil, err
	})
	return err
}

// Last is the plan that the conversation is about, as it stands now; nil if there is none.
func (c *Conversation) Last(ctx context.Context) (*runs.Run, error) {
	for _, entry := range slices.Backward(c.entries) {
		if entry.Run == "" {
			continue
		}
		run, err := c.service.Records.Show(ctx, entry.Run)
		if errors.Is(err, runs.ErrNoRun) { // It has been pruned.
			return nil, nil
		}
		return run, err
	}
	return nil, nil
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
	return run, c.add(memory.Ran, "Plan "+run.ID, run)
}

func (c *Conversation) history() (turns []planner.Turn) {
	for _, entry := range c.entries {
		if entry.Role != memory.Ran && entry.Text != "" {
			turns = append(turns, planner.Turn{Person: entry.Role == memory.Said, Text: entry.Text})
		}
	}
	return turns
}

func (c *Conversation) drafter(ctx context.Context, request string, message Message) (*drafter, error) {
	if c.Simulated != c.service.Records.Selection.Simulated {
		with := "without"
		if c.Simulated {
			with = "with"
		}
		return nil, invalid.Errorf("conversation %d was held %s --sim, and goes on only so", c.ID, with)
	}
	last, err := c.Last(ctx)
	// A plan for another server than --server names is no part of what follows.
	if last != nil && c.service.Records.CheckSelection(last.State) != nil {
		last = nil
	}
	asked := PlanRequest{Request: request, Model: c.Model, Progress: message.Progress}
	return &drafter{Service: c.service, PlanRequest: asked, history: c.history(), confirm: true, last: last}, err
}

// Say gives the model a request. It sends no write: a plan that has one is
// left for the front end to drive. The reply's cost holds beside an error.
func (c *Conversation) Say(ctx context.Context, message Message) (Reply, error) {
	if err := planner.CheckRequest(message.Text); err != nil {
		return Reply{}, invalid.Wrap(err)
	}
	return c.turn(ctx, message, false)
}

const repairRequest = "That plan stopped short. Mend it so that it does what was asked, or say why it cannot be done."

// Revise has the model change the last plan, after a rejection or a failure.
// Text is the person's reason or advice, if they have any.
func (c *Conversation) Revise(ctx context.Context, message Message) (Reply, error) {
	return c.turn(ctx, message, true)
}

func (c *Conversation) turn(ctx context.Context, message Message, revising bool) (reply Reply, err error) {
	var cost planner.Cost
	defer func() {
		reply.Cost = cost
		c.Cost.Add(cost)
	}()
	// A read that fails is repaired once without asking, since nothing is at stake.
	for range 2 {
		reply, err = c.write(ctx, message, revising)
		cost.Add(reply.Cost)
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
	if message.Text != "" {
		if err := c.add(memory.Said, message.Text, nil); err != nil {
			return reply, err
		}
	}
	reply.PlanResult, err = d.plan(ctx)
	reply.Text = cmp.Or(reply.Prose, reply.Remarks)
	if reply.Text != "" || reply.Run != nil {
		err = errors.Join(err, c.add(memory.Replied, reply.Text, reply.Run))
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
	request := planner.Request{Text: "What came of it?", History: c.history(), Last: &planner.Last{Result: resultOf(run)}, Progress: message.Progress}
	for i, turn := range slices.Backward(request.History) {
		if turn.Person {
			request.Text, request.History = turn.Text, request.History[:i]
			break
		}
	}
	request.Now, err = c.service.siteTime(run.State.Pinned.Site)
	if err != nil {
		return outcome, err
	}
	outcome, err = planner.Answer(ctx, model, request)
	if err != nil {
		return outcome, err
	}
	return outcome, c.add(memory.Replied, outcome.Prose, nil)
}
