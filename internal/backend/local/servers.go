// Package local is the back end that calls servers from this machine, and keeps runs in its database.
package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/config"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/secret"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// Sites knows the servers that describe their equipment in a site file.
type Sites interface {
	// MayHaveSite reports whether a server is of that kind.
	MayHaveSite(open *servers.Open) bool
	// SiteValue reads file, or else the server's own. It is nil if there is none.
	SiteValue(ctx context.Context, environment *servers.Environment, open *servers.Open, file string) (value.Object, error)
	Examine(ctx context.Context, environment *servers.Environment, open *servers.Open, file string) []backend.Finding
}

// Servers implements backend.Servers.
type Servers struct {
	Environments *servers.Environments
	Config       func() (*config.Config, error)
	Policy       func() (approvals.Policy, error)
	Store        func() (*checkpoints.Store, error)
	Model        func() (backend.Model, error)
	Sites        Sites
	Operator     string
}

// Names implements backend.Servers.
func (s *Servers) Names(ctx context.Context, selection servers.Selection) ([]string, error) {
	_, names, err := s.Environments.Select(ctx, selection)
	return names, err
}

// Catalog implements backend.Servers. It warns of the servers that are down.
func (s *Servers) Catalog(ctx context.Context, selection servers.Selection, tool string) (*schemas.Catalog, error) {
	environment, names, err := s.Environments.Select(ctx, selection)
	if err != nil {
		return nil, err
	}
	if tool != "" {
		if len(names) > 1 {
			names = nil
		}
		opened, err := environment.Pool.Choose(ctx, []steps.ToolRef{{Server: selection.Server, Tool: tool}}, names)
		if err != nil {
			return nil, err
		}
		return opened.Catalog(), nil
	}
	opened := environment.Pool.OpenAll(ctx, names)
	if len(opened.Up) == 0 {
		return nil, opened.Err(names)
	}
	for _, name := range slices.Sorted(maps.Keys(opened.Down)) {
		notice.Warnf(ctx, "%v", opened.Down[name])
	}
	return opened.Catalog(), nil
}

// Site implements backend.Servers.
func (s *Servers) Site(ctx context.Context, selection servers.Selection) (value.Object, error) {
	environment, names, err := s.Environments.Select(ctx, selection)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(environment.Pool.OpenAll(ctx, names).Up, func(open *servers.Open) bool { return !s.Sites.MayHaveSite(open) })
	if len(candidates) != 1 {
		return nil, nil
	}
	return s.Sites.SiteValue(ctx, environment, candidates[0], selection.SiteFile)
}

// Check implements backend.Servers.
func (s *Servers) Check(ctx context.Context, request backend.CheckRequest) (*backend.Checked, error) {
	plan, pinned := request.Plan, request.Pinned
	wanted := plan.Wanted()
	if pinned.InProcess() && pinned.Server == "" {
		pinned.Server = onlyServer(wanted)
	}
	home := slices.Collect(maps.Keys(request.Bound))
	if pinned.Server != "" {
		home = []string{pinned.Server}
	}
	selection := servers.SelectionOf(pinned)
	selection.SiteFile = cmp.Or(request.SiteFile, selection.SiteFile)
	environment, err := s.Environments.Get(ctx, selection)
	if err != nil {
		return nil, err
	}
	opened, err := environment.Pool.Choose(ctx, wanted, home)
	if err != nil {
		return nil, err
	}
	faults := plan.Check(opened.Catalog())
	var model backend.Model
	if plan.AsksModel() {
		model, err = s.Model()
		if err != nil {
			faults = plan.RefuseModel(err)
		}
	}
	if exports := environment.Exports; exports != nil && !faults.Invalid() {
		faults = append(faults, exports.Server.Admit(plan, pinned.Source.Name)...)
		pinned.Exports = &exports.Pinned
	}
	if faults.Invalid() {
		return nil, faults
	}
	used := &servers.Opened{Up: opened.Used(wanted)}
	checked := &backend.Checked{Plan: plan, Warnings: faults, Catalog: used.Catalog(), Servers: map[string]engine.Binding{}, Model: model.Name}
	for _, open := range used.Up {
		checked.Servers[open.Name] = spelledAs(request.Bound[open.Name], open.Binding)
	}
	if _, isBound := request.Bound[pinned.Server]; isBound && len(wanted) == 0 {
		open, err := environment.Pool.Open(ctx, pinned.Server)
		if err != nil {
			return nil, err
		}
		checked.Servers[open.Name] = spelledAs(request.Bound[open.Name], open.Binding)
	}
	if request.ToRun {
		checked.Site, checked.SiteErr = s.siteFor(ctx, plan, selection, environment, used.Up)
		checked.SecretErr = s.checkSecrets(plan.Secrets(), pinned.Nonce)
	}
	return checked, nil
}

// spelledAs keeps a run's own spelling of an address, which its grants and held targets depend on.
func spelledAs(bound, now engine.Binding) engine.Binding {
	if servers.SameAddress(bound, now) {
		now.Address = bound.Address
	}
	return now
}

// onlyServer is the one server that a plan names, so that it can be rehearsed
// on the simulated station unchanged; "" if it names none or several.
func onlyServer(wanted []steps.ToolRef) string {
	name := ""
	for _, ref := range wanted {
		if ref.Server != "" && name != "" && ref.Server != name {
			return ""
		}
		name = cmp.Or(name, ref.Server)
	}
	return name
}

// siteFor is the site that a plan reads, or nil if it reads none.
func (s *Servers) siteFor(ctx context.Context, plan *steps.Plan, selection servers.Selection, environment *servers.Environment, used []*servers.Open) (site value.Object, err error) {
	read, needed := plan.Site()
	if !read {
		return nil, nil
	}
	if len(used) == 0 {
		// A plan may read the site and call nothing.
		site, err = s.Site(ctx, selection)
	}
	for _, open := range used {
		if site == nil && err == nil && (len(used) == 1 || s.Sites.MayHaveSite(open)) {
			site, err = s.Sites.SiteValue(ctx, environment, open, selection.SiteFile)
		}
	}
	if site != nil || err != nil && !errors.Is(err, servers.ErrNone) {
		return site, err
	}
	if needed {
		return nil, invalid.Errorf("the plan needs a site file, and its server has none; make one with `nmcp site discover`, review it, and name it as site in the server's config")
	}
	return nil, nil
}

// checkSecrets fails if a secret input is not set.
func (s *Servers) checkSecrets(secrets []string, nonce string) error {
	settings, err := s.Config()
	if err != nil {
		return err
	}
	_, err = secret.Open(secrets, nonce, settings.Getenv)
	return invalid.Wrap(err)
}

// Caller makes the calls of a run on the servers that it is bound to.
func (s *Servers) Caller(pinned *engine.Pinned, bound map[string]engine.Binding) (servers.Caller, error) {
	environment, err := s.Environments.Get(context.Background(), servers.SelectionOf(pinned))
	if err != nil {
		return servers.Caller{}, err
	}
	settings, err := s.Config()
	if err != nil {
		return servers.Caller{}, err
	}
	// A secret that is not set fails only the calls that need it, so that it prevents no restore.
	vault, _ := secret.Open(pinned.Secrets, pinned.Nonce, settings.Getenv)
	// One server may echo another's token. A common one is sought only in its own server's results.
	vault = vault.WithCredentials(slices.DeleteFunc(settings.Secrets(), secret.Common))
	return servers.Caller{Pool: environment.Pool, Bindings: bound, Vault: vault}, nil
}

// Read implements backend.Servers.
func (s *Servers) Read(ctx context.Context, run *engine.State, server string, call schemas.Call, setup ...schemas.Call) (any, error) {
	caller, err := s.Caller(run.Pinned, nil)
	if err != nil {
		return nil, err
	}
	open, err := caller.Pool.Open(ctx, server)
	if err != nil {
		return nil, err
	}
	if err := servers.SameServer(server, run.Servers[server], open.Binding); err != nil {
		return nil, err
	}
	caller.Bindings = map[string]engine.Binding{server: open.Binding}
	caller.Run = rand.Text()
	disposal := servers.PassSession
	if len(setup) > 0 {
		disposal = servers.EndSession
	}
	defer caller.Release(disposal)
	reply := caller.Call(ctx, &engine.Call{Server: server, Tool: call.Tool, Args: call.Args, Timeout: run.Servers[server].CallTimeout(), Setup: setup}, nil)
	switch reply.Fault {
	case "":
		return reply.Result, nil
	case engine.FaultRefused:
		return nil, backend.RefusedError(reply.Error)
	}
	return nil, errors.New(reply.Error)
}

// Recheck checks a stored plan against its servers as they are now, which must be the ones that it is bound to.
func (s *Servers) Recheck(ctx context.Context, state *engine.State) (*backend.Checked, error) {
	plan, faults := steps.Parse(state.Pinned.Source, steps.PinnedLoader(state.Pinned.Used))
	if plan == nil {
		return nil, faults
	}
	pinned := *state.Pinned
	checked, err := s.Check(ctx, backend.CheckRequest{Plan: plan, Pinned: &pinned, Bound: state.Servers})
	if err != nil {
		return nil, err
	}
	if err := checked.SameServers(state.Servers); err != nil {
		return nil, err
	}
	return checked, s.checkSecrets(pinned.Secrets, pinned.Nonce)
}

// Relist has each real server list its tools again when it is next used.
func (s *Servers) Relist() {
	// Without a config there is nothing to list, which the next use reports.
	if environment, err := s.Environments.Get(context.Background(), servers.Selection{}); err == nil {
		environment.Pool.Outdate()
	}
}

// Connections implements backend.Servers.
func (s *Servers) Connections(ctx context.Context, selection servers.Selection) ([]servers.Status, error) {
	environment, names, err := s.Environments.Select(ctx, selection)
	if errors.Is(err, servers.ErrNone) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(environment.Pool.Statuses(), func(status servers.Status) bool { return !slices.Contains(names, status.Name) }), nil
}

// Ping implements backend.Servers.
func (s *Servers) Ping(ctx context.Context, selection servers.Selection) error {
	environment, names, err := s.Environments.Select(ctx, selection)
	if err != nil {
		return err
	}
	return environment.Pool.Ping(ctx, names[0])
}

// Disconnect implements backend.Servers.
func (s *Servers) Disconnect(selection servers.Selection, name string) error {
	environment, _, err := s.Environments.Select(context.Background(), selection)
	if err != nil {
		return err
	}
	return environment.Pool.Disconnect(name)
}

// Examine implements backend.Servers.
func (s *Servers) Examine(ctx context.Context, selection servers.Selection) (findings []backend.Finding) {
	environment, names, err := s.Environments.Select(ctx, selection)
	if err != nil {
		return []backend.Finding{backend.Failed("servers", err)}
	}
	opened := environment.Pool.OpenAll(ctx, names)
	for _, name := range names {
		if err := opened.Down[name]; err != nil {
			findings = append(findings, backend.Failed("server "+name, err))
		}
	}
	for _, open := range opened.Up {
		check := "server " + open.Name
		details := environment.Pool.Details(open.Name)
		summary := fmt.Sprintf("%s %s over %s, protocol %s, %d tools", open.Product, open.Version, details.Transport, details.Protocol, len(open.Tools))
		findings = append(findings, backend.Finding{Check: check, Health: backend.Healthy, Message: summary})
		for _, problem := range open.Problems {
			findings = append(findings, backend.Finding{Check: check, Health: backend.Warning, Message: problem})
		}
		findings = append(findings, s.Sites.Examine(ctx, environment, open, selection.SiteFile)...)
	}
	return findings
}
