package station

import (
	"context"
	"errors"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/building/niagara"
	"nmcp/internal/diag"
	"nmcp/schemas"
)

// CheckORDs finds the ORDs that a plan spells out for its writes, and that none of its stations has.
func CheckORDs(ctx context.Context, pinned *engine.Pinned, checked *backend.Checked, read func(context.Context, string, schemas.Call) (any, error)) (diag.List, error) {
	var stations []niagara.ReadFunc
	for _, server := range checked.Catalog.Servers {
		if server.Tool(niagara.ComponentRead) == nil {
			continue
		}
		stations = append(stations, func(ctx context.Context, tool string, args map[string]any) (any, bool, error) {
			result, err := read(ctx, server.Name, schemas.Call{Tool: tool, Args: args})
			if _, refused := errors.AsType[backend.RefusedError](err); refused {
				return nil, true, nil
			}
			return result, false, err
		})
	}
	return niagara.CheckORDs(ctx, pinned.Source, pinned.Used, checked.Plan, stations...)
}
