// Package equipment shows a station as its units: what they read now, their trends, their last results and
// what can be run on them. It reaches stations through backend.Servers, and sends no write.
package equipment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/internal/building/readiness"
	"nmcp/internal/building/site"
	"nmcp/internal/building/station"
	"nmcp/internal/config"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/steps"
)

// siteLife is how long a site serves that had to be asked for, since one page makes several requests.
const siteLife = 15 * time.Second

// Service is safe for concurrent use.
type Service struct {
	Records *runs.Records
	Plans   *runs.Plans
	Library *library.Library
	Sites   *station.Sites
	Config  func() (*config.Config, error)
	// ConfigFile is the config's path, and NameSiteFile sets a server's site there.
	ConfigFile   func() (string, error)
	NameSiteFile func(server, file string) error
	// Sleep waits for a controller to answer.
	Sleep func(time.Duration)

	sites     cache[string, value.Object]
	values    cache[unitKey, *Values]
	unpolled  cache[unitKey, []string]
	questions cache[string, questionList]
	results   cache[string, *runResults]
}

type unitKey struct{ server, ord, name string }

// Station is one server's equipment.
type Station struct {
	// Server is empty if none is configured. Servers lists those that could be shown.
	Server  string
	Servers []string
	// File is the site file, if it is on this machine. Only then can its questions be answered.
	File string
	// CanDiscover is set if this machine can write the site file.
	CanDiscover bool
	// OnWorker is set if a worker reaches the station.
	OnWorker bool
	// Down is why the site could not be asked for.
	Down  error
	Units []*Unit

	service *Service
	// site is what plans see, and is nil if there is no site file.
	site value.Object
	// file is nil unless File is set.
	file *site.Site
}

// Station gives the equipment of a server or, with no name, of the first that has a site file.
// With a site file on this machine, it calls no server.
func (s *Service) Station(ctx context.Context, server string) (*Station, error) {
	names, err := s.serverNames(ctx)
	if errors.Is(err, servers.ErrNone) || err == nil && len(names) == 0 {
		return &Station{}, nil
	}
	if err != nil {
		return nil, err
	}
	settings, err := s.Config()
	if err != nil {
		return nil, err
	}
	if server == "" {
		server = likeliest(names, settings)
	}
	if !slices.Contains(names, server) {
		return nil, invalid.Errorf("there is no server %q; %s", server, diag.Suggest(server, names))
	}
	found := &Station{Server: server, Servers: names, service: s}
	if err := found.load(ctx, settings); err != nil {
		return nil, err
	}
	found.Units = unitsOf(found.site)
	return found, nil
}

func (s *Service) serverNames(ctx context.Context) ([]string, error) {
	selection := s.Records.Selection
	if selection.OnExports() {
		// Asking would read the site file, which may have yet to be written.
		return []string{cmp.Or(selection.Server, servers.ExportsName)}, nil
	}
	return s.Records.Selected().Servers.Names(ctx, selection)
}

// likeliest prefers a server with a site file, and then one that is no program.
func likeliest(names []string, settings *config.Config) string {
	atURL := ""
	for _, server := range settings.Servers {
		switch {
		case !slices.Contains(names, server.Name):
		case server.Site != "":
			return server.Name
		case server.URL != "":
			atURL = cmp.Or(atURL, server.Name)
		}
	}
	return cmp.Or(atURL, names[0])
}

// selection is the global flags, narrowed to this station.
func (st *Station) selection() servers.Selection {
	selection := st.service.Records.Selection
	selection.Server = st.Server
	return selection
}

func (st *Station) load(ctx context.Context, settings *config.Config) error {
	selection := st.selection()
	isHere := !selection.InProcess() && slices.ContainsFunc(settings.Servers, func(server config.Server) bool { return server.Name == st.Server })
	file, err := st.service.Sites.OnDisk(selection)
	if err != nil {
		return err
	}
	st.CanDiscover = isHere || file.Path != ""
	st.OnWorker = !selection.InProcess() && settings.Temporal != nil
	switch {
	case file.Site != nil:
		st.File, st.file, st.site = file.Path, file.Site, file.Value()
	case file.Path != "", isHere && !st.OnWorker:
		// There is no site file yet, and nobody else to ask for one.
	default:
		st.site, st.Down = st.service.sites.get(st.Server, siteLife, func() (value.Object, error) { return st.askForSite(ctx) })
		st.CanDiscover = st.CanDiscover && st.site == nil
	}
	return nil
}

// askForSite gets the site of a worker's station, of the simulator or of exports.
func (st *Station) askForSite(ctx context.Context) (value.Object, error) {
	reach := st.service.Records.Selected().Servers
	found, err := reach.Site(ctx, st.selection())
	if err == nil && found == nil {
		// A station that is down has no site either.
		err = reach.Ping(ctx, st.selection())
	}
	return found, err
}

// HasSite reports whether the station's equipment is known.
func (st *Station) HasSite() bool { return st.site != nil }

// identity is the station that the site file describes.
func identity(siteValue value.Object) site.Station {
	described := object(siteValue["station"])
	return site.Station{Name: text(described["name"]), HostID: text(described["host_id"])}
}

// playbooks lists those that can run on this kind of server.
func (st *Station) playbooks(ctx context.Context) ([]library.Playbook, error) {
	all, err := st.service.Library.Playbooks(ctx)
	if err != nil {
		return nil, err
	}
	return st.service.Sites.Runnable(ctx, st.selection(), all)
}

// Test is a playbook that is meant for a unit.
type Test struct {
	Playbook, Description string
	Ready                 bool
	// Lacks is what the site file has yet to say, and Reason is why else it cannot run.
	Lacks  []string
	Reason string
}

// Tests lists the playbooks for a unit, with those that can run first.
func (st *Station) Tests(ctx context.Context, unit *Unit) ([]Test, error) {
	playbooks, err := st.playbooks(ctx)
	if err != nil {
		return nil, fmt.Errorf("the playbooks cannot be listed: %w", err)
	}
	var ready, rest []Test
	for _, playbook := range playbooks {
		assessed := readiness.AssessOne(st.file, st.site, playbook, unit.Name)
		test := Test{Playbook: playbook.Name, Description: playbook.Plan.Description, Ready: len(assessed.Ready) > 0}
		for _, lack := range assessed.Lacks {
			test.Lacks = append(test.Lacks, site.RoleWords(lack))
		}
		for reason := range assessed.LeftOut {
			test.Reason = reason
		}
		switch {
		case test.Ready:
			ready = append(ready, test)
		case len(assessed.Waiting)+len(assessed.LeftOut) > 0:
			rest = append(rest, test)
		case takesAnyDevice(playbook.Plan):
			test.Ready = true
			ready = append(ready, test)
		}
	}
	return append(ready, rest...), nil
}

// takesAnyDevice recognises a playbook that finds its equipment on the station, and so needs nothing of the site file.
func takesAnyDevice(plan *steps.Plan) bool {
	return slices.ContainsFunc(plan.Inputs, func(input steps.Input) bool {
		return input.Name == "equipment" && slices.Contains(input.Among, "devices")
	})
}
