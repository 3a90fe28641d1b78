package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"nmcp/engine"
	"nmcp/internal/building/site"
	"nmcp/internal/servers"
	"nmcp/internal/value"
)

const stationInfo = "nmcp.station.info"

// reading makes read calls on one server, and cannot make a write.
func (w *world) reading(open *servers.Open) site.ReadFunc {
	caller := servers.Caller{Pool: w.pool, Bindings: map[string]engine.Binding{open.Name: open.Binding}}
	return func(ctx context.Context, tool string, args map[string]any) (any, error) {
		reply := caller.Call(ctx, &engine.Call{Server: open.Name, Tool: tool, Args: args, Timeout: 30 * time.Second}, nil)
		if reply.Fault != "" {
			return nil, errors.New(reply.Error)
		}
		return reply.Result, nil
	}
}

// oneStation is the Niagara station that the global flags mean.
func (a *App) oneStation(ctx context.Context) (*world, *servers.Open, error) {
	w, names, err := a.here()
	if errors.Is(err, servers.ErrNone) && a.elsewhere(a.options.Simulated) {
		err = invalidf("a site file is kept where its worker is, so run this on that machine")
	}
	if err != nil {
		return nil, nil, err
	}
	opened := w.pool.OpenAll(ctx, names)
	var stations []*servers.Open
	for _, open := range opened.Up {
		if open.Tool(stationInfo) != nil {
			stations = append(stations, open)
		}
	}
	switch len(stations) {
	case 0:
		return nil, nil, cmp.Or(opened.Err(names), invalidf("no configured server is a Niagara station; add one with `nmcp init`, or use --sim"))
	case 1:
		return w, stations[0], nil
	}
	return nil, nil, invalidf("%s and %s are both stations; choose one with --server", stations[0].Name, stations[1].Name)
}

func loadSite(path string) (*site.Site, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("the site file: %w", err)
	}
	loaded, faults := site.Load(path, data)
	if loaded == nil {
		return nil, faults
	}
	return loaded, nil
}

// Discovery is a site file that has been written.
type Discovery struct {
	*site.Site
	Server, File string
	// Configured is set if the server's site setting names the file already.
	Configured bool
}

// DiscoverSite finds a station's equipment and writes its site file: to path,
// or else to the one that the config names. A file that is there keeps its edits.
func (a *App) DiscoverSite(ctx context.Context, path string, options site.Options) (*Discovery, error) {
	w, open, err := a.oneStation(ctx)
	if err != nil {
		return nil, err
	}
	found := &Discovery{Server: open.Name, File: cmp.Or(path, open.Site, filepath.Base(open.Name)+".site.yaml")}
	absolute, _ := filepath.Abs(found.File)
	found.Configured = absolute == open.Site
	if info, err := os.Stat(found.File); err == nil && info.Size() > 0 {
		if options.Existing, err = loadSite(found.File); err != nil {
			return nil, err
		}
	}
	options.Sleep = w.sleep
	found.Site, err = site.Discover(ctx, w.reading(open), options)
	if errors.Is(err, site.ErrOptions) {
		return nil, Invalid(err)
	}
	if err != nil {
		return nil, err
	}
	return found, replaceFile(found.File, found.YAML(), 0o644)
}

// replaceFile writes a file whole or not at all.
func replaceFile(path string, data []byte, mode os.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(mode), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Site is the site of the station that the global flags mean; nil if it has no site file.
func (a *App) Site(ctx context.Context) (*site.Site, error) {
	w, open, err := a.oneStation(ctx)
	if err != nil {
		return nil, err
	}
	return a.siteOf(ctx, w, open, a.options.SiteFile)
}

// siteOf reads file, or else the server's own site file, and makes sure that it is of this station.
func (a *App) siteOf(ctx context.Context, w *world, open *servers.Open, file string) (*site.Site, error) {
	file = cmp.Or(file, open.Site)
	if file == "" && w.simulated {
		return a.simulatedSite(ctx, w, open)
	}
	if file == "" {
		return nil, nil
	}
	loaded, err := loadSite(file)
	if err != nil || open.Tool(stationInfo) == nil {
		return loaded, err
	}
	result, err := w.reading(open)(ctx, stationInfo, map[string]any{})
	if err != nil {
		return nil, err
	}
	info, _ := result.(map[string]any)
	name, _ := info["stationName"].(string)
	host, _ := info["hostId"].(string)
	if err := loaded.Describes(site.Station{Name: name, HostID: host}); err != nil {
		return nil, invalidf("%s: %w", file, err)
	}
	return loaded, nil
}

// simulatedSite discovers the simulated building, once for each scenario.
func (a *App) simulatedSite(ctx context.Context, w *world, open *servers.Open) (*site.Site, error) {
	station, err := a.station()
	if err != nil {
		return nil, err
	}
	scenario, err := station.Scenario()
	dir, dirErr := a.simDir()
	if err := errors.Join(err, dirErr); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, value.Digest(scenario, a.options.Version)[:16]+".site.yaml")
	if known, err := loadSite(path); err == nil {
		return known, nil
	}
	found, err := site.Discover(ctx, w.reading(open), site.Options{Timezone: "UTC", EveryPoint: len(scenario.Faults) > 0, Sleep: w.sleep})
	if err != nil {
		return nil, err
	}
	outdated, _ := filepath.Glob(filepath.Join(dir, "*.site.yaml"))
	for _, file := range outdated {
		os.Remove(file)
	}
	return found, replaceFile(path, found.YAML(), 0o600)
}

// pinSite keeps with the run the site that its plan reads.
func (a *App) pinSite(ctx context.Context, pinned *engine.Pinned, c *compiled) error {
	read, needed := c.plan.Site()
	if !read {
		return nil
	}
	candidates := c.used
	if len(candidates) == 0 {
		// A plan may read the site and call nothing.
		if _, open, err := a.oneStation(ctx); err == nil {
			candidates = []*servers.Open{open}
		}
	}
	for _, open := range candidates {
		if open.Site == "" && open.Tool(stationInfo) == nil && len(candidates) > 1 {
			continue
		}
		found, err := a.siteOf(ctx, c.world, open, a.options.SiteFile)
		if found != nil {
			pinned.Site = found.Value()
		}
		if found != nil || err != nil {
			return err
		}
	}
	if needed && pinned.Site == nil {
		return invalidf("the plan needs a site file, and its server has none; make one with `nmcp site discover`, review it, and name it as site in the server's config")
	}
	return nil
}
