package planner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"nmcp/internal/diag"
	"nmcp/schemas"
	"nmcp/steps"
)

const (
	maxRepairs     = 3
	maxLooks       = 3
	longestRequest = 64 << 10
)

// ErrInvalid means that the plan still had errors after the last repair.
var ErrInvalid = fmt.Errorf("the model's plan is still invalid after %d repairs", maxRepairs)

// lookMark marks a look: a read-only plan that runs at once, so that the model can
// find a fact. The mark is a comment, so that a look is still a plan in a yaml block.
var lookMark = regexp.MustCompile(`(?i)\A\s*(?:---\s*)?# *look *(?:\n|:)`)

var onlyComments = regexp.MustCompile(`\A(?:\s*#.*\n)*\s*\z`)

// Request is what a person asked for, and what a plan may use.
type Request struct {
	Text      string
	Catalog   *schemas.Catalog
	Playbooks []*steps.Plan
	// Site is nil if there is none.
	Site *Site
	// Now is the time, in the site's zone.
	Now time.Time
	// Notes are what has been remembered, the most relevant first.
	Notes []Note
	// History is the conversation so far, and Last the plan that it is about.
	History []Turn
	Last    *Last
	// Validate returns the faults of a draft, or why it could not be checked. It is required.
	Validate func(yaml string) (diag.List, error)
	// Look runs a plan that may only read, and returns data or a diag.List. It is required.
	Look func(yaml string) (any, error)
	// Progress is optional.
	Progress func(Progress)
}

// Note is something remembered, of one station or of all.
type Note struct {
	Text, Station string
	// Person is set if a person stored it, and not an assistant.
	Person bool
}

// TurnKind says whose words a turn holds.
type TurnKind int

// The kinds of turn.
const (
	FromModel TurnKind = iota
	FromPerson
	// Rejection has the reason that the person gave for rejecting a plan, which may be empty.
	Rejection
	// Notice is nmcp's own word on what became of a plan.
	Notice
)

// Turn is something that was said earlier.
type Turn struct {
	Kind TurnKind
	Text string
	// Write is the write that waited, in a Rejection.
	Write string
}

// Last is a plan that has been written already.
type Last struct {
	Plan string
	// Result is data on what came of it.
	Result any
	// Revising is set if the request is to change it. Open is set if it has
	// started and can go on, so that its finished steps are kept.
	Revising, Open bool
	// Waiting is set if it has yet to be approved, and a new plan that writes would withdraw it.
	Waiting bool
}

// Progress has one of its fields set.
type Progress struct {
	// Call is the start of a call to the model, counted from 1.
	Call int
	// Text is a piece of the model's words, without its plan. Escape it before it is shown.
	Text string
	// Writing is set once the model has gone from words to a plan.
	Writing bool
	// Look is a plan that is about to be run for the model.
	Look string
	// Faults are about to go back for a repair.
	Faults diag.List
}

// Cost is what the model was used for.
type Cost struct {
	Calls   int   `json:"calls"`
	Looks   int   `json:"looks"`
	Repairs int   `json:"repairs"`
	Usage   Usage `json:"tokens"`
}

// Add adds another cost to c.
func (c *Cost) Add(other Cost) {
	c.Calls += other.Calls
	c.Looks += other.Looks
	c.Repairs += other.Repairs
	c.Usage.Input += other.Usage.Input
	c.Usage.Output += other.Usage.Output
}

// Result has a Plan or Prose, never both.
type Result struct {
	// Plan is valid if Draft gave no error. Beside an error it is the last draft, if any.
	Plan string
	// Remarks are the words that came with the plan.
	Remarks string
	// Prose is a question, an answer or a refusal.
	Prose string
	// Diagnostics are the plan's.
	Diagnostics diag.List
	Cost
}

// CheckRequest says why text cannot be a request.
func CheckRequest(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("the request is empty; say what the plan should do")
	case len(text) > longestRequest:
		return fmt.Errorf("the request is over the limit of %d KiB; pass data to the plan as an input", longestRequest>>10)
	}
	return nil
}

// Draft asks the model for a plan, with at most three looks and three repairs.
func Draft(ctx context.Context, model Model, request Request) (result Result, err error) {
	if err := CheckRequest(request.Text); err != nil {
		return result, err
	}
	if request.Progress == nil {
		request.Progress = func(Progress) {}
	}
	p := newPrompt(request)
	messages := p.messages
	for {
		answer, err := request.ask(ctx, model, messages, &result.Cost)
		switch {
		case err != nil:
			return result, err
		case answer.plan == "":
			return Result{Prose: answer.prose, Cost: result.Cost}, nil
		case lookMark.MatchString(answer.plan) && result.Looks < maxLooks:
			result.Looks++
			messages, err = request.look(p, answer.plan, maxLooks-result.Looks)
			if err != nil {
				return result, err
			}
			continue
		}
		result.Plan, result.Remarks = answer.plan, answer.prose
		result.Diagnostics, err = request.faults(answer.plan)
		if err != nil || !result.Diagnostics.Invalid() {
			return result, err
		}
		if result.Repairs == maxRepairs {
			return result, ErrInvalid
		}
		result.Repairs++
		request.Progress(Progress{Faults: result.Diagnostics})
		messages = p.repair(result.Plan, result.Diagnostics)
	}
}

func (r Request) faults(plan string) (diag.List, error) {
	if lookMark.MatchString(plan) {
		return diag.List{{File: "draft", Line: 1, Column: 1, Code: "no-looks-left", Severity: diag.Error,
			Message: fmt.Sprintf("all %d looks are used", maxLooks), Hint: "send the plan itself, or ask the person"}}, nil
	}
	return r.Validate(plan)
}

// look runs a look, and returns the conversation with what it found.
func (r Request) look(p *prompt, plan string, left int) ([]Message, error) {
	r.Progress(Progress{Look: plan})
	text, err := r.found(plan)
	if err != nil {
		return nil, err
	}
	text += p.omittedListings(plan)
	p.messages = p.after(plan, text+fmt.Sprintf("Looks left: %d. Go on with the request.", left))
	return p.messages, nil
}

// found says what came of a look. One that is all comments only asks for the listings of what it names.
func (r Request) found(look string) (string, error) {
	if onlyComments.MatchString(look) {
		return "", nil
	}
	found, err := r.Look(look)
	if faults, invalid := errors.AsType[diag.List](err); invalid {
		return "The validator refused that look:\n" + data(faultLines(faults)), nil
	}
	if err != nil {
		return "", err
	}
	return "What the look found:\n" + data([]string{bounded(found, resultBudget)}), nil
}

// ask makes one call, and counts it.
func (r Request) ask(ctx context.Context, model Model, messages []Message, cost *Cost) (answer, error) {
	r.Progress(Progress{Call: cost.Calls + 1})
	words := &wordStream{show: r.Progress}
	reply, err := model.Complete(ctx, messages, afterThinking(words.add))
	cost.Add(Cost{Calls: 1, Usage: reply.Usage})
	if err != nil {
		return answer{}, err
	}
	read, err := readReply(reply.Text)
	if err == nil && read.plan == "" {
		words.flush()
	}
	return read, err
}

// wordStream passes on a streamed reply as far as its first code block.
type wordStream struct {
	show   func(Progress)
	held   strings.Builder
	fenced bool
}

func (w *wordStream) add(piece string) {
	w.held.WriteString(piece)
	if w.fenced {
		return
	}
	text := w.held.String()
	words, _, fenced := strings.Cut(text, "```")
	w.fenced = fenced
	if !fenced {
		words = strings.TrimRight(words, "`")
	}
	w.held.Reset()
	w.held.WriteString(text[len(words):])
	if words != "" {
		w.show(Progress{Text: words})
	}
	if fenced {
		w.show(Progress{Writing: true})
	}
}

// flush passes on the rest of a reply that held no plan after all.
func (w *wordStream) flush() {
	if w.held.Len() > 0 {
		w.show(Progress{Text: w.held.String()})
	}
}
