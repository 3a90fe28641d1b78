// Command peer makes the benchmark's writes as the floor, DBOS or a bare Temporal workflow does:
//
//	peer floor|DBOS|Temporal URL DATABASE WRITES PARALLEL
//
// Temporal's DATABASE is the address of its server.
package main

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"net/http"
	"os"
	"strconv"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	_ "github.com/mattn/go-sqlite3" // the driver that nmcp uses
)

// job is the keys 1 to writes, written so many at once.
type job struct {
	server           *client.Client
	database         string
	writes, parallel int
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 5 {
		return errors.New("usage: peer floor|DBOS|Temporal URL DATABASE WRITES PARALLEL")
	}
	writes, badWrites := strconv.Atoi(args[3])
	parallel, badParallel := strconv.Atoi(args[4])
	// Go's default of two kept connections would slow a peer that has sixteen calls open.
	keeping := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: parallel}}
	server, err := client.NewStreamableHttpClient(args[1], transport.WithHTTPBasicClient(keeping))
	err = errors.Join(err, badWrites, badParallel)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := server.Start(ctx); err != nil {
		return err
	}
	if _, err := server.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: args[0], Version: "1"}}}); err != nil {
		return err
	}
	j := job{server, args[2], writes, parallel}
	switch args[0] {
	case "DBOS":
		return j.dbos(ctx)
	case "Temporal":
		return j.temporal(ctx)
	}
	return j.floor(ctx)
}

func (j job) set(ctx context.Context, key int) (string, error) {
	result, err := j.server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "set", Arguments: map[string]any{"key": key, "value": 1}}})
	if err != nil {
		return "", err
	}
	return mcp.GetTextFromContent(result.Content[0]), nil
}

// floor is the least that a durable write can cost: the call, and one synced row.
func (j job) floor(ctx context.Context) error {
	db, err := sql.Open("sqlite3", j.database+"?_journal_mode=WAL&_synchronous=FULL")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE results (key INTEGER PRIMARY KEY, result TEXT)"); err != nil {
		return err
	}
	insert, err := db.Prepare("INSERT INTO results VALUES (?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for key := 1; key <= j.writes && err == nil; key++ {
		var result string
		result, err = j.set(ctx, key)
		if err == nil {
			_, err = insert.Exec(key, result)
		}
	}
	return err
}
