// Command server is `nmcp serve --http` for the conformance suite, which cannot
// send a token: it adds one to each request. It prints its address, and serves
// the simulated station from an empty folder until it is interrupted.
package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"nmcp/internal/app"
	"nmcp/internal/listen"
	"nmcp/internal/mcpserver"
	"nmcp/internal/servers"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	home, err := os.MkdirTemp("", "nmcp-conformance-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	assistant, err := app.New(app.Options{Home: home, Selection: servers.Selection{Simulated: true}}).Assistant(nil)
	if err != nil {
		return err
	}
	defer assistant.Close()
	server, err := mcpserver.New(context.Background(), mcpserver.Options{Assistant: assistant, Version: "conformance"})
	if err != nil {
		return err
	}
	listener, err := listen.Open(listen.Options{MaxBody: mcpserver.MaxMessage})
	if err != nil {
		return err
	}
	token := listen.NewToken()
	handler := server.Handler(ctx, token)
	fmt.Println(listener.URL() + mcpserver.StreamablePath)
	return listener.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+string(token))
		handler.ServeHTTP(w, r)
	}))
}
