package app

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"nmcp/internal/building/niagara"
	"nmcp/internal/building/sim"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/diag"
	"nmcp/internal/runner"
	"nmcp/internal/servers"
	"nmcp/steps"
)

// simulatedName is the simulated station's name where the plan gives it no other.
const simulatedName = "sim"

// world is where a run happens: the configured servers in real time, or the
// simulated station in its own.
type world struct {
	pool      *servers.Pool
	clock     runner.Clock
	simulated bool
}

// sleep lets time pass, which on the simulated station takes none.
func (w *world) sleep(d time.Duration) {
	if w.clock.Skip == nil {
		time.Sleep(d)
		return
	}
	// A clock that cannot be moved shows in the readings that follow.
	_ = w.clock.Skip(w.clock.Now().Add(d))
}

type worldKey struct {
	simulated bool
	// name is what the simulated station is called.
	name string
	// config keeps a run on the servers that it began with when the settings change.
	config *config.Config
}

// world is the real one, or the simulated one with its station under the given name.
func (a *App) world(simulated bool, name string) (*world, error) {
	loaded, err := a.config()
	if err != nil {
		return nil, err
	}
	key := worldKey{config: loaded}
	if simulated {
		key = worldKey{simulated: true, name: cmp.Or(name, simulatedName)}
	}
	options := a.connectOptions(loaded)
	var station *sim.Station
	if simulated {
		if station, err = a.station(); err != nil {
			return nil, err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.worlds[key] != nil:
	case simulated:
		options.Transport = station.Transport()
		entry := config.Server{Name: key.name, Transport: config.HTTP, URL: sim.URL, Token: station.Token()}
		a.worlds[key] = &world{servers.NewPool([]config.Server{entry}, options, ""), runner.Clock{Now: station.Now, Skip: station.AdvanceTo}, true}
	default:
		pool := servers.NewPool(loaded.Servers, options, filepath.Join(loaded.StateDir, "tools"))
		a.worlds[key] = &world{pool, runner.Clock{Now: time.Now}, false}
	}
	return a.worlds[key], nil
}

func (a *App) connectOptions(loaded *config.Config) connect.Options {
	return connect.Options{Version: a.options.Version, Log: a.log(), Getenv: loaded.Getenv, StateDir: loaded.StateDir,
		Progress: a.options.Progress, Elicit: a.options.Elicit, Notice: a.options.Warn, Vendor: niagara.Vendor()}
}

// here is the world that the global flags ask for, and the servers in it that they mean.
func (a *App) here() (*world, []string, error) {
	w, err := a.world(a.options.Simulated, a.options.Server)
	if err != nil {
		return nil, nil, err
	}
	names := w.pool.Names()
	switch {
	case len(names) == 0:
		return nil, nil, servers.ErrNone
	case a.options.Server == "":
		return w, names, nil
	case !slices.Contains(names, a.options.Server):
		return nil, nil, invalidf("--server: the config has no server %q; %s", a.options.Server, diag.Suggest(a.options.Server, names))
	}
	return w, []string{a.options.Server}, nil
}

func (a *App) simDir() (string, error) {
	dir, err := a.stateDir()
	return filepath.Join(dir, "sim"), err
}

func (a *App) openStation() (*sim.Station, error) {
	dir, err := a.simDir()
	if err != nil {
		return nil, err
	}
	station, err := sim.Open(dir)
	if err == nil {
		a.closeLater(station)
	}
	return station, err
}

// Station is the simulated station that --sim uses.
func (a *App) Station() (*sim.Station, error) { return a.station() }

// now is the time in a run's world.
func (a *App) now(simulated bool) (time.Time, error) {
	if !simulated {
		return time.Now().UTC(), nil
	}
	station, err := a.station()
	if err != nil {
		return time.Time{}, err
	}
	return station.Now().UTC(), nil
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

// ResetStation makes a new simulated building, with faults given as EQUIPMENT:KIND[=VALUE].
func (a *App) ResetStation(scenario sim.Scenario, faults []string) error {
	for _, text := range faults {
		fault, err := sim.ParseFault(text)
		if err != nil {
			return Invalid(err)
		}
		scenario.Faults = append(scenario.Faults, fault)
	}
	dir, err := a.simDir()
	if err == nil {
		err = sim.Reset(dir, scenario)
	}
	if errors.Is(err, sim.ErrScenario) {
		return Invalid(err)
	}
	return err
}
