package temporal

import (
	"cmp"
	"context"
	"fmt"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// Site is a worker's own machine, with its connections and secrets.
type Site interface {
	backend.Servers
	// Recheck checks a stored plan against its servers as they are now.
	Recheck(ctx context.Context, state *engine.State) (*backend.Checked, error)
	// Preview is DryRun's preview under another policy.
	Preview(ctx context.Context, state *engine.State, judge func(approvals.Subject) approvals.Ruling) ([]engine.Event, error)
	Caller(pinned *engine.Pinned, bound map[string]engine.Binding) (servers.Caller, error)
	// Ask puts a step's question to the worker's model.
	Ask(ctx context.Context, question *engine.ModelQuestion) engine.Reply
	// Relist has each server list its tools again when it is next used.
	Relist()
}

// Worker drives the runs of one site.
type Worker struct {
	Client *Client
	Site   Site
	Policy approvals.Policy
	// StateDir is where it saves the runs that hold something.
	StateDir string
	// Open gives the services that a person's machine would have, on another database and in that person's name.
	Open func(store *checkpoints.Store, operator string) (*Runs, backend.Fleets)
}

// Serve works until ctx ends, and calls ready once others can find it. What its runs hold is then left to another worker.
func (w *Worker) Serve(ctx context.Context, ready func(backend.WorkerInfo)) error {
	conn, err := w.Client.connect("a worker")
	if err != nil {
		return err
	}
	names, err := w.Site.Names(ctx, servers.Selection{})
	if err != nil {
		return err
	}
	settings := conn.settings
	if settings.Site == "" && len(names) > 1 {
		return invalid.Errorf("a worker with several servers needs a name for its site; add `site: NAME` under temporal in the config")
	}
	info := backend.WorkerInfo{Address: settings.Address, Namespace: settings.Namespace, Site: cmp.Or(settings.Site, names[0]), Servers: names}
	return conn.serve(ctx, info, w, func() { ready(info) })
}

// compile is pure: it binds a pinned plan to the catalogue of a response.
func compile(pinned *engine.Pinned, saved []byte) (*steps.Plan, error) {
	catalog, err := schemas.ParsePinnedCatalog(saved)
	if err != nil {
		return nil, err
	}
	plan, faults := steps.Parse(pinned.Source, steps.PinnedLoader(pinned.Used))
	if plan != nil {
		faults = plan.Check(catalog)
	}
	if faults.Invalid() {
		return nil, faults
	}
	return plan, nil
}

// call makes a call once, in the session of the run with that ID, if any. If withdraw closes while it is still queued, it is not sent.
func (w *Worker) call(ctx context.Context, id string, call boundCall, withdraw <-chan struct{}) engine.Reply {
	run := call.run()
	caller, err := w.Site.Caller(run.Pinned, run.Servers)
	if err != nil {
		return engine.Reply{Fault: engine.FaultUnsent, Error: err.Error()}
	}
	caller.Run = id
	return caller.Call(ctx, call.Call, withdraw)
}

// endSessions ends the sessions in which a run's calls were made.
func (w *Worker) endSessions(id string) {
	// With no caller, no call was made.
	if caller, err := w.Site.Caller(&engine.Pinned{}, nil); err == nil {
		caller.Pool.Release(id, servers.EndSession)
	}
}

// reserveSessions keeps those in which the run has written, for as long as waits reports true.
func (w *Worker) reserveSessions(id string, waits func() bool) {
	if caller, err := w.Site.Caller(&engine.Pinned{}, nil); err == nil {
		caller.Pool.Reserve(id, waits)
	}
}

// respond answers a request, with its warnings and any failure.
func (w *Worker) respond(ctx context.Context, question request) *response {
	// A request stands for a new command, which would list its servers afresh.
	w.Site.Relist()
	var warnings notice.List
	answer := &response{Version: protocolVersion}
	err := w.fillIn(notice.WithHandler(ctx, warnings.Add), question, answer)
	answer.Failure, answer.Warnings = backend.NewFailure(err), warnings.Texts()
	return answer
}

func (w *Worker) fillIn(ctx context.Context, question request, answer *response) (err error) {
	selection := servers.Selection{Server: question.Server}
	state := engine.NewState(question.ID)
	for _, event := range question.Events {
		state.Apply(event)
	}
	switch question.Purpose {
	case listTools:
		var catalog *schemas.Catalog
		catalog, err = w.Site.Catalog(ctx, selection, "")
		if err == nil {
			answer.Catalog = []byte(value.JSON(catalog))
		}
	case readSite:
		answer.Site, err = w.Site.Site(ctx, selection)
	case checkPlan:
		plan, faults := steps.Parse(question.Pinned.Source, steps.PinnedLoader(question.Pinned.Used))
		if plan == nil {
			return faults
		}
		return answer.describe(w.Site.Check(ctx, backend.CheckRequest{Plan: plan, Pinned: question.Pinned, Bound: question.Bound, ToRun: true}))
	case bindRun:
		state.Pinned, state.Servers = question.Pinned, question.Bound
		return answer.describe(w.Site.Recheck(ctx, state))
	case previewRun:
		answer.Events, err = w.Site.Preview(ctx, state, judgeByBoth(w.Policy.Judge, question.Policy))
	case look:
		answer.Events, err = w.Site.DryRun(ctx, state, backend.Look)
	case readTarget:
		var result any
		call := question.Call
		result, err = w.Site.Read(ctx, call.run(), call.Server, schemas.Call{Tool: call.Tool, Args: call.Args}, call.Setup...)
		answer.Result = value.Some(result)
	default:
		err = fmt.Errorf("the site's worker does not know the request %q; upgrade nmcp there", question.Purpose)
	}
	return err
}

func (r *response) describe(checked *backend.Checked, err error) error {
	if err != nil {
		return err
	}
	r.Catalog, r.Servers, r.Site = checked.Catalog.Pinned(), checked.Servers, checked.Site
	r.Model = checked.Model
	r.SiteFailure, r.SecretFailure = backend.NewFailure(checked.SiteErr), backend.NewFailure(checked.SecretErr)
	return nil
}
