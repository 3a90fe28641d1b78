package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/building/site"
	"nmcp/internal/building/station"
	"nmcp/internal/invalid"
	"nmcp/internal/view"
)

func newSiteReviewCommand(s *session) *cli.Command {
	return &cli.Command{Name: "review", Usage: "answer the open questions, on a terminal or one to a line from a pipe", Action: s.action(0, 0, reviewSite)}
}

// reviewer is one `nmcp site review`.
type reviewer struct {
	*station.Review
	screen, hints *view.Printer
	keyboard      *keyboard
	isPiped       bool
	answers       int
	saidOffline   bool
}

func reviewSite(ctx context.Context, s *session, _ *cli.Command, _ []string) error {
	playbooks, err := s.runnablePlaybooks(ctx)
	if err != nil {
		return err
	}
	review, err := s.app().Sites.Review(ctx, s.options.Selection, playbooks)
	if err != nil {
		return err
	}
	r := &reviewer{Review: review, screen: s.err, hints: s.hints(s.err), keyboard: s.keyboard, isPiped: s.keyboard == nil}
	if r.isPiped {
		r.keyboard = newKeyboard(os.Stdin, s.err)
		// A file's last line may have no end.
		r.keyboard.reader.Reset(io.MultiReader(os.Stdin, strings.NewReader("\n")))
	}
	if err := r.askAll(ctx); err != nil {
		r.screen.Line("Saved %s to %s.", view.Count(r.answers, "answer"), review.Path)
		return err
	}
	report := review.Readiness()
	open := append([]site.Prompt{}, review.Prompts(report.Blocked)...)
	return s.result(map[string]any{"file": review.Path, "answers": r.answers, "open": open, "readiness": report}, func(p *view.Printer) {
		p.Line("\nSaved %s to %s, which has %s.\n", view.Count(r.answers, "answer"), review.Path, view.Count(len(open), "open question"))
		view.Readiness(s.hints(p), report)
	})
}

func (r *reviewer) askAll(ctx context.Context) error {
	for {
		open := r.Open()
		// Discovery is slow, so it waits for the last of several kinds in a row.
		if r.NeedsDiscovery() && (len(open) == 0 || open[0].About != "kind") {
			if err := r.discover(ctx); err != nil {
				return err
			}
			continue
		}
		if len(open) == 0 {
			return nil
		}
		view.SitePrompt(r.hints, open[0], len(open))
		err := r.ask(ctx, &open[0])
		// From a pipe, the lines after a wrong one would go to questions that they were not meant for.
		for invalid.Is(err) && !r.isPiped {
			r.screen.Error(err)
			err = r.ask(ctx, &open[0])
		}
		if errors.Is(err, io.EOF) {
			return r.discover(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// discover binds the roles of any equipment that has been given a kind.
func (r *reviewer) discover(ctx context.Context) error {
	if !r.NeedsDiscovery() {
		return nil
	}
	r.screen.Line("Discovering again, for the equipment that now has a kind.")
	reached, err := r.Discover(ctx)
	if err == nil && !reached {
		r.hints.Warn("the station is out of reach, so that equipment has no roles until you run `nmcp site discover`")
	}
	return err
}

// line reads an answer, and shows it if no terminal has.
func (r *reviewer) line(ctx context.Context) (string, error) {
	line, err := r.keyboard.ask(ctx, ">")
	if err == nil && r.isPiped {
		r.screen.Line("%s", line)
	}
	return line, err
}

// ask takes one answer. It gives io.EOF when the person has had enough.
func (r *reviewer) ask(ctx context.Context, prompt *site.Prompt) error {
	line, err := r.line(ctx)
	if err != nil {
		return err
	}
	switch strings.ToLower(line) {
	case "", "skip":
		r.Skip(*prompt)
		return nil
	case "each":
		r.Split(*prompt)
		return nil
	case "quit", "q":
		return io.EOF
	case "list":
		*prompt, err = r.WithFreePoints(ctx, *prompt)
		if err != nil {
			return err
		}
		view.SiteChoices(r.screen, *prompt)
		return r.ask(ctx, prompt)
	}
	return r.answer(ctx, *prompt, line)
}

// answer saves an answer, after asking for any detail that it needs.
func (r *reviewer) answer(ctx context.Context, prompt site.Prompt, line string) error {
	answer := site.Answer{Text: line}
	answered, err := r.Answer(ctx, prompt, answer)
	if r.OutOfReach != nil && !r.saidOffline {
		r.saidOffline = true
		r.hints.Warn("points cannot be checked against the station, so only discovery's own candidates can become writable: " + r.OutOfReach.Error())
	}
	if needed, isNeeded := errors.AsType[*site.DetailNeeded](err); isNeeded {
		r.screen.Line("%s", needed.Question)
		answer.Detail, err = r.line(ctx)
		if err != nil {
			return err
		}
		if answer.Detail == "" || strings.EqualFold(answer.Detail, "skip") {
			r.Skip(prompt)
			return nil
		}
		answered, err = r.Answer(ctx, prompt, answer)
	}
	if errors.Is(err, site.ErrDeclined) {
		r.Skip(prompt)
		return nil
	}
	if err != nil {
		return err
	}
	r.answers++
	view.SiteAnswered(r.hints, answered)
	return nil
}
