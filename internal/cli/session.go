package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/connect"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

// The exit codes.
const (
	exitFailed      = 1
	exitInvalid     = 2
	exitWaiting     = 3
	exitRejected    = 4
	exitBadVerdict  = 5
	exitStillHeld   = 6
	exitInterrupted = 130
)

var exitCodes = map[engine.Status]int{
	engine.Failed: exitFailed, engine.Cancelled: exitFailed, engine.Rejected: exitRejected,
	engine.AwaitingApproval: exitWaiting, engine.AwaitingAnswer: exitWaiting, engine.InDoubt: exitWaiting,
	engine.NeedsAttention: exitStillHeld, engine.Interrupted: exitInterrupted,
}

// exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// runExit is how a command that drove a run ends.
func runExit(run *runs.Run) exitCode {
	if run.Status == engine.Done && !run.Successful() {
		return exitBadVerdict
	}
	return exitCode(exitCodes[run.Status])
}

// session is one command's flags, streams and use cases.
type session struct {
	options       app.Options
	version       string
	json, verbose bool
	detach        bool
	output        *view.Output
	out, err      *view.Printer
	jobs          *jobControl
	// keyboard is nil unless someone is at a terminal.
	keyboard *keyboard
	opened   *app.App
	marked   atomic.Bool
	warned   sync.Map
	// shown is the run that the command has printed, which needs no second warning.
	shown string
	// holdsUnknown is why abandoned holds could not be looked for.
	holdsUnknown error
	// inChat is set while a chat runs its own plans and its slash commands.
	inChat bool
	// inDemo is set while the demo runs.
	inDemo bool
	// askReason is set in a chat, where a rejection's reason goes back to the model.
	askReason func(context.Context) string
}

func newSession(stdin, stdout, stderr *os.File) *session {
	output := view.NewOutput(stdout, stderr)
	s := &session{output: output, out: output.Out, err: output.Err, jobs: &jobControl{warn: output.Err.Warn}}
	if term.IsTerminal(int(stdin.Fd())) && term.IsTerminal(int(stderr.Fd())) {
		s.keyboard = newKeyboard(stdin, s.err)
	}
	return s
}

// app gives the use cases, with the global flags applied.
func (s *session) app() *app.App {
	if s.opened == nil {
		options := s.appOptions()
		options.Warn, options.Progress, options.Elicit = s.hints(s.err).Warn, s.serverProgress, s.elicit
		s.opened = app.New(options)
		s.opened.Records.Flags = s.flags()
		s.opened.Runs.How = "command"
	}
	return s.opened
}

func (s *session) flags() runs.Flags {
	return runs.Flags{ConfigFile: s.options.ConfigFile, EnvFile: s.options.EnvFile, Selection: s.options.Selection}
}

// hints is for nmcp's own words, and adds the global flags to each command that they suggest. Data must not go through it.
func (s *session) hints(p *view.Printer) *view.Printer { return p.Rewriting(s.flags().AddTo) }

// reporting shows a run's events, with the global flags in each command that their errors suggest.
func (s *session) reporting(progress *view.Progress) func(engine.Event) {
	flags := s.flags()
	return func(event engine.Event) {
		event.Reason = flags.AddTo(event.Reason)
		if event.End != nil && event.End.Error != "" {
			event.End = new(*event.End)
			event.End.Error = flags.AddTo(event.End.Error)
		}
		progress.Event(event)
	}
}

// appOptions is what the terminal and the workbench have in common.
func (s *session) appOptions() app.Options {
	options := s.options
	options.Version, options.Watch, options.KeepRunning = s.version, true, s.jobs.keepRunning
	if s.verbose {
		options.Verbose = s.err
	}
	return options
}

func (s *session) close() {
	if s.opened != nil {
		s.opened.Close()
		s.opened = nil
	}
}

// printNotice prints each warning once, since a command may come upon the same thing several times.
func (s *session) printNotice(n notice.Notice) {
	if !n.Warning {
		s.hints(s.err).Line("%s", n.Text)
	} else if _, isRepeat := s.warned.LoadOrStore(n.Text, true); !isRepeat {
		s.hints(s.err).Warn(n.Text)
	}
}

func (s *session) serverProgress(progress connect.Progress) {
	done := fmt.Sprint(progress.Done)
	if progress.Total > 0 {
		done += fmt.Sprint("/", progress.Total)
	}
	s.err.Line("  %s: %s %s", progress.Tool, done, progress.Message)
}

// people is where output for people goes.
func (s *session) people() *view.Printer {
	if s.json {
		return s.err
	}
	return s.out
}

// result prints a command's result, as JSON or for people.
func (s *session) result(object any, forPeople func(*view.Printer)) error {
	if s.json {
		return s.out.JSON(object)
	}
	forPeople(s.out)
	return nil
}

// markSimulated says, once, that what follows is not about real equipment.
func (s *session) markSimulated(simulated bool) {
	if simulated && s.marked.CompareAndSwap(false, true) {
		view.Simulated(s.err)
	}
}

// mark says, once, that a run is not on a live station.
func (s *session) mark(pinned *engine.Pinned) {
	s.markSimulated(pinned.Simulated)
	if pinned.Exports != nil && s.marked.CompareAndSwap(false, true) {
		view.Exports(s.err, pinned.Exports)
	}
}

// takeExportFlags lets --timezone and --decimal stand after a command that has a flag of the same name.
func (s *session) takeExportFlags(command *cli.Command) error {
	exports := &s.options.Exports
	switch {
	case exports.Path == "" && command.IsSet("trends"):
		return invalid.Errorf("--trends needs the path of a file or a folder")
	case exports.Path == "" && *exports != (engine.Exports{}):
		return invalid.Errorf("here --timezone, --date-order and --decimal say how to read trend exports, so they go with --trends")
	case exports.Path != "":
		exports.Timezone = cmp.Or(command.String("timezone"), exports.Timezone)
		exports.Decimal = cmp.Or(command.String("decimal"), exports.Decimal)
	}
	return nil
}

// warnAbandoned speaks up for every hold that nobody is looking after.
func (s *session) warnAbandoned(ctx context.Context) {
	abandoned, err := s.app().Records.Abandoned(context.WithoutCancel(ctx))
	s.holdsUnknown = err
	for _, run := range abandoned {
		if run.ID != s.shown {
			view.Abandoned(s.hints(s.err), run)
		}
	}
}

// handler is a command's work, given its arguments.
type handler func(ctx context.Context, s *session, command *cli.Command, args []string) error

// anyNumber is no limit on a command's arguments.
const anyNumber = -1

// action checks the number of arguments and warns of abandoned holds before it runs a command.
func (s *session) action(least, most int, work handler) cli.ActionFunc {
	checked := s.restoringAction(least, most, work)
	return func(ctx context.Context, command *cli.Command) error {
		if err := s.takeExportFlags(command); err != nil {
			return err
		}
		s.warnAbandoned(ctx)
		return checked(ctx, command)
	}
}

// restoringAction is action for a command that may restore, and so warns afterwards by itself.
func (s *session) restoringAction(least, most int, work handler) cli.ActionFunc {
	return func(ctx context.Context, command *cli.Command) error {
		args := command.Args().Slice()
		if len(args) < least || most != anyNumber && len(args) > most {
			name := strings.Replace(command.FullName(), "nmcp chat ", "/", 1)
			return invalid.Errorf("usage: %s; see `%s --help`", strings.TrimSpace(name+" "+command.ArgsUsage), name)
		}
		for i := range args {
			args[i] = strings.TrimPrefix(args[i], shield)
		}
		if err := s.takeExportFlags(command); err != nil {
			return err
		}
		s.markSimulated(s.options.Simulated)
		return work(ctx, s, command, args)
	}
}

// exit reports a command's error, and gives its exit code.
func (s *session) exit(ctx context.Context, err error) int {
	// A command that needs the database reports the same fault as its own.
	if s.holdsUnknown != nil && !errors.Is(err, s.holdsUnknown) {
		s.err.Warn("nmcp cannot tell whether anything is STILL HELD: " + s.holdsUnknown.Error())
	}
	if code, said := errors.AsType[exitCode](err); said || err == nil {
		return int(code)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	failure := struct {
		Error       string    `json:"error"`
		Diagnostics diag.List `json:"diagnostics,omitempty"`
	}{s.printError(err), s.diagnosticsOf(err)}
	if s.json {
		_ = s.out.JSON(failure) // There is nowhere left to report a failure to.
	}
	return errorCode(ctx, err)
}

func errorCode(ctx context.Context, err error) int {
	// The flag parser's errors have an exit code, but so do those of programs that nmcp has started.
	_, coded := errors.AsType[cli.ExitCoder](err)
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case invalid.Is(err) || coded && !exited:
		return exitInvalid
	}
	return exitFailed
}

func (s *session) diagnosticsOf(err error) diag.List {
	faults, _ := errors.AsType[diag.List](err)
	return s.flags().AddToHints(faults)
}

// printError prints an error, and returns it in one line.
func (s *session) printError(err error) string {
	faults := s.diagnosticsOf(err)
	if len(faults) == 0 {
		s.hints(s.err).Error(err)
		return s.flags().AddTo(err.Error())
	}
	view.Diagnostics(s.err, faults)
	if len(faults) == 1 {
		return faults[0].Headline()
	}
	return fmt.Sprintf("%s (and %d more)", faults[0].Headline(), len(faults)-1)
}

func (s *session) handleSignals(ctx context.Context) (context.Context, func()) {
	// A closed pipe would otherwise kill the process in the middle of a hold.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := s.interruptible(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	context.AfterFunc(ctx, s.output.Stop)
	return ctx, func() {
		s.output.Flush()
		stop()
	}
}

// interruptible turns the first signal into an interruption, which restores.
// It takes a third to give that up.
func (s *session) interruptible(ctx context.Context, kinds ...os.Signal) (context.Context, func()) {
	ctx, interrupt := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, kinds...)
	go func() {
		count := 0
		for received := range signals {
			count++
			switch count {
			case 1:
				interrupt(causeOf(received))
			case 2:
				s.err.Warn("nmcp is restoring what it holds; one more interrupt leaves that undone")
			default:
				os.Exit(exitInterrupted)
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		interrupt(nil)
	}
}

// causeOf tells a key that a person pressed from a shutdown, after which cron may go on with a run.
func causeOf(received os.Signal) error {
	if received == os.Interrupt || received == syscall.SIGQUIT {
		return engine.ErrPaused
	}
	return nil
}
