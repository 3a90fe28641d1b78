package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"nmcp/engine"
	"nmcp/internal/chat"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/view"
	"nmcp/planner"
)

// maxRepairs is how many failures in a row go back to the model by themselves.
const maxRepairs = 2

// message streams the model's side of a turn to the screen.
func (c *terminalChat) message(text string) chat.Message {
	c.err.Busy("Reading the tools and the site")
	return chat.Message{Text: text,
		Progress: func(progress planner.Progress) {
			if progress.Text != "" {
				c.err.Busy("")
				c.words.Add(progress.Text)
				return
			}
			c.words.End()
			view.ModelProgress(c.err, progress)
		},
		Drive: func(ctx context.Context, id string) (*runs.Run, error) {
			c.stopSpinner()
			run, err := c.driveAndAsk(ctx, id, false)
			if err == nil && run.Status == engine.Failed {
				c.err.Aside("It failed: %s", run.Error)
			}
			return run, err
		}}
}

// stopSpinner ends what message has on the screen.
func (c *terminalChat) stopSpinner() {
	c.err.Busy("")
	c.words.End()
}

// request takes one request as far as it goes.
func (c *terminalChat) request(ctx context.Context, text string) error {
	reply, err := c.Say(ctx, c.message(text))
	run, err := c.present(ctx, reply, err)
	if run == nil {
		return err
	}
	return c.driveAndRevise(ctx, run, runs.Inputs{})
}

// present prints what the streaming has not, and returns the plan if it is yet to be run.
func (c *terminalChat) present(ctx context.Context, reply chat.Reply, err error) (*runs.Run, error) {
	c.stopSpinner()
	defer view.Cost(c.err, reply.Cost)
	for _, note := range reply.Notes {
		view.Paragraph(c.out, "%s", note)
	}
	if reply.Unsent != "" && c.keyboard != nil {
		defer c.err.Aside("Your message got no reply, and is not kept. Up recalls it.")
	}
	switch run := reply.Run; {
	case run == nil:
	case reply.Ran && err == nil && run.Status == engine.Done:
		// The model's words are not the only sign that something was amiss.
		view.Notes(c.out, run.Warnings)
		view.Verdicts(c.out, run.Checks)
		c.err.Aside("That is the model's reading of plan %s; /show prints the result itself.", run.ID)
	case reply.Ran:
		c.showRun(ctx, run)
	case errors.Is(err, planner.ErrInvalid):
		view.Diagnostics(c.err, c.flags().AddToHints(reply.Diagnostics))
		c.err.Line("The last draft is kept as plan %s; /edit opens it.", run.ID)
	case err == nil:
		c.out.Text("    ", reply.Plan)
		if reply.Revision != nil {
			view.Revision(c.out, reply.Revision)
		}
		return run, nil
	}
	return nil, err
}

// driveAndRevise drives a plan, and each revision that a rejection or a failure leads to.
func (c *terminalChat) driveAndRevise(ctx context.Context, run *runs.Run, inputs runs.Inputs) (err error) {
	_, noModel := c.app().Chat.ModelName()
	repairs := 0
	for run != nil && err == nil {
		reason := ""
		run, err = c.driveGated(ctx, run, inputs, &reason)
		if run == nil {
			return err
		}
		rejected, failed := run.Status == engine.Rejected && reason != "", run.Status == engine.Failed && repairs < maxRepairs
		if err != nil || noModel != nil || ctx.Err() != nil || !rejected && !failed {
			c.showRun(ctx, run)
			return err
		}
		if failed {
			repairs++
			view.Run(c.out, withoutNext(run))
			view.Paragraph(c.err, "That goes back to the model. Finished steps are kept, and writes are shown again first.")
		}
		reply, reviseErr := c.Revise(ctx, c.message(reason))
		run, err = c.present(ctx, reply, reviseErr)
		inputs = runs.Inputs{}
	}
	return err
}

// driveGated drives a plan as `nmcp run` does, and takes the reason of a rejection. The run is nil if it did not start.
func (c *terminalChat) driveGated(ctx context.Context, run *runs.Run, inputs runs.Inputs, reason *string) (*runs.Run, error) {
	if err := c.askInputs(ctx, run, &inputs); err != nil {
		return nil, err
	}
	id, err := c.app().Chat.Prepare(ctx, runs.Target{ID: run.ID, Inputs: inputs, Confirm: true})
	if err != nil {
		return nil, err
	}
	c.askReason = func(ctx context.Context) string {
		defer c.err.Converse()()
		*reason, _ = c.keyboard.ask(ctx, "What should change? Enter alone leaves it rejected:") // With no reason, it is still rejected.
		return *reason
	}
	defer func() { c.askReason = nil }()
	return c.driveAndAsk(ctx, id, false)
}

// askInputs asks for the inputs that have no default.
func (c *terminalChat) askInputs(ctx context.Context, run *runs.Run, inputs *runs.Inputs) error {
	if c.keyboard == nil || !inputs.Empty() {
		return nil
	}
	for _, input := range c.app().Plans.Needs(run) {
		field, _ := input.Schema.Document().(map[string]any)
		if input.Table {
			field = map[string]any{"type": "path of a CSV or XLSX file", "description": input.Description}
		}
		line, err := c.keyboard.ask(ctx, view.Field(input.Name, field))
		if errors.Is(err, io.EOF) || err == nil && line == "" {
			return invalid.Errorf("plan %s needs %s; /resume asks again", run.ID, input.Name)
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

func withoutNext(run *runs.Run) *runs.Run {
	shorter := *run
	shorter.Next = nil
	return &shorter
}

// showRun prints a run that has stopped. A preview that the person has just declined is not printed again.
func (c *terminalChat) showRun(ctx context.Context, run *runs.Run) {
	if c.keyboard != nil && (run.Status == engine.AwaitingApproval || run.Status == engine.Rejected) && len(run.Holding) == 0 {
		c.printStatus(run)
		return
	}
	view.Run(c.out, run)
	c.app().Records.NoteShown(ctx, run)
}

func (c *terminalChat) printStatus(run *runs.Run) {
	view.Status(c.out, withoutNext(run))
	if !run.Status.Final() {
		c.err.Aside("/resume goes on with it, /edit opens it and /cancel ends it; or say what to change.")
	}
}
