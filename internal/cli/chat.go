package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/chat"
	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/view"
	"nmcp/planner"
)

func newChatCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "chat", Usage: "talk to a model that plans; reads run at once, and writes wait for your approval",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "continue", Aliases: []string{"c"}, Usage: "go on with the last conversation"},
			&cli.Int64Flag{Name: "conversation", Usage: "go on with conversation `NUMBER`", HideDefault: true},
			&cli.BoolFlag{Name: "list", Usage: "list the stored conversations"},
			&cli.StringFlag{Name: "search", Usage: "list the conversations that have those `WORDS`"},
			&cli.Int64Flag{Name: "delete", Usage: "delete conversation `NUMBER`; its runs stay", HideDefault: true},
		},
		Action: s.action(0, 0, runChat),
	}
}

// terminalChat is a conversation at a terminal, or with the lines of standard input.
type terminalChat struct {
	*session
	*chat.Conversation
	words *view.Words
	// modelName is set if /model has chosen another.
	modelName string
	history   []string
	// piped reads the requests if there is no terminal.
	piped *keyboard
}

func runChat(ctx context.Context, s *session, command *cli.Command, _ []string) error {
	s.inChat = true
	switch {
	case command.IsSet("delete"):
		return deleteConversation(s, command.Int64("delete"))
	case command.Bool("list") || command.IsSet("search"):
		return listConversations(s, command.String("search"))
	case s.json:
		return invalid.Errorf("a chat is for people; `nmcp plan --json` is for programs")
	}
	stored, err := s.app().Chat.Conversations("")
	if err != nil {
		return err
	}
	id := command.Int64("conversation")
	for _, one := range stored {
		if id == 0 && command.Bool("continue") && (one.Simulated || !s.options.Simulated) {
			id = one.ID
		}
		if one.ID == id {
			s.adoptSelection(one.Simulated, "")
		}
	}
	const remembered = 500
	c := &terminalChat{session: s, words: &view.Words{Printer: s.out}, piped: newKeyboard(os.Stdin, view.NewPrinter(io.Discard))}
	c.piped.reader.Reset(io.MultiReader(os.Stdin, strings.NewReader("\n")))
	c.history, err = s.app().Chat.Typed(remembered)
	if err == nil {
		err = c.open(id)
	}
	if err != nil {
		return err
	}
	c.greet(ctx)
	defer c.sayGoodbye(ctx)
	return c.converse(ctx)
}

func listConversations(s *session, words string) error {
	found, err := s.app().Chat.Conversations(words)
	if err != nil {
		return err
	}
	return s.result(map[string]any{"conversations": found}, func(p *view.Printer) {
		if len(found) == 0 && words != "" {
			p.Line("No conversation has those words.")
			return
		}
		view.Conversations(s.hints(p), found)
	})
}

func deleteConversation(s *session, id int64) error {
	deleted, err := s.app().Chat.Delete(id)
	if err != nil {
		return err
	}
	return s.result(deleted, func(p *view.Printer) {
		p.Line("Deleted conversation %d, which began %q. Its runs stay.", deleted.ID, deleted.Title)
	})
}

func (c *terminalChat) open(id int64) error {
	conversation, err := c.app().Chat.Converse(id)
	if err != nil {
		return err
	}
	c.Conversation = conversation
	if c.modelName != "" {
		c.Model, err = c.app().Chat.NamedModel(c.modelName)
	}
	return err
}

func (c *terminalChat) greet(ctx context.Context) {
	servers, noServers := c.app().Tools.ServerNames(ctx)
	model, noModel := c.app().Chat.ModelName()
	switch {
	case noServers != nil:
		c.printError(noServers)
		c.err.Line("Type /init to set up a server and a model.")
		c.hints(c.err).Line("To look around first, leave and run `nmcp demo` or `nmcp --sim`.")
	case errors.Is(noModel, planner.ErrNoModel):
		c.err.Line("No model is configured, so requests in words will not work yet.")
		c.err.Line("Type /init to choose one, or start again with a key such as OPENAI_API_KEY set.")
		c.err.Line("Playbooks need no model: /playbooks lists them, and /run NAME runs one.")
	case noModel != nil:
		c.printError(noModel)
	default:
		c.err.Line("Ask %s about %s. Reads run at once; writes are shown first.", model, view.Some(servers))
	}
	c.err.Aside("/help lists the commands. Ctrl-C stops what is under way, and Ctrl-D leaves.")
	const recalled = 6
	entries, err := c.Entries(ctx)
	if err != nil {
		c.printError(err)
	}
	for _, entry := range entries[max(len(entries)-recalled, 0):] {
		switch entry.Role {
		case memory.Said:
			view.Said(c.err, chatPrompt, entry.Text)
		case memory.Replied:
			c.words.Add(entry.Text)
			c.words.End()
		case memory.Rejected:
			c.err.Aside("Plan %s was rejected: %s", entry.Run, cmp.Or(entry.Reason(), "no reason was given"))
		case memory.Noted:
			c.err.Aside("%s", entry.Text)
		}
	}
	if run, _ := c.Last(ctx); run != nil {
		c.printStatus(run)
	}
}

func (c *terminalChat) sayGoodbye(ctx context.Context) {
	c.shown = ""
	c.warnAbandoned(ctx)
	if c.ID != 0 {
		c.hints(c.err).Aside("`nmcp chat --conversation %d` goes on from here.", c.ID)
	}
}

func (c *terminalChat) converse(ctx context.Context) error {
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
func (c *terminalChat) takeTurn(whole context.Context) bool {
	c.warned.Clear()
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
		c.printError(err)
		return false
	case err != nil || slices.Contains([]string{"/quit", "/exit", "quit", "exit"}, line):
		return false
	case line == "":
		return true
	}
	c.history = slices.Compact(append(c.history, line))
	if chat.IsCommand(line) {
		err = c.slash(ctx, line)
	} else {
		err = c.request(ctx, line)
	}
	if _, said := errors.AsType[exitCode](err); ctx.Err() != nil {
		c.err.Aside("Stopped.")
	} else if err != nil && !said {
		c.printError(err)
	}
	return true
}

func (c *terminalChat) read(ctx context.Context) (line string, err error) {
	c.err.Line("")
	switch {
	case c.keyboard == nil:
		line, err = c.piped.ask(ctx, "")
	case c.keyboard.typing != nil || os.Getenv("TERM") == "dumb":
		// A prompt that was given up is still reading, and has to be the one that gets the line.
		return c.keyboard.ask(ctx, view.Format("%s", strings.TrimSpace(chatPrompt)))
	default:
		line, err = editLine(ctx, c.keyboard.file, os.Stderr, c.history, chat.CommandNames())
	}
	if line != "" {
		view.Said(c.err, chatPrompt, line)
	}
	return line, err
}
