package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/internal/view"
)

// errLater is a person's choice to leave a run waiting.
var errLater = errors.New("decide later")

// errWentBack is a person's choice to correct an answer, after which the open questions are others.
var errWentBack = errors.New("went back")

// driver drives one run, and on a terminal asks whatever it halts for.
type driver struct {
	*session
	id       string
	progress *view.Progress
	// seen holds the writes that have been on screen, as they were then.
	seen map[string]bool

	// withdraw ends the prompts for questions that the run is staying for.
	withdraw map[*engine.Question]context.CancelFunc
	prompts  sync.WaitGroup
	// explainSkip says, once, what may be typed in place of an answer.
	explainSkip sync.Once
}

// drive takes a run as far as it can go, prints it and ends with its exit code.
func (s *session) drive(ctx context.Context, id string, yes bool) error {
	run, err := s.driveAndAsk(ctx, id, yes)
	return s.finish(ctx, run, err)
}

func (s *session) driveAndAsk(ctx context.Context, id string, yes bool) (*runs.Run, error) {
	c := &driver{session: s, id: id, progress: view.NewProgress(s.err, s.keyboard != nil), seen: map[string]bool{},
		withdraw: map[*engine.Question]context.CancelFunc{}}
	// The demo has shown its preview, and should fit two screens.
	c.progress.Brief, c.progress.Warned = s.inDemo, s.inDemo
	for {
		run, err := c.driveOnce(ctx, yes)
		if err != nil || s.keyboard == nil || ctx.Err() != nil {
			return run, err
		}
		switch run.Status {
		case engine.AwaitingApproval:
			run, err = c.approve(ctx, run)
		case engine.AwaitingAnswer:
			err = c.answerAll(ctx, run.Questions)
			if errors.Is(err, errWentBack) {
				continue
			}
		default:
			return run, nil
		}
		if errors.Is(err, errLater) || errors.Is(err, io.EOF) {
			return run, nil
		}
		if err != nil || run.Status == engine.Rejected {
			return run, err
		}
	}
}

func (c *driver) driveOnce(ctx context.Context, yes bool) (*runs.Run, error) {
	asking, stopAsking := context.WithCancel(ctx)
	defer c.prompts.Wait()
	defer stopAsking()
	defer c.progress.Stop()
	options := backend.DriveOptions{
		Yes:          yes,
		ConfirmModel: c.inChat,
		Detach:       c.detach,
		Attended:     c.keyboard != nil,
		OnBegin:      c.begin,
		OnEvent:      c.reporting(c.progress),
		OnMember:     c.printMember,
		OnQuestions:  func(open []*engine.Question) { c.syncPrompts(asking, open) },
	}
	return c.app().Runs.Drive(ctx, c.id, options)
}

func (s *session) printMember(member backend.Member) { view.Member(s.err, member) }

// begin names the run before it does anything, so that it can be found after a crash.
func (c *driver) begin(state *engine.State) {
	c.mark(state.Pinned)
	if state.Status == engine.Draft {
		c.err.Line("Running plan %s (%s)", state.ID, state.Pinned.Name)
	}
	c.progress.Begin(state)
}

// syncPrompts prompts for each open question, and withdraws the prompts of those that have closed.
func (c *driver) syncPrompts(ctx context.Context, open []*engine.Question) {
	for question, withdraw := range c.withdraw {
		if !slices.Contains(open, question) {
			withdraw()
			delete(c.withdraw, question)
		}
	}
	for _, question := range open {
		if c.withdraw[question] != nil {
			continue
		}
		asking, withdraw := context.WithCancel(ctx)
		c.withdraw[question] = withdraw
		if c.keyboard == nil {
			view.Question(c.hints(c.err), question)
			c.hints(c.err).Line("  nmcp answer %s VALUE --step %s", c.id, runs.ShellWord(question.Step))
			continue
		}
		// However the prompt ends, the question stays open until its deadline.
		c.prompts.Go(func() { _ = c.answer(asking, question) })
	}
}

func (c *driver) answerAll(ctx context.Context, questions []*engine.Question) error {
	for _, question := range questions {
		if err := c.answer(ctx, question); err != nil {
			return err
		}
	}
	return nil
}

func (c *driver) answer(ctx context.Context, question *engine.Question) error {
	return c.keyboard.converse(ctx, func() error {
		if question.Optional {
			c.explainSkip.Do(func() {
				c.err.Line("Answer %s to pass over a reading, or %s to correct the last one.", engine.SkipWord, runs.BackWord)
			})
		}
		view.Question(c.hints(c.err), question)
		for {
			line, err := c.keyboard.ask(ctx, ">")
			if err != nil {
				return err
			}
			err = c.submit(ctx, question, line)
			if err == nil || errors.Is(err, errWentBack) {
				return err
			}
			c.hints(c.err).Error(err)
			if !invalid.Is(err) {
				return err
			}
			if open, err := c.app().Runs.Answerable(ctx, c.id, question.Step); !open {
				return err
			}
		}
	})
}

// submit records an answer, or takes the last one back.
func (c *driver) submit(ctx context.Context, question *engine.Question, line string) error {
	if !runs.MeansBack(line, []*engine.Question{question}) {
		_, err := c.app().Runs.Via("prompt").Answer(ctx, c.id, question.Step, line)
		return err
	}
	run, err := c.app().Records.Show(ctx, c.id)
	if err != nil {
		return err
	}
	_, err = c.correct(ctx, run)
	return cmp.Or(err, errWentBack)
}

// correct takes back a run's last answer, and says which that was.
func (s *session) correct(ctx context.Context, run *runs.Run) (*runs.Run, error) {
	last := run.Correctable()
	corrected, err := s.app().Runs.Correct(ctx, run.ID, "")
	if err == nil && last != nil {
		s.people().Line("Took back the answer %s to: %s", last.Answer, last.Text)
	}
	return corrected, err
}

// approve shows what waits, and records what the person says of it.
func (c *driver) approve(ctx context.Context, run *runs.Run) (*runs.Run, error) {
	next, err := run.NextWrites()
	if err != nil {
		return run, errLater
	}
	if c.askReason != nil {
		// A yes that was typed while the model wrote was not meant for this.
		c.keyboard.discardTyped()
	}
	c.show(run, next)
	c.app().Records.NoteShown(ctx, run)
	waiting := run.Count(runs.Waiting)
	prompt := view.Format("Approve? [y]es, [n]o, [q]uit and decide later:")
	if waiting > len(next) {
		prompt = view.Format("Approve? [y]es to the next %s, [a]ll %d, [n]o, [q]uit and decide later:", view.Count(len(next), "write"), waiting)
	}
	for {
		line, err := c.keyboard.ask(ctx, prompt)
		if err != nil {
			return run, err
		}
		switch word := strings.ToLower(line); word {
		case "y", "yes", "a", "all":
			choice := engine.Choice{All: word[0] == 'a', Stretch: true, Shown: run.List}
			_, _, err := c.app().Runs.Approve(ctx, c.id, "prompt", choice)
			if invalid.Is(err) {
				// Someone has decided elsewhere meanwhile.
				c.hints(c.err).Error(err)
				return c.app().Records.Show(ctx, c.id)
			}
			return run, err
		case "n", "no":
			reason := ""
			if c.askReason != nil {
				reason = c.askReason(ctx)
			}
			return c.app().Runs.Via("prompt").RejectList(ctx, c.id, run.List, reason)
		case "e", "exact":
			view.Calls(c.err, run.Writes)
		case "q", "quit":
			return run, errLater
		default:
			c.err.Line("Nothing is approved yet. To change the plan, type n first.")
		}
	}
}

// show prints the whole preview if any of it is new, and what a yes would approve.
func (c *driver) show(run *runs.Run, next []runs.Write) {
	fresh := false
	for _, write := range run.Pending {
		key := value.Digest(write)
		fresh = fresh || !c.seen[key]
		c.seen[key] = true
	}
	c.err.Line("")
	if !fresh {
		view.Writes(c.err, next)
		return
	}
	view.Preview(c.err, run)
	view.Notes(c.err, run.OtherWarnings())
	c.progress.Warned = c.progress.Warned || slices.ContainsFunc(run.Writes, func(w runs.Write) bool { return w.Temporary })
	if len(next) < len(run.Writes) {
		c.err.Line("Next: %s, starting with %s", view.Count(len(next), "write"), next[0].Detail.Sentence())
	}
	if runs.AnyInWords(run.Writes) {
		c.err.Line("Type e to see the exact calls.")
	}
}

// finish prints a run that was driven, with any error that stopped it, and ends with its exit code.
func (s *session) finish(ctx context.Context, run *runs.Run, err error) error {
	if run == nil {
		return err
	}
	code := runExit(run)
	// These come last, so that the run's own passes do not hide them.
	defer func() {
		for _, warning := range run.RetestWarnings() {
			s.hints(s.err).Line("%s", warning)
		}
	}()
	if err != nil && ctx.Err() == nil {
		run.Error = s.printError(err)
		run.Refused(err)
	}
	if err != nil && run.Status != engine.NeedsAttention {
		code = exitCode(errorCode(ctx, err))
	}
	s.shown = run.ID
	if s.json || err == nil {
		s.app().Records.NoteShown(ctx, run)
	}
	if s.json {
		view.Holding(s.err, run)
		view.Status(s.err, run)
		return errors.Join(s.out.JSON(struct {
			*runs.Run
			Diagnostics diag.List `json:"diagnostics,omitempty"`
		}{run, s.diagnosticsOf(err)}), code)
	}
	if err != nil {
		// The error has been printed, and the run is as it was.
		view.Holding(s.err, run)
		if run.Can(runs.Confirm) {
			view.Next(s.err, run)
		}
		return code
	}
	view.Run(s.out, run)
	return code
}
