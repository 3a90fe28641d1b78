package backend

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
)

// ErrDetached, as the cause of a context, leaves a run on Temporal to its
// worker. Any other end of the context interrupts the run.
var ErrDetached = errors.New("the run goes on without this process")

// Member is where one server's run of a fleet stands.
type Member struct {
	engine.Member
	Status engine.Status `json:"status"`
	// Verdict is its worst.
	Verdict engine.Verdict `json:"verdict,omitempty"`
	Error   string         `json:"error,omitempty"`
}

// DescribeMember sums up a member's run.
func DescribeMember(member engine.Member, state *engine.State) Member {
	described := Member{Member: member, Status: state.Status, Error: state.Error}
	for _, check := range state.Checks() {
		if slices.Index(engine.Verdicts(), check.Verdict) > slices.Index(engine.Verdicts(), described.Verdict) {
			described.Verdict = check.Verdict
		}
	}
	return described
}

// Fleets is what a back end calls on when the run that it drives stands for many.
type Fleets interface {
	// RollOut drives the members, and says how the fleet stops, with or without an error.
	RollOut(ctx context.Context, request RolloutRequest) (status engine.Status, reason string, err error)
	// Launch stores the fleet that a schedule asks for.
	Launch(ctx context.Context, schedule Schedule) (id string, err error)
}

// RolloutRequest is one attempt at driving a fleet.
type RolloutRequest struct {
	ID      string
	Options DriveOptions
	// From is where the fleet stood before.
	From engine.Status
	// Driven holds, by plan ID, the error or nil of each member that this
	// very attempt has driven already, before its worker was replaced.
	Driven map[string]error
}

// Rollout asks for a plan to be run on every server that matches a pattern.
type Rollout struct {
	// On holds shell patterns, separated by commas.
	On string `json:"on"`
	// Waves is such as "1,5,30%", and MaxFailures a count or "all".
	Waves       string `json:"waves,omitempty"`
	MaxFailures string `json:"max_failures,omitempty"`
	Parallel    int    `json:"parallel"`
}

// Schedules starts fleets by the calendar.
type Schedules interface {
	// Ready fails if there is nothing to keep schedules.
	Ready() error
	Add(ctx context.Context, schedule Schedule) error
	// List gives each schedule with how it last ended.
	List(ctx context.Context) ([]Schedule, error)
	// Trigger starts a schedule now, unless it is still running.
	Trigger(ctx context.Context, name string) error
	// Remove leaves the runs that it has started as they are.
	Remove(ctx context.Context, name string) error
}

// Schedule is a rollout that starts by itself.
type Schedule struct {
	Name     string `json:"name"`
	Cron     string `json:"cron"`
	TimeZone string `json:"time_zone"`
	Plan     string `json:"plan"`
	By       string `json:"by"`
	Rollout
	// Policy is that of the config with which it was added.
	Policy []Rule `json:"policy,omitempty"`
	// Pinned is the plan and its inputs. A listing leaves it and Policy out, and gives Next and Last.
	Pinned *engine.Pinned `json:"pinned,omitempty"`
	Next   time.Time      `json:"next,omitzero"`
	Last   *RolloutResult `json:"last,omitempty"`
}

// Rule is a rule of policy on its way to another machine.
type Rule struct {
	Match  string           `json:"match"`
	Action approvals.Action `json:"action"`
	Reason string           `json:"reason,omitempty"`
}

// RolloutResult is how a fleet stopped.
type RolloutResult struct {
	ID      string        `json:"id,omitempty"`
	Status  engine.Status `json:"status,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	Failure *Failure      `json:"failure,omitempty"`
}

// WorkerInfo is what a worker serves.
type WorkerInfo struct {
	Address   string   `json:"address"`
	Namespace string   `json:"namespace"`
	Site      string   `json:"site"`
	Servers   []string `json:"servers"`
}

// Failure is an error on its way to another machine.
type Failure struct {
	Message     string    `json:"message"`
	Invalid     bool      `json:"invalid,omitempty"`
	Refused     bool      `json:"refused,omitempty"`
	Diagnostics diag.List `json:"diagnostics,omitempty"`
}

// NewFailure gives nil for nil.
func NewFailure(err error) *Failure {
	if err == nil {
		return nil
	}
	failure := &Failure{Message: err.Error(), Invalid: invalid.Is(err)}
	_, failure.Refused = errors.AsType[RefusedError](err)
	failure.Diagnostics, _ = errors.AsType[diag.List](err)
	return failure
}

// Err is the error again, or nil for nil.
func (f *Failure) Err() error {
	switch {
	case f == nil:
		return nil
	case len(f.Diagnostics) > 0:
		return f.Diagnostics
	case f.Invalid:
		return invalid.Wrap(errors.New(f.Message))
	case f.Refused:
		return RefusedError(f.Message)
	}
	return errors.New(f.Message)
}

// MaxParallel bounds the requests to a back end that are made at once.
const MaxParallel = 16

// InParallel does n pieces of work, at most limit at once, and gives the error of each.
func InParallel(n, limit int, work func(i int) error) []error {
	errs := make([]error, n)
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error {
			errs[i] = work(i)
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	return errs
}
