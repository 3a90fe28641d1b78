package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/view"
)

func newMemoryCommand(s *session) *cli.Command {
	tags := func(usage string) cli.Flag {
		return &cli.StringSliceFlag{Name: "tag", Aliases: []string{"t", "tags"}, Usage: usage}
	}
	return &cli.Command{
		Name: "memory", Usage: "add, search and forget the notes that the planner recalls",
		Description: "A note holds everywhere, or with --server or --sim for that station alone. Put -- before text that starts with a hyphen.",
		Action:      s.showHelp,
		Commands: []*cli.Command{
			{Name: "add", Usage: "store a note", ArgsUsage: "TEXT", Flags: []cli.Flag{tags("give it a `TAG`")},
				Action: s.action(1, anyNumber, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
					return remember(ctx, s, strings.Join(args, " "), command.StringSlice("tag"))
				})},
			{Name: "search", Aliases: []string{"list"}, Usage: "list the notes with those words, or all", ArgsUsage: "[WORDS]",
				Flags: []cli.Flag{tags("list only notes with the `TAG`"), &cli.UintFlag{Name: "limit", Usage: "list at most `N`", DefaultText: "all"}},
				Action: s.action(0, anyNumber, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
					return recall(s, memory.Query{Words: strings.Join(args, " "), Tags: command.StringSlice("tag"), Limit: int(command.Uint("limit"))})
				})},
			{Name: "forget", Usage: "delete a note", ArgsUsage: "NUMBER",
				Action: s.action(1, 1, func(ctx context.Context, s *session, _ *cli.Command, args []string) error { return forget(s, args[0]) })},
		},
	}
}

func remember(ctx context.Context, s *session, text string, tags []string) error {
	note, err := s.app().Notes.Remember(ctx, memory.Note{Text: text, Tags: tags, By: memory.Person})
	if err != nil {
		return err
	}
	return s.result(note, func(p *view.Printer) { p.Line("Stored note %d, for %s.", note.ID, view.Reach(note)) })
}

func recall(s *session, query memory.Query) error {
	notes, err := s.app().Notes.Recall(query)
	if err != nil {
		return err
	}
	return s.result(map[string]any{"notes": notes}, func(p *view.Printer) { view.Memories(s.hints(p), notes) })
}

func forget(s *session, number string) error {
	id, err := strconv.ParseInt(strings.TrimPrefix(number, "#"), 10, 64)
	if err != nil {
		return invalid.Errorf("%q is not a note's number; `nmcp memory search WORDS` shows them", number)
	}
	note, err := s.app().Notes.Forget(id, memory.Person)
	if err != nil {
		return err
	}
	return s.result(note, func(p *view.Printer) {
		p.Line("Forgot note %d:", note.ID)
		p.Text("  ", note.Text)
	})
}
