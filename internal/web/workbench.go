// Package web is the workbench that nmcp ui serves: pages drawn on the server,
// whose forms and live parts htmx sends and fetches. Every rule about plans and
// runs is in the services that it is handed.
package web

import (
	"context"
	"net/http"

	"nmcp/internal/app"
	"nmcp/internal/invalid"
	"nmcp/internal/listen"
	"nmcp/internal/notice"
	"nmcp/internal/runs"
)

// Workbench is the pages, and the runs that were started from them.
type Workbench struct {
	*renderer
	app        *app.App
	background *runs.Background
	listener   *listen.Listener
	auth       auth
	notices    *notices
	// unshown holds the warnings that wait for the next page.
	unshown *notice.List
	turns   *turns
}

// Open takes the port. Serve has to be called to give it up. The services must
// be Confined. warnings is where they put what belongs to no one request.
func Open(services *app.App, warnings *notice.List, where listen.Options) (*Workbench, error) {
	where.MaxBody = maxRequest
	listener, err := listen.Open(where)
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	services.Runs.How = how
	return &Workbench{
		renderer: newRenderer(services.Records.Flags), app: services, background: runs.NewBackground(services.Runs, nil),
		listener: listener, auth: newAuth(listener), notices: newNotices(), unshown: warnings, turns: newTurns(),
	}, nil
}

// Link is the address that signs a browser in.
func (wb *Workbench) Link() string { return wb.listener.URL() + "/?token=" + string(wb.auth.token) }

// Serve answers until ctx ends. It then stops its runs, and returns once they have restored what they held.
func (wb *Workbench) Serve(ctx context.Context) error {
	defer wb.background.Close()
	// Restoring does not wait for slow requests to end.
	defer context.AfterFunc(ctx, wb.background.Close)()
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", wb.signIn)
	mux.Handle("/", wb.signedIn(wb.routes()))
	return wb.listener.Serve(ctx, guarded(mux))
}
