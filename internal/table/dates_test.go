package table_test

import (
	"testing"

	"nmcp/internal/table"
)

func TestDatesAreReadAsPeopleTypeThem(t *testing.T) {
	schema := compile(t, `{type: array, items: {properties: {tag: {type: string}, until: {type: string, format: date}}}}`)
	expect(t, []byte("tag,until\nA,12/25/2026\nB,25-Dec-26\nC,\"March 4, 2027\"\n"), schema, table.Options{}, `
		{"row":2,"tag":"A","until":"2026-12-25"}
		{"row":3,"tag":"B","until":"2026-12-25"}
		{"row":4,"tag":"C","until":"2027-03-04"}`)
	expect(t, []byte("tag,until\nA,3/4/2027\n"), schema, table.Options{}, `
		error bad-row: "3/4/2027" could be 4 March 2027 or 3 April 2027`)
}
