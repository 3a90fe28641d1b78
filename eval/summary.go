package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"nmcp/planner"
)

// result is how one contestant did on one case.
type result struct {
	request
	who    string
	cost   planner.Cost
	faults []string
	// unanswered is set if the replay ran out of replies.
	unanswered bool
}

func (r result) tokens() int { return r.cost.Usage.Input + r.cost.Usage.Output }

func (r result) String() string {
	verdict := "right"
	switch {
	case r.unanswered:
		return fmt.Sprintf("%-22s %-4s  %v", r.Name, r.who, errNoReply)
	case len(r.faults) > 0:
		verdict = "WRONG: " + strings.Join(r.faults, "; ")
	case r.cost.Repairs > 0:
		verdict = "right after repair"
	}
	return fmt.Sprintf("%-22s %-4s %3d calls %9d tokens  %s", r.Name, r.who, r.cost.Calls, r.tokens(), verdict)
}

func summarise(out io.Writer, results []result, replayed bool) {
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.unanswered })
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n\tcases\tright first time\tright after repair\tmedian calls\ttokens")
	for _, who := range []string{planning.name, looping.name} {
		var calls []int
		var first, right, tokens int
		for _, r := range results {
			if r.who != who {
				continue
			}
			calls, tokens = append(calls, r.cost.Calls), tokens+r.tokens()
			if len(r.faults) == 0 {
				right++
				first += 1 - min(r.cost.Repairs, 1)
			}
		}
		slices.Sort(calls)
		if len(calls) > 0 {
			share := func(n int) string { return fmt.Sprintf("%d (%d%%)", n, n*100/len(calls)) }
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%d\t%d\n", who, len(calls), share(first), share(right), calls[len(calls)/2], tokens)
		}
	}
	table.Flush()
	var jobs, planned, looped int
	for i, r := range results {
		if i > 0 && r.Building && r.Name == results[i-1].Name {
			jobs, planned, looped = jobs+1, planned+results[i-1].tokens(), looped+r.tokens()
		}
	}
	if looped > 0 {
		fmt.Fprintf(out, "\nOn %d jobs over all 24 boxes, nmcp used %.3f of the loop's tokens.\n", jobs, float64(planned)/float64(looped))
	}
	if replayed {
		fmt.Fprintln(out, "The replies were replayed, and the tokens are estimated.")
	}
}
