package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/remote"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// Post is what a worker serves.
type Post struct {
	Address   string   `json:"address"`
	Namespace string   `json:"namespace"`
	Site      string   `json:"site"`
	Servers   []string `json:"servers"`
}

// Work drives the runs of this machine's site until ctx ends. What they hold is then left to another worker.
func (a *App) Work(ctx context.Context, ready func(Post)) error {
	if a.options.Simulated || a.options.Server != "" || a.options.SiteFile != "" {
		return invalidf("a worker serves every server of its config, so it goes with none of --sim, --server and --site")
	}
	service, err := a.needTemporal("a worker")
	if err != nil {
		return err
	}
	w, names, err := a.here()
	if err != nil {
		return err
	}
	post := Post{a.link.settings.Address, a.link.settings.Namespace, a.link.settings.Site, names}
	if post.Site == "" && len(names) > 1 {
		return invalidf("a worker with several servers needs a name for its site; add `site: NAME` under temporal in the config")
	}
	post.Site = cmp.Or(post.Site, names[0])
	policy, err := a.policy()
	if err != nil {
		return err
	}
	return service.Serve(ctx, post.Site, names, &host{app: a, world: w, Policy: policy}, func() { ready(post) })
}

// host is a worker's machine.
type host struct {
	approvals.Policy
	app   *App
	world *world
}

func (h *host) Compile(pinned *engine.Pinned, saved []byte) (*steps.Plan, error) {
	catalog, err := schemas.ParsePinnedCatalog(saved)
	if err != nil {
		return nil, err
	}
	plan, faults := steps.Parse(pinned.Source, pinnedLoader(pinned.Used))
	if plan != nil {
		faults = plan.Check(catalog)
	}
	if faults.Invalid() {
		return nil, faults
	}
	return plan, nil
}

func (h *host) Call(ctx context.Context, call remote.Call, withdraw <-chan struct{}) engine.Reply {
	vault, err := h.app.vault(&engine.Pinned{Secrets: call.Secrets, Nonce: call.Nonce})
	if err != nil {
		return engine.Reply{Fault: engine.FaultUnsent, Error: err.Error()}
	}
	return servers.Caller{Pool: h.world.pool, Bindings: map[string]engine.Binding{call.Server: call.Binding}, Vault: vault}.Call(ctx, call.Call, withdraw)
}

func (h *host) Errand(ctx context.Context, errand remote.Errand) *remote.Answer {
	answer, state := &remote.Answer{}, engine.NewState(errand.ID)
	// An errand stands for a new command, which would list its servers afresh.
	h.world.pool.Outdate()
	var err error
	switch errand.Purpose {
	case remote.ListTools:
		err = h.listTools(ctx, errand.Server, answer)
	case remote.CheckPlan:
		err = h.checkPlan(ctx, errand, answer)
	case remote.BindRun:
		var c *compiled
		state.Pinned, state.Servers = errand.Pinned, errand.Bound
		if c, _, _, err = h.app.recompile(ctx, state); err == nil {
			c.describeTo(answer)
		}
	case remote.PreviewRun:
		for _, event := range errand.Events {
			state.Apply(event)
		}
		answer.Events, err = h.app.foresee(ctx, state)
	case remote.ReadTarget:
		errand.Call.Write = false
		reply := h.Call(ctx, *errand.Call, nil)
		if answer.Result = value.Some(reply.Result); reply.Fault != "" {
			err = errors.New(reply.Error)
		}
	default:
		err = fmt.Errorf("the site's worker does not know how to %s; upgrade nmcp there", errand.Purpose)
	}
	answer.Failure = failureOf(err)
	return answer
}

func (h *host) listTools(ctx context.Context, server string, answer *remote.Answer) error {
	names := h.world.pool.Names()
	if server != "" {
		names = []string{server}
	}
	opened := h.world.pool.OpenAll(ctx, names)
	if len(opened.Up) == 0 {
		return opened.Err(names)
	}
	for _, name := range slices.Sorted(maps.Keys(opened.Down)) {
		answer.Warnings = append(answer.Warnings, opened.Down[name].Error())
	}
	answer.Catalog = []byte(value.JSON(opened.Catalog()))
	return nil
}

func (h *host) checkPlan(ctx context.Context, errand remote.Errand, answer *remote.Answer) error {
	pinned := errand.Pinned
	c, err := h.app.compile(ctx, pinned, pinnedLoader(pinned.Used), errand.Bound)
	if err != nil {
		return err
	}
	c.describeTo(answer)
	pinned.Secrets = c.plan.Secrets()
	_, err = h.app.vault(pinned)
	answer.Unfit = failureOf(cmp.Or(h.app.pinSite(ctx, pinned, c), err))
	answer.Site = pinned.Site
	return nil
}

func (c *compiled) describeTo(answer *remote.Answer) {
	answer.Catalog, answer.Servers = (&servers.Opened{Up: c.used}).Catalog().Pinned(), c.bindings()
}
