package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/view"
	"nmcp/planner"
)

// mostMends is how many failures in a row go back to the model by themselves.
const mostMends = 2

// saying streams the model's side of a turn to the screen.
func (c *chat) saying(text string) app.Saying {
	c.err.Busy("Reading the tools and the site")
	return app.Saying{Text: text,
		Progress: func(progress planner.Progress) {
			if progress.Text != "" {
				c.err.Busy("")
				c.words.Add(progress.Text)
				return
			}
			c.words.End()
			c.err.Planning(progress)
		},
		Drive: func(ctx context.Context, id string) (*app.Run, error) {
			c.hush()
			run, err := c.conduct(ctx, id, false)
			if err == nil && run.Status == engine.Failed {
				c.err.Aside("It failed: %s", run.Error)
			}
			return run, err
		}}
}

// hush ends what saying has on the screen.
func (c *chat) hush() {
	c.err.Busy("")
	c.words.End()
}

// request takes one request as far as it goes.
func (c *chat) request(ctx context.Context, text string) error {
	reply, err := c.Say(ctx, c.saying(text))
	run, err := c.present(reply, err)
	if run == nil {
		return err
	}
	return c.carryOut(ctx, run, app.Inputs{})
}

// present prints what the streaming has not, and returns the plan if it is yet to be run.
func (c *chat) present(reply app.Reply, err error) (*app.Run, error) {
	c.hush()
	defer c.err.Cost(reply.Cost)
	switch run := reply.Run; {
	case run == nil:
	case reply.Ran && err == nil && run.Status == engine.Done:
		// The model's words are not the only sign that something was amiss.
		c.out.Notes(run.Warnings)
		c.out.Verdicts(run.Checks)
		c.err.Aside("That is the model's reading of plan %s; /show prints the result itself.", run.ID)
	case reply.Ran:
		c.showRun(run)
	case errors.Is(err, planner.ErrInvalid):
		c.err.Diagnostics(reply.Diagnostics)
		c.err.Line("The last draft is kept as plan %s; /edit opens it.", run.ID)
	case err == nil:
		c.out.Text("    ", reply.Plan)
		if reply.Revision != nil {
			c.out.Revision(reply.Revision)
		}
		return run, nil
	}
	return nil, err
}

// carryOut drives a plan, and each revision that a rejection or a failure leads to.
func (c *chat) carryOut(ctx context.Context, run *app.Run, inputs app.Inputs) (err error) {
	_, noModel := c.app().ModelName()
	for mends := 0; run != nil && err == nil; inputs = (app.Inputs{}) {
		reason := ""
		if run, err = c.driveGated(ctx, run, inputs, &reason); run == nil {
			return err
		}
		rejected, failed := run.Status == engine.Rejected && reason != "", run.Status == engine.Failed && mends < mostMends
		if err != nil || noModel != nil || ctx.Err() != nil || !rejected && !failed {
			c.showRun(run)
			return err
		}
		if failed {
			mends++
			c.out.Run(withoutNext(run))
			c.err.Line("That goes back to the model. Finished steps are kept, and writes are shown again first.")
		}
		run, err = c.present(c.Revise(ctx, c.saying(reason)))
	}
	return err
}

// driveGated drives a plan as `nmcp run` does, and takes the reason of a rejection. The run is nil if it did not start.
func (c *chat) driveGated(ctx context.Context, run *app.Run, inputs app.Inputs, reason *string) (*app.Run, error) {
	if err := c.askInputs(ctx, run, &inputs); err != nil {
		return nil, err
	}
	id, err := c.app().Prepare(ctx, app.Target{ID: run.ID, Inputs: inputs})
	if err != nil {
		return nil, err
	}
	if willing, err := c.confirmAllowed(ctx, id); !willing {
		return nil, err
	}
	c.askReason = func(ctx context.Context) string {
		defer c.err.Converse()()
		*reason, _ = c.keyboard.ask(ctx, "What should change? Enter alone leaves it rejected:") // With no reason, it is still rejected.
		return *reason
	}
	defer func() { c.askReason = nil }()
	return c.conduct(ctx, id, false)
}

// askInputs asks for the inputs that have no default.
func (c *chat) askInputs(ctx context.Context, run *app.Run, inputs *app.Inputs) error {
	if c.keyboard == nil || !inputs.Empty() {
		return nil
	}
	for _, input := range c.app().Needs(run) {
		field, _ := input.Schema.Document().(map[string]any)
		if input.Table {
			field = map[string]any{"type": "path of a CSV or XLSX file", "description": input.Description}
		}
		line, err := c.keyboard.ask(ctx, view.Field(input.Name, field))
		if errors.Is(err, io.EOF) || err == nil && line == "" {
			return usagef("plan %s needs %s; /resume asks again", run.ID, input.Name)
		} else if err != nil {
			return err
		}
		if input.Table {
			// A file that is dragged onto a terminal arrives in quotes.
			line = strings.Trim(line, `"'`)
		}
		inputs.Pairs = append(inputs.Pairs, input.Name+"="+line)
	}
	return nil
}

// confirmAllowed shows the writes that policy would let through unasked. The
// person has not chosen this plan, as they have one that they give to `nmcp run`.
func (c *chat) confirmAllowed(ctx context.Context, id string) (bool, error) {
	if !c.app().PolicyAllows() {
		return true, nil
	}
	run, err := c.app().Preview(ctx, app.Target{ID: id})
	if err != nil || run.Count(app.Allowed)+run.Count(app.Later) == 0 {
		return err == nil, err
	}
	c.err.Preview(run)
	willing := false
	if c.keyboard != nil {
		c.keyboard.discardTyped()
		// Giving up on the question is a no.
		willing, _ = c.keyboard.confirm(ctx, "Your policy may let some of these go without an approval. Run the plan?")
	}
	if !willing {
		c.err.Line("Nothing was sent. /resume or `nmcp resume %s` takes it up.", id)
	}
	return willing, nil
}

func withoutNext(run *app.Run) *app.Run {
	shorter := *run
	shorter.Next = nil
	return &shorter
}

// showRun prints a run that has stopped. A preview that the person has just declined is not printed again.
func (c *chat) showRun(run *app.Run) {
	if c.keyboard != nil && (run.Status == engine.AwaitingApproval || run.Status == engine.Rejected) && len(run.Holding) == 0 {
		c.standing(run)
		return
	}
	c.out.Run(run)
}

func (c *chat) standing(run *app.Run) {
	c.out.Standing(withoutNext(run))
	if !run.Status.Final() {
		c.err.Aside("/resume goes on with it, /edit opens it and /cancel ends it; or say what to change.")
	}
}
