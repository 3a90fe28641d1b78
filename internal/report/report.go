// Package report turns the records of runs into a test report. It knows no
// playbook: all that it says comes from the event log and the pinned plan.
package report

import (
	"slices"
	"time"

	"nmcp/engine"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Result is a verdict, or the reason that there is none.
type Result string

// The results that are no verdicts.
const (
	Error      Result = "error"
	Unfinished Result = "unfinished"
	Unchecked  Result = "unchecked"
)

const (
	fail         = Result(engine.Fail)
	aborted      = Result(engine.Aborted)
	inconclusive = Result(engine.Inconclusive)
	marginal     = Result(engine.Marginal)
	deferred     = Result(engine.Deferred)
	skipped      = Result(engine.Skipped)
	pass         = Result(engine.Pass)
)

var worstFirst = []Result{fail, Error, aborted, inconclusive, Unfinished, marginal, deferred, skipped, pass, Unchecked}

func (r Result) rank() int { return slices.Index(worstFirst, r) }

func worse(a, b Result) Result { return worstFirst[min(a.rank(), b.rank())] }

// judged reports whether a test came to a judgement of its subject.
func (r Result) judged() bool { return r == pass || r == marginal || r == fail }

// clean reports whether there is nothing for a reader to look into.
func (r Result) clean() bool { return r == pass || r == Unchecked }

// Open reports whether the result calls for a retest.
func (r Result) Open() bool { return !r.clean() && r != marginal && r != skipped }

// Report is all that every format is written from.
type Report struct {
	ID          string        `json:"id"`
	Name        string        `json:"name"`
	Description string        `json:"description,omitempty"`
	Request     string        `json:"request,omitempty"`
	Status      engine.Status `json:"status"`
	Error       string        `json:"error,omitempty"`
	Simulated   bool          `json:"simulated"`
	// Version is that of the nmcp that wrote the report.
	Version string `json:"version,omitempty"`
	Fleet   bool   `json:"fleet"`
	// TimeZone names the zone of every time in the report.
	TimeZone string `json:"time_zone,omitempty"`
	// Runs holds a run and its retests, the oldest first, or a run for each server of a fleet.
	Runs []*Run `json:"runs"`
	// StoppedShort names a run that left part of the plan out, if no retest has made up for that.
	StoppedShort string `json:"stopped_short,omitempty"`
	Tally
	Holding  []Held        `json:"holding"`
	Issues   []Issue       `json:"issues"`
	Subjects []*Subject    `json:"subjects"`
	Criteria []*Criterion  `json:"criteria,omitempty"`
	Warnings []engine.Note `json:"warnings"`
	// NotReached names those of the items that were not reached whose names are known.
	NotReached []string `json:"not_reached,omitempty"`
}

// Tally counts subjects and checks by result.
type Tally struct {
	BySubject map[Result]int `json:"subject_counts"`
	ByCheck   map[Result]int `json:"check_counts"`
	// Unreached counts the items that a loop listed and the run never began.
	Unreached int `json:"unreached"`
}

// Run says who ran what, where and when.
type Run struct {
	ID         string        `json:"id"`
	RetestOf   string        `json:"retest_of,omitempty"`
	Server     string        `json:"server,omitempty"`
	Status     engine.Status `json:"status"`
	Error      string        `json:"error,omitempty"`
	RollbackOf string        `json:"rollback_of,omitempty"`
	Retests    []Link        `json:"retests,omitempty"`
	Rollbacks  []Link        `json:"rollbacks,omitempty"`
	// Exports says which trend exports it was run on, if not on a live station.
	Exports string `json:"exports,omitempty"`
	// Technician, Instruments and Calibrated are the inputs or outputs of those names.
	Technician  string   `json:"technician,omitempty"`
	Instruments []string `json:"instruments,omitempty"`
	Calibrated  string   `json:"calibrated,omitempty"`
	// Stations holds each server's identity, by name.
	Stations map[string]string `json:"stations"`
	// Digest is the SHA-256 of the plan's text.
	Digest    string     `json:"plan_sha256"`
	Operators []string   `json:"operators"`
	Started   time.Time  `json:"started,omitzero"`
	Ended     time.Time  `json:"ended,omitzero"`
	Decisions []Decision `json:"decisions"`
	Inputs    []Field    `json:"inputs"`
	// Conditions is the output of that name, and Outputs the rest.
	Conditions []Field `json:"conditions"`
	Outputs    []Field `json:"outputs"`
	Tally
	// ShortLoops holds the addresses of the loops that left items out.
	ShortLoops []string `json:"-"`
	// StationKey is the same for all runs on the same servers or exports.
	StationKey string `json:"-"`
	// OtherConditions is Conditions without the technician and the instruments.
	OtherConditions []Field `json:"-"`

	created   time.Time
	simulated bool
}

// Decision is something that a person, or policy, decided.
type Decision struct {
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Action string    `json:"action"`
	How    string    `json:"how,omitempty"`
	// Writes counts those that were sent under an approval.
	Writes int    `json:"writes,omitempty"`
	Note   string `json:"note,omitempty"`
}

// Field is a named value.
type Field struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
	Note  string `json:"note,omitempty"`
}

// Held is a temporary write that is not restored, or a write whose fate is unknown.
type Held struct {
	Run     string         `json:"run"`
	Server  string         `json:"server"`
	Says    string         `json:"says"`
	InDoubt bool           `json:"in_doubt"`
	Since   time.Time      `json:"since,omitzero"`
	Undo    []schemas.Call `json:"undo,omitempty"`
	Problem string         `json:"problem,omitempty"`
}

// Subject is an item of an outermost loop. The one with no name stands for all that is outside loops.
type Subject struct {
	Name   string `json:"name"`
	Server string `json:"server,omitempty"`
	// Place is its room and air handler, if the site file has them.
	Place  string `json:"place,omitempty"`
	Result Result `json:"result"`
	// Attempts holds the first test and each retest.
	Attempts []*Attempt `json:"attempts"`

	// Result is the worst of decisive, which is the latest attempt that counts, and of
	// carried, which holds the checks of other attempts whose issues are still open.
	decisive *Attempt
	carried  []*Check
	// issues holds the places of its issues in the report's list, from 1.
	issues map[checkKey]int
	room   string
	// anchor is its ID on a page.
	anchor string
}

// Latest is the subject's last attempt.
func (s *Subject) Latest() *Attempt { return s.Attempts[len(s.Attempts)-1] }

// Attempt is what one run did with one subject.
type Attempt struct {
	Run    string `json:"run"`
	Retest bool   `json:"retest"`
	Result Result `json:"result"`
	// Error is why it failed or was cut short, if no check says so.
	Error   string    `json:"error,omitempty"`
	Began   time.Time `json:"began,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	Checks  []*Check  `json:"checks"`
	Changes []*Change `json:"changes"`
	Answers []Answer  `json:"answers,omitempty"`
	// Chart sets what was commanded against what was polled; it is nil if nothing was.
	Chart *Chart `json:"chart,omitempty"`
	// Loops holds the addresses of the loops that it was an item of.
	Loops []string `json:"-"`

	// stoppedAt holds the addresses of the steps that Error is about.
	stoppedAt []string
}

// Check is a verdict with its evidence.
type Check struct {
	Step      string    `json:"step"`
	Name      string    `json:"name"`
	Verdict   Result    `json:"verdict"`
	At        time.Time `json:"at"`
	Criterion string    `json:"criterion,omitempty"`
	Reason    string    `json:"reason,omitempty"`
	// Finding is what was found, as a sentence. A pass has none.
	Finding string `json:"finding,omitempty"`
	// Expected, Source and Advice are the evidence of those names; Evidence and Charts are the rest.
	Expected string `json:"expected,omitempty"`
	Source   string `json:"source,omitempty"`
	Advice
	Evidence []Field  `json:"evidence"`
	Charts   []*Chart `json:"charts,omitempty"`
	// Waited is how many seconds the steps since the last write or check spent polling or waiting.
	Waited float64 `json:"waited_seconds,omitempty"`

	// isError is set on a check that only says that an error ended an item.
	isError bool
	// isGraded is set for a check step, which records a pass too. A requirement or a guard does not.
	isGraded bool
}

// Advice is what a playbook says of a check that does not pass.
type Advice struct {
	Cause    string `json:"cause,omitempty"`
	Severity string `json:"severity,omitempty"`
	Trade    string `json:"trade,omitempty"`
	Action   string `json:"action,omitempty"`
}

// Answer is what a person observed.
type Answer struct {
	At       time.Time `json:"at"`
	Question string    `json:"question"`
	Value    any       `json:"value"`
	By       string    `json:"by"`
}

// Change is what became of one target, from its first write until it was let go.
type Change struct {
	Point     string         `json:"point"`
	Server    string         `json:"server"`
	Temporary bool           `json:"temporary"`
	Found     value.Optional `json:"found,omitzero"`
	Writes    []*Write       `json:"writes"`
	Left      value.Optional `json:"left,omitzero"`
	Fate      Fate           `json:"fate"`
	// Settled is when its fate became known.
	Settled time.Time `json:"settled,omitzero"`

	point point
	// shown is its first write in the profile's words, if it has any.
	shown *schemas.Shown
	// readable is set if the target can be read back.
	readable bool
	// levels holds each value that it was given, by a write or by the end of an inner block.
	levels []Sample
}

// Write is one call that was sent.
type Write struct {
	At      time.Time      `json:"at"`
	Step    string         `json:"step"`
	Tool    string         `json:"tool"`
	Args    value.Object   `json:"args"`
	Says    string         `json:"says"`
	Value   value.Optional `json:"value,omitzero"`
	Outcome engine.Outcome `json:"outcome"`
	Reason  string         `json:"reason,omitempty"`

	shown *schemas.Shown
}

// Issue is a line of the issue log. Its number stays the same through retests.
type Issue struct {
	Number      int       `json:"number"`
	Run         string    `json:"run"`
	Server      string    `json:"server,omitempty"`
	Test        string    `json:"test,omitempty"`
	Subject     string    `json:"subject"`
	Room        string    `json:"room,omitempty"`
	Check       string    `json:"check"`
	Finding     string    `json:"finding,omitempty"`
	Verdict     Result    `json:"verdict"`
	At          time.Time `json:"at,omitzero"`
	Expected    string    `json:"expected,omitempty"`
	Observation string    `json:"observation"`
	Advice
	// Retest is its own check's verdict in the last retest that made it, and RetestRun is that run.
	Retest    Result `json:"retest,omitempty"`
	RetestRun string `json:"retest_run,omitempty"`
	Closed    bool   `json:"closed"`

	subject *Subject
	// first is the check that opened it, and run the run that made that.
	first *Check
	run   *Run
	// isPassedOver is set if a retest came after it, and did not make its check.
	isPassedOver bool
	// cause is the check that keeps it open, and causedIn the attempt that made it. steps holds the addresses that it is about.
	cause    *Check
	causedIn *Attempt
	steps    []string
}
