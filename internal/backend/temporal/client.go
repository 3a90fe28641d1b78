package temporal

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"nmcp/engine"
	"nmcp/internal/config"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/steps"
)

const (
	readTimeout = 30 * time.Second
	// directoryLife is how long the list of sites serves before it is read again.
	directoryLife = 10 * time.Second
)

// Client is a process's link to the Temporal server of the config. It connects
// when it is first used, and is safe for concurrent use.
type Client struct {
	Config func() (*config.Config, error)
	Log    func() *slog.Logger

	mu         sync.Mutex
	connection *connection

	directoryMu sync.Mutex
	sites       map[string][]string
	listedAt    time.Time
}

// connect gives the connection. what names the thing that needs it, for the error if there is none.
func (c *Client) connect(what string) (*connection, error) {
	settings, err := c.Config()
	if err != nil {
		return nil, err
	}
	if settings.Temporal == nil {
		return nil, invalid.Errorf("%s needs a Temporal server, and the config names none; add one such as `temporal: {address: \"localhost:7233\"}`", what)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connection == nil {
		c.connection, err = dial(*settings.Temporal, c.Log())
	}
	return c.connection, invalid.Wrap(err)
}

// Close ends the connection.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connection != nil {
		c.connection.client.Close()
	}
	c.connection = nil
}

// directory lists each site's servers, as its workers have announced them.
func (c *Client) directory(ctx context.Context) (map[string][]string, error) {
	conn, err := c.connect("a site")
	if err != nil {
		return nil, err
	}
	c.directoryMu.Lock()
	defer c.directoryMu.Unlock()
	if len(c.sites) == 0 || time.Since(c.listedAt) > directoryLife {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		c.sites, err = conn.Directory(ctx)
		if err != nil {
			return nil, err
		}
		c.listedAt = time.Now()
	}
	if len(c.sites) == 0 {
		return nil, fmt.Errorf("no worker has yet come to namespace %s; start `nmcp worker` on a machine that can reach the servers", conn.settings.Namespace)
	}
	return c.sites, nil
}

// serverNames names the servers of every site.
func (c *Client) serverNames(ctx context.Context) ([]string, error) {
	sites, err := c.directory(ctx)
	names := slices.Concat(slices.Collect(maps.Values(sites))...)
	slices.Sort(names)
	return slices.Compact(names), err
}

// hasWorker reports false only if the site is known to have no worker.
func (c *Client) hasWorker(ctx context.Context, site string) bool {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	conn, err := c.connect("site " + site)
	if err != nil {
		return true
	}
	attended, err := conn.Attended(ctx, site)
	return attended || err != nil
}

// siteFor is the one site that has all those servers.
func (c *Client) siteFor(ctx context.Context, names []string) (string, error) {
	sites, err := c.directory(ctx)
	if err != nil {
		return "", err
	}
	able := slices.DeleteFunc(slices.Sorted(maps.Keys(sites)), func(site string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(sites[site], name) })
	})
	// A site that was renamed or retired stays in the directory.
	if len(able) > 1 && len(names) > 0 {
		live := slices.DeleteFunc(slices.Clone(able), func(site string) bool { return !c.hasWorker(ctx, site) })
		if len(live) > 0 {
			able = live
		}
	}
	switch {
	case len(able) == 1:
		return able[0], nil
	case len(names) == 0:
		return "", invalid.Errorf("there are %d sites, and nothing says which is meant; choose a server with --server, or several with --on", len(able))
	case len(able) > 1:
		return "", invalid.Errorf("the sites %s and %s both have a server %s; rename it in the config of one's workers", able[0], able[1], names[0])
	}
	known, err := c.serverNames(ctx)
	for _, name := range names {
		if err == nil && !slices.Contains(known, name) {
			err = invalid.Errorf("no worker has a server %q; %s", name, diag.Suggest(name, known))
		}
	}
	return "", cmp.Or(err, invalid.Errorf("a run keeps to one site, and none has all of %s", strings.Join(names, ", ")))
}

// ask puts a request to a worker that has those servers.
func (c *Client) ask(ctx context.Context, names []string, question request) (*response, error) {
	site, err := c.siteFor(ctx, names)
	if err != nil {
		return nil, err
	}
	conn, err := c.connect("site " + site)
	if err != nil {
		return nil, err
	}
	answer, err := conn.Ask(ctx, site, question)
	if err != nil {
		return nil, err
	}
	if answer.Version < protocolVersion {
		return nil, olderWorker(site)
	}
	for _, warning := range answer.Warnings {
		notice.Warnf(ctx, "%s", warning)
	}
	return answer, answer.Failure.Err()
}

// namedServers lists the servers that a run is known to call. The plan may be nil.
func namedServers(server string, plan *steps.Plan, bound map[string]engine.Binding) []string {
	names := append(slices.Collect(maps.Keys(bound)), server)
	if plan != nil {
		for _, ref := range plan.Wanted() {
			names = append(names, ref.Server)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// serversOf is namedServers for a stored run.
func serversOf(state *engine.State) []string {
	plan, _ := steps.Parse(state.Pinned.Source, steps.PinnedLoader(state.Pinned.Used))
	return namedServers(state.Pinned.Server, plan, state.Servers)
}
