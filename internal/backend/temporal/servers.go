package temporal

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Servers implements backend.Servers, by asking the worker of a site.
type Servers struct {
	Client *Client
	Store  func() (*checkpoints.Store, error)
	// Local is this machine's own servers, which only a worker needs, and which the doctor examines too.
	Local backend.Servers

	// listed holds each *schemas.Server as a worker last listed it, by name.
	listed sync.Map
}

// Names implements backend.Servers.
func (s *Servers) Names(ctx context.Context, selection servers.Selection) ([]string, error) {
	names, err := s.Client.serverNames(ctx)
	switch {
	case err != nil || selection.Server == "":
		return names, err
	case !slices.Contains(names, selection.Server):
		return nil, invalid.Errorf("no worker has a server %q; %s", selection.Server, diag.Suggest(selection.Server, names))
	}
	return []string{selection.Server}, nil
}

// Catalog implements backend.Servers.
func (s *Servers) Catalog(ctx context.Context, selection servers.Selection, _ string) (*schemas.Catalog, error) {
	answer, err := s.Client.ask(ctx, namedServers(selection.Server, nil, nil), request{Purpose: listTools, Server: selection.Server})
	if err != nil {
		return nil, err
	}
	catalog, err := schemas.ParseCatalog(answer.Catalog)
	if err != nil {
		return nil, err
	}
	for _, server := range catalog.Servers {
		s.listed.Store(server.Name, server)
	}
	return catalog, nil
}

// Site implements backend.Servers.
func (s *Servers) Site(ctx context.Context, selection servers.Selection) (value.Object, error) {
	answer, err := s.Client.ask(ctx, namedServers(selection.Server, nil, nil), request{Purpose: readSite, Server: selection.Server})
	if err != nil {
		return nil, err
	}
	return answer.Site, nil
}

// Check implements backend.Servers.
func (s *Servers) Check(ctx context.Context, check backend.CheckRequest) (*backend.Checked, error) {
	if check.SiteFile != "" {
		return nil, invalid.Errorf("on Temporal a site file comes from the worker's config, so --site cannot apply")
	}
	pinned := &engine.Pinned{Source: check.Pinned.Source, Used: check.Pinned.Used, Server: check.Pinned.Server}
	answer, err := s.Client.ask(ctx, namedServers(pinned.Server, check.Plan, check.Bound), request{Purpose: checkPlan, Bound: check.Bound, Pinned: pinned})
	if err != nil {
		return nil, err
	}
	catalog, err := schemas.ParseCatalog(answer.Catalog)
	if err != nil {
		return nil, err
	}
	// The worker checked its own copy of the plan. This binds ours.
	faults := check.Plan.Check(catalog)
	if faults.Invalid() {
		return nil, faults
	}
	return &backend.Checked{Plan: check.Plan, Warnings: faults, Catalog: catalog, Servers: answer.Servers, Model: answer.Model,
		Site: answer.Site, SiteErr: answer.SiteFailure.Err(), SecretErr: answer.SecretFailure.Err()}, nil
}

// Read implements backend.Servers.
func (s *Servers) Read(ctx context.Context, run *engine.State, server string, call schemas.Call, setup ...schemas.Call) (any, error) {
	bound := bindCall(&engine.Call{Server: server, Tool: call.Tool, Args: call.Args, Timeout: run.Servers[server].CallTimeout(), Setup: setup}, run.Pinned, run.Servers)
	answer, err := s.Client.ask(ctx, namedServers(run.Pinned.Server, nil, run.Servers), request{Purpose: readTarget, Call: &bound})
	if err != nil {
		return nil, err
	}
	return answer.Result.Value, nil
}

// DryRun implements backend.Servers.
func (s *Servers) DryRun(ctx context.Context, state *engine.State, purpose backend.DryRun) ([]engine.Event, error) {
	rules, err := s.Client.rules(ctx)
	if err != nil {
		return nil, err
	}
	question := request{Purpose: previewRun, ID: state.ID, Policy: rules,
		Events: []engine.Event{{Kind: engine.KindPinned, At: state.Created, Pinned: state.Pinned}}}
	if purpose == backend.Look {
		question.Purpose = look
	}
	if state.ID != "" {
		events, err := storedEvents(s.Store, state.ID)
		if err != nil {
			return nil, err
		}
		question.Events = events
	}
	answer, err := s.Client.ask(ctx, serversOf(state), question)
	if err != nil {
		return nil, err
	}
	for _, event := range answer.Events {
		state.Apply(event)
	}
	return answer.Events, nil
}

func storedEvents(open func() (*checkpoints.Store, error), id string) ([]engine.Event, error) {
	store, err := open()
	if err != nil {
		return nil, err
	}
	var events []engine.Event
	_, err = store.History(id, func(event engine.Event) { events = append(events, event) })
	return events, err
}

// Connections implements backend.Servers.
func (s *Servers) Connections(ctx context.Context, selection servers.Selection) ([]servers.Status, error) {
	sites, err := s.Client.directory(ctx)
	var statuses []servers.Status
	for _, site := range slices.Sorted(maps.Keys(sites)) {
		for _, name := range sites[site] {
			status := servers.Status{Name: name, Address: "through the worker of site " + site}
			if server, isListed := s.listed.Load(name); isListed {
				status.Open = &servers.Open{Server: server.(*schemas.Server)}
			}
			if selection.Server == "" || selection.Server == name {
				statuses = append(statuses, status)
			}
		}
	}
	return statuses, err
}

// Ping implements backend.Servers. A worker lists its servers afresh for every request.
func (s *Servers) Ping(ctx context.Context, selection servers.Selection) error {
	_, err := s.Catalog(ctx, selection, "")
	return err
}

// Disconnect implements backend.Servers. The connection is the worker's, so this only forgets the listing.
func (s *Servers) Disconnect(_ servers.Selection, name string) error {
	s.listed.Delete(name)
	return nil
}

// Examine implements backend.Servers.
func (s *Servers) Examine(ctx context.Context, selection servers.Selection) (findings []backend.Finding) {
	sites, err := s.Client.directory(ctx)
	if err != nil {
		findings = append(findings, backend.Failed("temporal", err))
	}
	for _, site := range slices.Sorted(maps.Keys(sites)) {
		finding := backend.Finding{Check: "site " + site, Health: backend.Healthy, Message: "a worker serves " + strings.Join(sites[site], ", ")}
		if !s.Client.hasWorker(ctx, site) {
			finding.Health = backend.Broken
			finding.Message = "no worker has been heard from lately"
			finding.Hint = "start `nmcp worker` there or, if the site is retired, end the workflow " + sitePrefix + site
		}
		findings = append(findings, finding)
	}
	settings, err := s.Client.Config()
	if err == nil && len(settings.Servers) > 0 {
		findings = append(findings, s.Local.Examine(ctx, selection)...)
	}
	return findings
}
