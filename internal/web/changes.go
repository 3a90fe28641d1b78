package web

import (
	"slices"
	"strings"

	"nmcp/internal/report"
)

// changes is what one run did to its systems, by what became of each target.
type changes struct {
	Lasting, Released, Doubtful capped[change]
}

// change is one target, with the item that it was changed for, unless its own name says that.
type change struct {
	*report.Change
	Item string
}

// changesOf leaves out the changes of the earlier tests, which the report of a retest has too.
func changesOf(results *report.Report) changes {
	var lasting, released, doubtful []change
	for _, subject := range results.Subjects {
		for _, attempt := range subject.Attempts {
			if attempt.Run != results.ID && !results.Fleet {
				continue
			}
			for _, made := range attempt.Changes {
				row := change{made, subject.Title()}
				if subject.Name == "" || strings.Contains(made.Point, subject.Name) {
					row.Item = subject.Server
				}
				switch {
				case made.Fate.Lasts():
					lasting = append(lasting, row)
				case made.Fate.Released():
					released = append(released, row)
				case made.Fate.Doubtful() && !made.Settled.IsZero():
					// One that is not settled is on its way, or has a card that asks about it.
					doubtful = append(doubtful, row)
				}
			}
		}
	}
	return changes{inOrder(lasting), inOrder(released), inOrder(doubtful)}
}

func inOrder(list []change) capped[change] {
	slices.SortStableFunc(list, func(a, b change) int { return a.Settled.Compare(b.Settled) })
	return capOf(list)
}
