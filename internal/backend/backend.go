// Package backend is the seam between the use cases and where runs happen: on
// this machine (package local) or on Temporal (package temporal).
//
// Every run is read from the database on this machine. For a run on Temporal
// that is a copy, which its back end keeps up to date.
package backend

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// Backend is one place where runs happen.
type Backend struct {
	Servers Servers
	Runs    Runs
}

// Chooser gives the back end of the stored run with that ID, or of a new run if id is "".
// inProcess is set for a run on the simulated station or on exports.
type Chooser func(id string, inProcess bool) Backend

// Servers reaches MCP servers, directly or through a worker. It sends no write.
type Servers interface {
	// Names lists the selected servers, and reaches none.
	Names(ctx context.Context, selection servers.Selection) ([]string, error)
	// Catalog lists the selected servers' tools. If tool is given, servers that are known to lack it may be left out.
	Catalog(ctx context.Context, selection servers.Selection, tool string) (*schemas.Catalog, error)
	// Site is nil unless just one of the selected servers has a site file.
	Site(ctx context.Context, selection servers.Selection) (value.Object, error)
	// Check binds a parsed plan to its servers' tools. An invalid plan's error is a diag.List.
	Check(ctx context.Context, request CheckRequest) (*Checked, error)
	// Read makes one read on a server that a run is bound to, after any setup that its session needs.
	Read(ctx context.Context, run *engine.State, server string, call schemas.Call, setup ...schemas.Call) (any, error)
	// DryRun walks a plan without recording it. It applies the events to state, and returns them.
	DryRun(ctx context.Context, state *engine.State, purpose DryRun) ([]engine.Event, error)

	// Connections describes the selected servers as they were last listed.
	Connections(ctx context.Context, selection servers.Selection) ([]servers.Status, error)
	// Ping fails unless the selected server answers now.
	Ping(ctx context.Context, selection servers.Selection) error
	Disconnect(selection servers.Selection, name string) error
	// Examine is the doctor's look at the selected servers.
	Examine(ctx context.Context, selection servers.Selection) []Finding
}

// Runs stores runs and drives them.
type Runs interface {
	// Find gives the ID that a prefix stands for, once the database has the latest of that run.
	Find(ctx context.Context, prefix string) (id string, err error)
	// Sync brings the database up to date before runs are listed, unless that was done within maxAge.
	Sync(ctx context.Context, maxAge time.Duration)
	// Abandoned names the runs that may hold something while nobody drives them.
	Abandoned(ctx context.Context) ([]string, error)
	// Driven reports whether a live process or a worker is driving the run.
	Driven(id string) bool
	// Refresh applies to a loaded run what others have recorded since.
	Refresh(ctx context.Context, run *checkpoints.Run) error
	// Append records what decide makes of the run's latest state, whether or not it is being driven.
	Append(ctx context.Context, run *checkpoints.Run, decide Decision) error
	// Claim runs work while nobody can drive the run. Its error matches checkpoints.ErrDriven if somebody is.
	Claim(ctx context.Context, id string, work func(*checkpoints.Run) error) (*checkpoints.Run, error)
	// Drive restores what the run was left holding, and then goes on until it is
	// done or has to stop. The run is returned with any error, if it could be read.
	Drive(ctx context.Context, id string, options DriveOptions) (*checkpoints.Run, error)
	// Forget lets go of a finished run that is about to be pruned.
	Forget(ctx context.Context, id string) error
}

// Decision gives the events to record. It may be asked again if the run has moved on.
type Decision = func(*engine.State) ([]engine.Event, error)

// DriveOptions is how a run is to be driven. Each part is optional.
type DriveOptions struct {
	// Yes grants whatever policy does not deny.
	Yes bool
	// ConfirmModel has the writes of a plan that a model wrote wait for a person, even those that policy allows.
	ConfirmModel bool
	// RestoreOnly restores, and ends a run that is being cancelled, but does not go on with the plan.
	RestoreOnly bool
	// Attended is set if someone is there to answer a question.
	Attended bool
	// Detach returns once a worker has the run going.
	Detach bool
	// Token makes driving twice the same as driving once, for a rollout whose worker may be replaced.
	Token string

	// Accept sees the run before anything is done to it, and can refuse it.
	Accept func(*engine.State) error
	// OnBegin is shown the run once it has been accepted.
	OnBegin func(*engine.State)
	// OnEvent is told of each event once it is on record.
	OnEvent func(engine.Event)
	// OnQuestions is told the open questions whenever they may have changed while the run stays for an answer.
	OnQuestions func([]*engine.Question)
	// OnMember is told how each run of a fleet has stopped.
	OnMember func(Member)
}

// Begin calls Accept and OnBegin.
func (o DriveOptions) Begin(state *engine.State) error {
	if o.Accept != nil {
		if err := o.Accept(state); err != nil {
			return err
		}
	}
	if o.OnBegin != nil {
		o.OnBegin(state)
	}
	return nil
}

// NeedsRestore reports whether driving with RestoreOnly has anything to do.
func NeedsRestore(state *engine.State) bool {
	return !state.Status.Final() && (state.LeftBehind() || state.Cancelling())
}

// CheckRequest is a plan to check.
type CheckRequest struct {
	// Plan is the parsed text of Pinned.
	Plan   *steps.Plan
	Pinned *engine.Pinned
	// Bound holds the servers that the run is bound to. If Pinned.Server is one
	// of them, Checked.Servers has it even for a plan that calls nothing.
	Bound map[string]engine.Binding
	// ToRun asks for the site and the secrets to be looked up too.
	ToRun    bool
	SiteFile string
}

// Checked is a plan that is valid on its servers as they are now.
type Checked struct {
	Plan     *steps.Plan
	Warnings diag.List
	// Catalog and Servers describe the servers that the plan calls.
	Catalog *schemas.Catalog
	Servers map[string]engine.Binding
	// Model names the model that answers the plan's questions, if it asks one.
	Model string
	// Site is what the plan and its undos see as site, if they read it.
	Site value.Object
	// SiteErr and SecretErr say why the valid plan cannot be run there.
	SiteErr, SecretErr error
}

// SameServers fails if a name no longer stands for the server that a run is bound to.
func (c *Checked) SameServers(bound map[string]engine.Binding) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		if first, isBound := bound[name]; isBound {
			errs = append(errs, servers.SameServer(name, first, c.Servers[name]))
		}
	}
	return errors.Join(errs...)
}

// DryRun is what a walk without a record is for.
type DryRun int

const (
	// Preview lists the writes that the rest of the run would make.
	Preview DryRun = iota
	// Look runs a read-only plan for a model, and interrupts it at the limits below.
	Look
)

// The limits of a Look.
const (
	LookTime  = time.Minute
	LookReads = 1_000
)

// RefusedError is a read that the tool itself answered with an error.
type RefusedError string

func (e RefusedError) Error() string { return string(e) }

// Health is how a finding stands.
type Health string

// The kinds of finding.
const (
	Healthy Health = "ok"
	Warning Health = "warning"
	Broken  Health = "error"
)

// Finding is the result of one of the doctor's checks.
type Finding struct {
	Check   string `json:"check"`
	Health  Health `json:"status"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Failed is the finding of an error, which carries its own cure.
func Failed(check string, err error) Finding {
	return Finding{Check: check, Health: Broken, Message: strings.TrimPrefix(err.Error(), check+": ")}
}
