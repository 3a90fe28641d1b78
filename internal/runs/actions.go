package runs

import (
	"regexp"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/report"
	"nmcp/schemas"
)

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./-]+$`)

// ShellWord quotes text so that a shell passes it on as it is; ORDs are full of $ and |.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// ActionKind is something that a person can do to a run. It is the command's name.
type ActionKind string

// The kinds of action.
const (
	Answer   ActionKind = "answer"
	Settle   ActionKind = "settle"
	Approve  ActionKind = "approve"
	Reject   ActionKind = "reject"
	Confirm  ActionKind = "confirm"
	Start    ActionKind = "run"
	Resume   ActionKind = "resume"
	Cancel   ActionKind = "cancel"
	Rollback ActionKind = "rollback"
	Retest   ActionKind = "retest"
)

// Action is one thing that a person may do next. A terminal prints it as a command, and a page draws a button.
type Action struct {
	Kind ActionKind
	// Args follow the plan ID in the command.
	Args string
	// Later is set if it gets nowhere until an action before it has been taken.
	Later bool
}

// Actions lists what a person may do next: first what takes the run further, and then what else is open to them.
func (r *Run) Actions() []Action {
	actions := r.nextActions()
	if r.ID == "" {
		return actions
	}
	add := func(kind ActionKind, isOpen bool) {
		if isOpen && !slices.ContainsFunc(actions, func(a Action) bool { return a.Kind == kind }) {
			actions = append(actions, Action{Kind: kind})
		}
	}
	isSingle := r.State.Pinned.Fleet == nil
	isOpen := func(check engine.Check) bool { return report.Explain(check).Verdict.Open() }
	add(Reject, r.Status == engine.Running)
	add(Cancel, !r.Status.Final())
	add(Rollback, isSingle && r.Status != engine.Running && !r.rolledBack && engine.HasWriteStep(r.State))
	// A cancelled run has left something out, and a retest may have left an earlier issue open.
	mayBeOpen := r.Status == engine.Cancelled || r.State.Pinned.Retest != nil || slices.ContainsFunc(r.Checks, isOpen)
	add(Retest, r.Retestable() && mayBeOpen)
	return actions
}

// Retestable reports whether an item of the run can be tested again from here, whatever its result.
func (r *Run) Retestable() bool {
	pinned := r.State.Pinned
	return r.Status.Final() && pinned.Fleet == nil && pinned.Rollback == nil && r.LatestRetest() == nil
}

// Can reports whether an action of that kind can be taken now.
func (r *Run) Can(kind ActionKind) bool {
	return slices.ContainsFunc(r.Actions(), func(a Action) bool { return a.Kind == kind && !a.Later })
}

// nextActions lists what takes the run further, in the order to consider it.
func (r *Run) nextActions() (actions []Action) {
	if r.ID == "" || r.Status.Final() {
		return nil
	}
	add := func(kind ActionKind, args string) { actions = append(actions, Action{Kind: kind, Args: args}) }
	for _, question := range r.Questions {
		add(Answer, "VALUE"+stepFlag(question.Step, len(r.Questions)))
	}
	if r.Status == engine.Running {
		return actions
	}
	if r.awaitsConfirmation() {
		add(Confirm, "")
	}
	doubts := r.State.Unresolved()
	for _, intent := range doubts {
		add(Settle, "applied"+stepFlag(intent.Write.Step, len(doubts)))
		add(Settle, "not-applied"+stepFlag(intent.Write.Step, len(doubts)))
	}
	if r.Blocked() || r.Status == engine.Draft && r.Count(Waiting) > 0 {
		actions = append(actions, r.listActions()...)
	}
	switch {
	case r.Status == engine.Draft:
		add(Start, "")
	case r.State.Pinned.ReadOnly && len(r.Holding) == 0 && strings.Contains(r.Error, "--read-only"):
		// A run stays read-only, so its write would be denied again.
		add(Cancel, "")
	case r.Status == engine.Failed && len(r.Holding) == 0 && r.State.Pinned.Fleet == nil && strings.HasSuffix(r.Error, schemas.FinalRefusal):
		add(Cancel, "")
	default:
		mustAnswer := r.Status == engine.AwaitingAnswer && len(r.Questions) > 0 && r.Questions[0].Deadline.IsZero()
		actions = append(actions, Action{Kind: Resume, Later: r.Blocked() || mustAnswer})
	}
	if len(r.Holding) > 0 {
		add(Cancel, "")
		add(Settle, "released")
	}
	return actions
}

// listActions lists the decisions on the run's list of writes. Each names that list, so that it cannot apply to a later one.
func (r *Run) listActions() []Action {
	list := "--list " + r.List
	actions := []Action{{Kind: Approve, Args: list}}
	if r.nextHasStretch() {
		actions = slices.Insert(actions, 0, Action{Kind: Approve, Args: "--together " + list})
	}
	if r.Count(Waiting) > 1 {
		actions = append(actions, Action{Kind: Approve, Args: "--all " + list})
	}
	return append(actions, Action{Kind: Reject, Args: list})
}

// nextHasStretch reports whether approving only the next write would leave some of its stretch waiting.
func (r *Run) nextHasStretch() bool {
	if len(r.unapprovedByStretch()) == 0 {
		return false
	}
	// If nothing can be approved, both are empty.
	alone, _ := r.wouldGrant(engine.Choice{})
	together, _ := r.NextWrites()
	return len(together) > len(alone)
}

// stepFlag names a step, where there is more than one to choose from.
func stepFlag(step string, choices int) string {
	if choices == 1 {
		return ""
	}
	return " --step " + ShellWord(step)
}

func (r *Run) nextCommands() []string {
	commands := []string{}
	for _, action := range r.nextActions() {
		commands = append(commands, strings.TrimSpace(r.flags.command(string(action.Kind), false)+" "+r.ID+" "+action.Args))
	}
	return commands
}
