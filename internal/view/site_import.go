package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/building/site"
	"nmcp/internal/building/station"
)

// Imported prints what a schedule changed, what it could not, and what is still missing.
func Imported(p *Printer, imported *station.Imported) {
	var columns []string
	for _, field := range slices.Sorted(maps.Keys(imported.Columns)) {
		columns = append(columns, fmt.Sprintf("%s from %q", field, imported.Columns[field]))
	}
	p.Line("Read %s.", strings.Join(columns, ", "))
	if len(imported.Unused) > 0 {
		p.Line("%s", faint("Columns not used: "+strings.Join(imported.Unused, ", ")))
	}
	if len(imported.Changed) > 0 {
		p.Line("\n%s", bold("Changed"))
		printChanges(p, imported.Changed, func(c site.Change) string {
			if c.From == "" {
				return c.To
			}
			return c.From + " → " + c.To
		})
	}
	if len(imported.Kept) > 0 {
		p.Line("\n%s", bold("Kept as the site file has it; --replace takes the schedule's"))
		printChanges(p, imported.Kept, func(c site.Change) string { return c.From + ", not " + c.To })
	}
	if len(imported.Unmatched) > 0 {
		p.Line("\n%s", bold("Not used"))
		printUnmatched(p, imported.Unmatched)
	}
	if len(imported.Missing) > 0 {
		p.Line("\n%s", bold("Still missing"))
		for _, key := range slices.Sorted(maps.Keys(imported.Missing)) {
			p.Line("  %s: %s", key, someNames(imported.Missing[key]))
		}
	}
	outcome := fmt.Sprintf("Wrote %s to %s.", Count(len(imported.Changed), "value"), imported.File)
	if len(imported.Changed) == 0 {
		outcome = imported.File + " is unchanged."
	}
	p.Line("\nMatched %d of %s. %s", imported.Matched, Count(imported.Rows, "row"), outcome)
}

// printChanges prints a line for each equipment, whose changes follow one another in the list.
func printChanges(p *Printer, list []site.Change, describe func(site.Change) string) {
	var parts []string
	for i, change := range list {
		parts = append(parts, strings.TrimSpace(change.Key+" "+describe(change)+" "+change.Unit))
		if i+1 == len(list) || list[i+1].Equipment != change.Equipment {
			p.Line("  %s: %s", change.Equipment, strings.Join(parts, "; "))
			parts = nil
		}
	}
}

// printUnmatched prints each reason once, with the rows that it is given for.
func printUnmatched(p *Printer, list []site.Unmatched) {
	var reasons []string
	rows := map[string][]string{}
	for _, left := range list {
		if rows[left.Reason] == nil {
			reasons = append(reasons, left.Reason)
		}
		rows[left.Reason] = append(rows[left.Reason], fmt.Sprintf("%s (row %d)", left.Name, left.Row))
	}
	for _, reason := range reasons {
		p.Line("  %s: %s", strings.Join(rows[reason], ", "), reason)
	}
}

// someNames lists the first few names, and counts the rest.
func someNames(names []string) string {
	const most = 4
	if len(names) <= most+1 {
		return cmp.Or(strings.Join(names, ", "), "nothing")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
