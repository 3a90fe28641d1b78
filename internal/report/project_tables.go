package report

import (
	"slices"
	"strings"
)

func (p *Project) summaryTable(options Options) table {
	t := table{name: "Summary", header: []string{"Project report", options.Project}}
	t.addFact("Result", p.Headline())
	t.addFact("Picked", p.Picked())
	for _, caution := range p.Cautions() {
		t.addFact("Caution", caution)
	}
	for _, trade := range p.Trades() {
		t.add("Open issues, "+trade.Name, trade.Open)
	}
	t.addPeople(p.runs())
	t.addFact("Time zone", p.TimeZone)
	return t
}

func (p *Project) testTable() table {
	t := table{name: "Tests", header: []string{"test", "run", "status", "station", "technician", "time", "result", "as left", "related runs"}}
	for _, test := range p.Tests {
		first := test.Runs[0]
		var related []string
		for _, link := range first.Links() {
			related = append(related, link.Name+": "+link.Text())
		}
		technicians := strings.Join(signingOf(test.Runs).Technicians, ", ")
		t.add(test.Name, first.ID, label(string(test.Status)), first.Station(), technicians, test.Period(),
			test.Headline(), test.Aftermath(), strings.Join(related, ". "))
	}
	return t
}

// tables is all that follows the summary. A picked log is for a contractor, and goes without the tests' records.
func (p *Project) tables(format Format) []table {
	tables := []table{issueTable(p.Issues), p.testTable()}
	if p.Filter != (Filter{}) {
		return tables
	}
	var joined, data []table
	for _, test := range p.Tests {
		for i, t := range test.recordTables(format) {
			if i == len(joined) {
				joined = append(joined, table{name: t.name, header: slices.Insert(t.header, 0, "test"), notInMarkdown: t.notInMarkdown})
			}
			for _, row := range t.rows {
				joined[i].add(slices.Insert(row, 0, any(test.Title()))...)
			}
		}
		for _, t := range test.dataTables() {
			t.name += ", " + test.Title()
			data = append(data, t)
		}
	}
	return slices.Concat(tables, joined, data)
}

// csvTable is the issue log. CSV has only this table, so it also has a row for whatever makes the log less than the whole truth.
func (p *Project) csvTable() table {
	t := issueTable(p.Issues)
	t.header = append(t.header, originColumns...)
	for i, issue := range p.Issues {
		t.rows[i] = append(t.rows[i], issue.run.origin()...)
	}
	for _, caution := range p.Cautions() {
		t.addNamed(map[string]any{"finding": caution})
	}
	return t
}
