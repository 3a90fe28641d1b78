package app

import (
	"context"
	"errors"
	"time"

	"nmcp/engine"
	"nmcp/internal/building/niagara"
	"nmcp/internal/diag"
	"nmcp/internal/servers"
)

// unknownORDs checks the ORDs of a plan against the stations that it calls.
func unknownORDs(ctx context.Context, pinned *engine.Pinned, c *compiled) (diag.List, error) {
	var stations []niagara.ReadFunc
	for _, open := range c.used {
		if open.Tool(niagara.ComponentRead) == nil {
			continue
		}
		caller := servers.Caller{Pool: c.world.pool, Bindings: c.bindings()}
		stations = append(stations, func(ctx context.Context, tool string, args map[string]any) (any, bool, error) {
			reply := caller.Call(ctx, &engine.Call{Server: open.Name, Tool: tool, Args: args, Timeout: 30 * time.Second}, nil)
			refused := reply.Fault == engine.FaultRefused
			if reply.Fault != "" && !refused {
				return nil, false, errors.New(reply.Error)
			}
			return reply.Result, refused, nil
		})
	}
	return niagara.CheckORDs(ctx, pinned.Source, pinned.Used, c.plan, stations...)
}
