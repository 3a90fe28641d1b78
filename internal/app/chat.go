package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/memory"
	"nmcp/planner"
)

// Conversation is a stored exchange with the model. It is for one goroutine at a time.
type Conversation struct {
	memory.Conversation
	// Model, if set, stands in for the configured one.
	Model planner.Model
	// Cost is what the model has been used for since the conversation was opened.
	Cost planner.Cost

	app     *App
	entries []memory.Entry
}

// Saying is one turn of a person's.
type Saying struct {
	Text     string
	Progress func(planner.Progress)
	// Drive, if set, drives a plan that only reads, for a front end that shows progress or puts questions.
	Drive func(ctx context.Context, id string) (*Run, error)
}

// Reply is what came of a turn. With no Run, Text is a question, an answer or a refusal.
type Reply struct {
	Planned
	// Text is the model's words, to be escaped before they are shown.
	Text string
	// Ran is set if the plan only reads, and so was run. If it is done, Text answers from its result.
	Ran bool
}

// Conversations lists the stored conversations, the last used first.
func (a *App) Conversations() ([]memory.Conversation, error) {
	return withMemory(a, (*memory.Store).Conversations)
}

// Typed lists what people last typed in conversations, the oldest first.
func (a *App) Typed(limit int) ([]string, error) {
	return withMemory(a, func(store *memory.Store) ([]string, error) { return store.Typed(limit) })
}

// Converse opens a stored conversation, or for 0 a new one, which gets its ID when something is said.
func (a *App) Converse(id int64) (*Conversation, error) {
	c := &Conversation{app: a, Conversation: memory.Conversation{Simulated: a.options.Simulated}}
	if id == 0 {
		return c, nil
	}
	stored, err := a.Conversations()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(stored, func(one memory.Conversation) bool { return one.ID == id })
	if i < 0 {
		return nil, invalidf("there is no conversation %d; `nmcp chat --list` lists them", id)
	}
	c.Conversation = stored[i]
	c.entries, err = withMemory(a, func(store *memory.Store) ([]memory.Entry, error) { return store.Entries(id) })
	return c, err
}

// Entries lists what has been said. Where an entry's run stands is for Show to say.
func (c *Conversation) Entries() []memory.Entry { return c.entries }

func (c *Conversation) add(role memory.Role, text string, run *Run) error {
	entry := memory.Entry{Role: role, Text: text}
	if run != nil {
		entry.Run = run.ID
	}
	_, err := withMemory(c.app, func(store *memory.Store) (_ any, err error) {
		if err = store.Append(&c.Conversation, entry); err == nil {
			c.entries, err = store.Entries(c.ID)
		}
		return nil, err
	})
	return err
}

// Last is the plan that the conversation is about, as it stands now; nil if there is none.
func (c *Conversation) Last() (*Run, error) {
	for _, entry := range slices.Backward(c.entries) {
		if entry.Run == "" {
			continue
		}
		run, err := c.app.Show(entry.Run)
		if errors.Is(err, checkpoints.ErrNoRun) { // It has been pruned.
			return nil, nil
		}
		return run, err
	}
	return nil, nil
}

// TakeUp makes a stored plan the one that the conversation is about.
func (c *Conversation) TakeUp(id string) (*Run, error) {
	run, err := c.app.Show(id)
	if err != nil {
		return nil, err
	}
	if run.Simulated != c.Simulated {
		return nil, invalidf("of plan %s and this conversation, only one is on the simulated station; use `nmcp resume %[1]s`", run.ID)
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

func (c *Conversation) drafting(request string, said Saying) (d *drafting, err error) {
	if c.Simulated != c.app.options.Simulated {
		return nil, invalidf("conversation %d was held %s --sim, and goes on only so", c.ID, map[bool]string{true: "with", false: "without"}[c.Simulated])
	}
	d = &drafting{App: c.app, Planning: Planning{Request: request, Model: c.Model, Progress: said.Progress}, history: c.history()}
	// A plan for another server than --server names is no part of what follows.
	if d.last, err = c.Last(); d.last != nil && c.app.sameWorld(d.last.State) != nil {
		d.last = nil
	}
	return d, err
}

// Say gives the model a request. It sends no write: a plan that has one is
// left for the front end to drive. The reply's cost holds beside an error.
func (c *Conversation) Say(ctx context.Context, said Saying) (Reply, error) {
	if err := planner.CheckRequest(said.Text); err != nil {
		return Reply{}, Invalid(err)
	}
	return c.turn(ctx, said, false)
}

const mendRequest = "That plan stopped short. Mend it so that it does what was asked, or say why it cannot be done."

// Revise has the model change the last plan, after a rejection or a failure.
// Text is the person's reason or advice, if they have any.
func (c *Conversation) Revise(ctx context.Context, said Saying) (Reply, error) {
	return c.turn(ctx, said, true)
}

func (c *Conversation) turn(ctx context.Context, said Saying, revising bool) (reply Reply, err error) {
	var cost planner.Cost
	defer func() {
		reply.Cost = cost
		c.Cost.Add(cost)
	}()
	// A read that fails is mended once without asking, since nothing is at stake.
	for mended := false; ; mended, revising, said.Text = true, true, "" {
		reply, err = c.write(ctx, said, revising)
		if cost.Add(reply.Cost); err != nil || !reply.ReadOnly || len(reply.Needs) > 0 {
			return reply, err
		}
		if err = c.run(ctx, said, &reply); err != nil || reply.Run.Status != engine.Failed || mended {
			break
		}
	}
	if err != nil || reply.Run.Status != engine.Done {
		return reply, err
	}
	answer, err := c.answer(ctx, said, reply.Run)
	cost.Add(answer.Cost)
	reply.Text = answer.Prose
	return reply, err
}

// write has the model reply once, and stores both sides.
func (c *Conversation) write(ctx context.Context, said Saying, revising bool) (reply Reply, err error) {
	d, err := c.drafting(cmp.Or(said.Text, mendRequest), said)
	if err != nil {
		return reply, err
	}
	if d.revising = revising; revising && d.last == nil {
		return reply, invalidf("there is no plan to revise yet")
	}
	if said.Text != "" {
		if err := c.add(memory.Said, said.Text, nil); err != nil {
			return reply, err
		}
	}
	reply.Planned, err = d.plan(ctx)
	if reply.Text = cmp.Or(reply.Prose, reply.Remarks); reply.Text != "" || reply.Run != nil {
		err = errors.Join(err, c.add(memory.Replied, reply.Text, reply.Run))
	}
	return reply, err
}

// run drives a plan that only reads, so that it could not write even if its server changed.
func (c *Conversation) run(ctx context.Context, said Saying, reply *Reply) error {
	id, err := c.app.Prepare(ctx, Target{ID: reply.Run.ID, ReadOnly: reply.Revision == nil})
	if err != nil {
		return err
	}
	if said.Drive == nil {
		said.Drive = func(ctx context.Context, id string) (*Run, error) { return c.app.Drive(ctx, id, Driving{}) }
	}
	run, err := said.Drive(ctx, id)
	if run != nil {
		reply.Run, reply.Ran = run, true
	}
	return err
}

// Answer has the model put the result of the last plan into words.
func (c *Conversation) Answer(ctx context.Context, said Saying) (reply Reply, err error) {
	if reply.Run, err = c.Last(); err != nil || reply.Run == nil {
		return reply, cmp.Or(err, invalidf("there is no plan to answer from yet"))
	}
	reply.Result, err = c.answer(ctx, said, reply.Run)
	reply.Text, reply.Ran = reply.Prose, true
	c.Cost.Add(reply.Cost)
	return reply, err
}

func (c *Conversation) answer(ctx context.Context, said Saying, run *Run) (outcome planner.Result, err error) {
	model, err := c.app.model(c.Model)
	if err != nil {
		return outcome, err
	}
	request := planner.Request{Text: "What came of it?", History: c.history(), Last: &planner.Last{Result: resultOf(run)}, Progress: said.Progress}
	for i, turn := range slices.Backward(request.History) {
		if turn.Person {
			request.Text, request.History = turn.Text, request.History[:i]
			break
		}
	}
	if request.Now, err = c.app.siteTime(run.State.Pinned.Site); err != nil {
		return outcome, err
	}
	if outcome, err = planner.Answer(ctx, model, request); err != nil {
		return outcome, err
	}
	return outcome, c.add(memory.Replied, outcome.Prose, nil)
}

// ServerNames lists the servers that the global flags mean, without reaching any.
func (a *App) ServerNames() ([]string, error) {
	if a.elsewhere(a.options.Simulated) && a.options.Server != "" {
		return []string{a.options.Server}, nil
	} else if a.elsewhere(a.options.Simulated) {
		return a.serversThere(context.Background())
	}
	_, names, err := a.here()
	return names, err
}

// PolicyAllows reports whether some rule lets a write go with no approval.
func (a *App) PolicyAllows() bool {
	policy, _ := a.policy() // A config that cannot be read runs nothing.
	return slices.ContainsFunc(policy, func(rule approvals.Rule) bool { return rule.Action == approvals.Allow })
}
