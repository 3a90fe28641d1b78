package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/app"
	"nmcp/internal/memory"
	"nmcp/internal/view"
	"nmcp/planner"
)

func (s *session) chatCommand() *cli.Command {
	return &cli.Command{
		Name: "chat", Usage: "talk to a model that plans; reads run at once, and writes wait for your approval",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "continue", Aliases: []string{"c"}, Usage: "go on with the last conversation"},
			&cli.Int64Flag{Name: "conversation", Usage: "go on with conversation `NUMBER`", HideDefault: true},
			&cli.BoolFlag{Name: "list", Usage: "list the stored conversations"},
		},
		Action: s.action(0, 0, s.chat),
	}
}

// chat is a conversation at a terminal, or with the lines of standard input.
type chat struct {
	*session
	*app.Conversation
	words *view.Words
	// modelName is set if /model has chosen another.
	modelName string
	history   []string
	// piped reads the requests if there is no terminal.
	piped *keyboard
}

func (s *session) chat(ctx context.Context, command *cli.Command, _ []string) error {
	stored, err := s.app().Conversations()
	switch {
	case err != nil:
		return err
	case command.Bool("list"):
		return s.result(map[string]any{"conversations": stored}, func(p *view.Printer) { p.Conversations(stored) })
	case s.json:
		return usagef("a chat is for people; `nmcp plan --json` is for programs")
	}
	id := command.Int64("conversation")
	for _, one := range stored {
		if id == 0 && command.Bool("continue") && (one.Simulated || !s.options.Simulated) {
			id = one.ID
		}
		if one.ID == id {
			s.enterWorld(one.Simulated, "")
		}
	}
	const remembered = 500
	c := &chat{session: s, words: &view.Words{Printer: s.out}, piped: newKeyboard(os.Stdin, view.NewPrinter(io.Discard))}
	c.piped.reader.Reset(io.MultiReader(os.Stdin, strings.NewReader("\n")))
	if c.history, err = s.app().Typed(remembered); err == nil {
		err = c.open(id)
	}
	if err != nil {
		return err
	}
	c.greet()
	defer c.farewell()
	return c.converse(ctx)
}

func (c *chat) open(id int64) error {
	conversation, err := c.app().Converse(id)
	if err != nil {
		return err
	}
	if c.Conversation = conversation; c.modelName != "" {
		c.Model, err = c.app().NamedModel(c.modelName)
	}
	return err
}

func (c *chat) greet() {
	servers, noServers := c.app().ServerNames()
	model, noModel := c.app().ModelName()
	switch {
	case noServers != nil:
		c.complain(noServers)
		c.err.Line("Type /init to set up a server and a model.")
		c.err.Line("To look around first, leave and run `nmcp demo` or `nmcp --sim`.")
	case errors.Is(noModel, planner.ErrNoModel):
		c.err.Line("No model is configured, so requests in words will not work yet.")
		c.err.Line("Type /init to choose one, or start again with a key such as OPENAI_API_KEY set.")
		c.err.Line("Playbooks need no model: /playbooks lists them, and /run NAME runs one.")
	case noModel != nil:
		c.complain(noModel)
	default:
		c.err.Line("Ask %s about %s. Reads run at once; writes are shown first.", model, view.Some(servers))
	}
	c.err.Aside("/help lists the commands. Ctrl-C stops what is under way, and Ctrl-D leaves.")
	const recalled = 6
	entries := c.Entries()
	for _, entry := range entries[max(len(entries)-recalled, 0):] {
		switch entry.Role {
		case memory.Said:
			c.err.Said(chatPrompt, entry.Text)
		case memory.Replied:
			c.words.Add(entry.Text)
			c.words.End()
		}
	}
	if run, _ := c.Last(); run != nil {
		c.standing(run)
	}
}

func (c *chat) farewell() {
	c.shown = ""
	c.warnAbandoned()
	if c.ID != 0 {
		c.err.Aside("`nmcp chat --conversation %d` goes on from here.", c.ID)
	}
}

func (c *chat) converse(ctx context.Context) error {
	if c.keyboard != nil {
		// From here on, Ctrl-C ends one turn and not the chat.
		signal.Reset(os.Interrupt)
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	for going := true; going && ctx.Err() == nil; {
		going = c.takeTurn(ctx)
	}
	return ctx.Err()
}

// takeTurn reads one line and acts on it, and reports whether the chat goes on.
func (c *chat) takeTurn(whole context.Context) bool {
	ctx, end := c.interruptible(whole, os.Interrupt)
	defer end()
	line, err := c.read(ctx)
	switch {
	case whole.Err() != nil:
		return false
	case errors.Is(err, context.Canceled) || ctx.Err() != nil:
		c.err.Aside("Ctrl-D leaves.")
		return true
	case err != nil && !errors.Is(err, io.EOF):
		c.complain(err)
		return false
	case err != nil || slices.Contains([]string{"/quit", "/exit", "quit", "exit"}, line):
		return false
	case line == "":
		return true
	}
	c.history = slices.Compact(append(c.history, line))
	if slashed.MatchString(line) {
		err = c.slash(ctx, line)
	} else {
		err = c.request(ctx, line)
	}
	if _, said := errors.AsType[exitCode](err); ctx.Err() != nil {
		c.err.Aside("Stopped.")
	} else if err != nil && !said {
		c.complain(err)
	}
	return true
}

func (c *chat) read(ctx context.Context) (line string, err error) {
	c.err.Line("")
	switch {
	case c.keyboard == nil:
		line, err = c.piped.ask(ctx, "")
	case c.keyboard.typing != nil || os.Getenv("TERM") == "dumb":
		// A prompt that was given up is still reading, and has to be the one that gets the line.
		return c.keyboard.ask(ctx, view.Format("%s", strings.TrimSpace(chatPrompt)))
	default:
		line, err = editLine(ctx, c.keyboard.file, os.Stderr, c.history, c.slashNames())
	}
	if line != "" {
		c.err.Said(chatPrompt, line)
	}
	return line, err
}
