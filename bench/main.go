// Command bench times nmcp beside other durable engines. All make the same
// call to the same loopback MCP server, and all sync every commit.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"text/tabwriter"
)

// bench is what the jobs share.
type bench struct {
	// nmcp, peer and langgraph are the contestants' programs.
	nmcp, peer, langgraph string
	rounds                int
	scratch               string
	server                *server
	table                 *tabwriter.Writer
	// moreConfig is added to nmcp's.
	moreConfig string
}

func main() {
	b := &bench{table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	flag.StringVar(&b.nmcp, "nmcp", "bin/nmcp", "the nmcp binary")
	flag.StringVar(&b.peer, "peer", "bin/bench-peer", "the binary of the floors and of DBOS")
	flag.StringVar(&b.langgraph, "langgraph", "bench/langgraph/graph.mjs", "LangGraph's script; empty leaves it out")
	flag.IntVar(&b.rounds, "rounds", 5, "how often each is timed; the median counts")
	folder := flag.String("dir", "bin", "a folder on the disk to measure, for the databases")
	only := flag.String("only", "", "do only the jobs whose name matches this pattern")
	flag.Parse()
	log.SetFlags(0)
	if err := b.run(*folder, *only); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(folder, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	folder, err = filepath.Abs(folder)
	if err != nil {
		return err
	}
	b.scratch, err = os.MkdirTemp(folder, "bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.server = newServer()
	defer b.server.Close()
	fmt.Printf("%s/%s, %d cores, the median of %d\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.rounds)
	for _, job := range []struct {
		name string
		run  func() error
	}{{"sequence", b.sequence}, {"parallel", b.parallel}, {"scale", b.scale}, {"runs", b.runs}, {"validate", b.validate},
		{"results", b.results}, {"growth", b.growth},
		{"temporal", b.temporal},
		{"temporal-parallel", b.temporalParallel}, {"temporal-tuned", b.temporalTuned},
		{"halted", b.halted}, {"listed", b.listed}, {"one-by-one", b.oneByOne}, {"idle", b.idle},
		{"station", b.stationCalls}, {"slow-100ms", b.slowStation("100ms")}, {"slow-300ms", b.slowStation("300ms")}, {"slow-1s", b.slowStation("1s")}} {
		if !wanted.MatchString(job.name) {
			continue
		}
		if err := job.run(); err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
		if err := b.table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) heading(text string) { fmt.Fprintf(b.table, "\n%s\n", text) }

func (b *bench) figure(name, figure string) { fmt.Fprintf(b.table, "  %s\t%s\t\n", name, figure) }

func (b *bench) aim(name, figure, aim string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	fmt.Fprintf(b.table, "  %s\t%s\taim %s: %s\n", name, figure, aim, verdict)
}
