package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/chat"
	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

// slashHandlers carries out each of chat.Commands, given the rest of its line.
func (c *terminalChat) slashHandlers() map[string]func(ctx context.Context, rest string) error {
	return map[string]func(context.Context, string) error{
		"/help":      c.help,
		"/tools":     c.as(newToolsCommand),
		"/playbooks": c.as(newPlaybooksCommand),
		"/run":       c.runNamed,
		"/runs":      c.as(newRunsCommand),
		"/show":      c.onLast(newShowCommand),
		"/report":    c.onLast(newReportCommand),
		"/resume":    c.resumeRun,
		"/edit":      c.onLast(newEditCommand),
		"/cancel":    c.onLast(newCancelCommand),
		"/save":      c.save,
		"/remember":  func(ctx context.Context, text string) error { return remember(ctx, c.session, text, nil) },
		"/memory":    func(_ context.Context, words string) error { return recall(c.session, memory.Query{Words: words}) },
		"/forget":    func(_ context.Context, number string) error { return forget(c.session, number) },
		"/model":     c.model,
		"/init":      c.setUp,
		"/new":       c.newConversation,
		"/chats":     func(_ context.Context, words string) error { return listConversations(c.session, words) },
		"/delete":    c.delete,
		"/quit":      func(context.Context, string) error { return invalid.Errorf("/quit takes nothing after it") },
	}
}

func (c *terminalChat) slash(ctx context.Context, line string) error {
	name, rest, err := chat.ParseCommand(line)
	if err != nil {
		return err
	}
	return c.slashHandlers()[name](ctx, rest)
}

func (c *terminalChat) help(context.Context, string) error {
	var rows [][]string
	for _, command := range chat.Commands {
		rows = append(rows, []string{strings.TrimSpace(command.Name + " " + command.Args), command.Usage})
	}
	c.out.Table([]string{"", ""}, rows)
	c.out.Line("Anything else is a request. With no ID, a command means the last plan.")
	c.out.Line("Up and Down recall lines, Tab completes a command, and Alt-Enter adds a line.")
	return nil
}

// as runs one of nmcp's own commands.
func (c *terminalChat) as(build func(*session) *cli.Command) func(context.Context, string) error {
	return func(ctx context.Context, rest string) error {
		command := build(c.session)
		configure(command)
		command.Writer, command.ErrWriter = c.out, c.err
		command.ExitErrHandler = func(context.Context, *cli.Command, error) {}
		return command.Run(ctx, append([]string{command.Name}, chat.SplitWords(rest)...))
	}
}

// onLast is as for a command that takes a plan ID.
func (c *terminalChat) onLast(build func(*session) *cli.Command) func(context.Context, string) error {
	return func(ctx context.Context, rest string) error {
		if rest == "" || strings.HasPrefix(rest, "-") {
			run, err := c.Named(ctx, "")
			if err != nil {
				return err
			}
			rest = run.ID + " " + rest
		}
		return c.as(build)(ctx, rest)
	}
}

func (c *terminalChat) resumeRun(ctx context.Context, id string) (err error) {
	var run *runs.Run
	if id == "" {
		run, err = c.Named(ctx, "")
	} else {
		run, err = c.TakeUp(ctx, id)
	}
	if err != nil {
		return err
	}
	if run.Status == engine.Draft {
		c.out.Text("    ", run.Plan)
	}
	return c.driveAndRevise(ctx, run, runs.Inputs{})
}

func (c *terminalChat) runNamed(ctx context.Context, rest string) error {
	target, err := chat.RunTarget(rest)
	if err != nil {
		return err
	}
	target.Inputs.AtFiles = true
	id, err := c.app().Plans.Prepare(ctx, target)
	if err != nil {
		return err
	}
	run, err := c.TakeUp(ctx, id)
	if err != nil {
		return err
	}
	return c.driveAndRevise(ctx, run, runs.Inputs{})
}

// save shows how the model's playbook differs from the plan and, on a terminal, asks before it stores it.
func (c *terminalChat) save(ctx context.Context, name string) error {
	playbook, reply, err := c.DraftPlaybook(ctx, name, c.message(""))
	c.stopSpinner()
	view.Diagnostics(c.err, c.flags().AddToHints(reply.Diagnostics))
	view.Cost(c.err, reply.Cost)
	if playbook == nil {
		return err
	}
	c.out.Line("The model has rewritten plan %s as a playbook, which has not been run. It differs so:", playbook.From)
	view.Difference(c.out, playbook.Difference())
	if c.keyboard != nil {
		// A yes that was typed while the model wrote was not meant for this.
		c.keyboard.discardTyped()
		line, _ := c.keyboard.ask(ctx, view.Format("Save it as %s? [y]es or [n]o:", name)) // No answer is a no.
		if !strings.EqualFold(line, "y") && !strings.EqualFold(line, "yes") {
			c.out.Line("Nothing was saved.")
			return nil
		}
	}
	file, err := c.app().Chat.SavePlaybook(playbook)
	if err != nil {
		return err
	}
	c.hints(c.out).Line("Saved as %s. /run %s or `nmcp run %[2]s` runs it.", file, name)
	return nil
}

func (c *terminalChat) delete(ctx context.Context, number string) error {
	id, err := chat.ConversationNumber(number, c.ID)
	if err != nil {
		return err
	}
	if err := deleteConversation(c.session, id); err != nil || id != c.ID {
		return err
	}
	return c.newConversation(ctx, "")
}

func (c *terminalChat) model(_ context.Context, name string) error {
	configured, err := c.app().Chat.ModelName()
	if err == nil && name != "" {
		c.modelName = name
		c.Model, err = c.app().Chat.NamedModel(name)
	}
	if err != nil {
		return err
	}
	c.out.Line("The model is %s. /model NAME changes it for this chat, and /init for good.", cmp.Or(c.modelName, configured))
	view.Cost(c.out, c.Cost)
	return nil
}

// setUp goes on with the config as init leaves it.
func (c *terminalChat) setUp(ctx context.Context, rest string) error {
	err := c.as(newInitCommand)(ctx, rest)
	c.close()
	c.modelName = ""
	return cmp.Or(c.open(c.ID), err)
}

func (c *terminalChat) newConversation(context.Context, string) error {
	c.out.Line("This is a new conversation.")
	return c.open(0)
}
