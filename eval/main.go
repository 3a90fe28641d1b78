// Command eval puts requests to a model, through nmcp's planner and through a
// plain tool-calling loop, and judges each by what came of it.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
)

// options is what the flags say.
type options struct {
	only *regexp.Regexp
	// replay is a folder of replies that stand in for the model, and record one to keep the model's in.
	replay, record string
	// prompts is a folder for the prompts that replay has no reply to.
	prompts string
	// servers is where npm has put the MCP servers.
	servers  string
	baseline bool
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.TextVar(o.only, "only", o.only, "take only the cases whose name matches this pattern")
	flag.StringVar(&o.replay, "replay", "", "take replies from this folder, and ask no model")
	flag.StringVar(&o.record, "record", "", "keep the model's replies in this folder")
	flag.StringVar(&o.prompts, "prompts", "", "with -replay, write the prompts that have no reply to this folder")
	flag.StringVar(&o.servers, "servers", "testdata/npm/node_modules/@modelcontextprotocol", "the folder of the npm servers")
	flag.BoolVar(&o.baseline, "baseline", true, "run the tool-calling loop too")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context) error {
	cases, err := loadCases()
	if err != nil {
		return err
	}
	contestants := []contestant{planning}
	if o.baseline {
		contestants = append(contestants, looping)
	}
	var results []result
	for _, c := range cases {
		for _, who := range contestants {
			if !o.only.MatchString(c.Name) {
				continue
			}
			r, err := o.try(ctx, c, who)
			if err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
			fmt.Println(r)
			results = append(results, r)
		}
	}
	summarise(os.Stdout, results, o.replay != "")
	return nil
}
