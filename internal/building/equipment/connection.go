package equipment

import (
	"context"
	"errors"
	"fmt"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/building/site"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// DownError says that a station could not be read at all.
type DownError struct {
	Server string
	Err    error
}

func (e *DownError) Error() string { return fmt.Sprintf("%s cannot be reached: %v", e.Server, e.Err) }

func (e *DownError) Unwrap() error { return e.Err }

// connection reads one station, as a run that is bound to it would.
type connection struct {
	servers backend.Servers
	server  string
	state   *engine.State
}

// connect makes sure that the server is up, and is the station that the site file describes.
func (st *Station) connect(ctx context.Context) (*connection, error) {
	// Checking a plan that calls nothing is how a back end says what a name stands for.
	source := steps.Source{Name: "equipment", Text: "steps: [{wait: 1s}]"}
	plan, faults := steps.Parse(source, steps.PinnedLoader(nil))
	if plan == nil {
		return nil, faults
	}
	c := &connection{servers: st.service.Records.Selected().Servers, server: st.Server, state: engine.NewState("")}
	c.state.Pinned = st.service.Plans.New(source)
	c.state.Pinned.Server = st.Server
	checked, err := c.servers.Check(ctx, backend.CheckRequest{Plan: plan, Pinned: c.state.Pinned, Bound: map[string]engine.Binding{st.Server: {}}})
	if err != nil {
		return nil, &DownError{Server: st.Server, Err: err}
	}
	c.state.Servers = checked.Servers
	info, err := c.read(ctx, "nmcp.station.info", value.Object{})
	if err != nil {
		return nil, err
	}
	// Two stations often have the same ORDs, so the other's values would look right.
	described := &site.Site{Station: identity(st.site)}
	return c, invalid.Wrap(described.Describes(site.Station{Name: text(info["stationName"]), HostID: text(info["hostId"])}))
}

// read fails with a backend.RefusedError if the station says no, and otherwise with a *DownError.
func (c *connection) read(ctx context.Context, tool string, args value.Object) (value.Object, error) {
	result, err := c.servers.Read(ctx, c.state, c.server, schemas.Call{Tool: tool, Args: args})
	if err != nil && !isRefused(err) {
		return nil, &DownError{Server: c.server, Err: err}
	}
	return object(result), err
}

func isRefused(err error) bool {
	_, refused := errors.AsType[backend.RefusedError](err)
	return refused
}
