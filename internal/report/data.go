package report

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"nmcp/internal/value"
)

// shortList is how many values of a list still read well on one line.
const shortList = 8

// asTable gives a field that holds rows as a table: a list of objects, a long list, or an object of lists or objects.
func (f Field) asTable() (t table, isTable bool) {
	switch v := f.Value.(type) {
	case []any:
		if len(v) > shortList || slices.ContainsFunc(v, isObject) {
			return tableOf(f.Label(), v), true
		}
	case map[string]any:
		entries := fields(v)
		if slices.ContainsFunc(entries, Field.isNested) || len(entries) > shortList {
			return keyedTable(f.Label(), entries), true
		}
	}
	return table{}, false
}

func isObject(v any) bool { return object(v) != nil }

func (f Field) isNested() bool {
	_, isList := f.Value.([]any)
	return isList || isObject(f.Value)
}

// tableOf has a column for each key of any row. A row that is no object goes in a column with the table's name.
func tableOf(name string, list []any) table {
	rows := make([]map[string]any, len(list))
	var columns []string
	for i, element := range list {
		rows[i] = object(element)
		if rows[i] == nil {
			rows[i] = map[string]any{name: element}
		}
		for column := range rows[i] {
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	slices.SortFunc(columns, value.CompareColumns)
	t := table{name: name}
	for _, column := range columns {
		t.header = append(t.header, label(column))
	}
	for _, row := range rows {
		cells := make([]any, len(columns))
		for i, column := range columns {
			cells[i] = ""
			if v, has := row[column]; has {
				cells[i] = cell(v)
			}
		}
		t.add(cells...)
	}
	return t
}

// keyedTable has a row for each entry of an object, with its key in the first column.
func keyedTable(name string, entries []Field) table {
	values := make([]any, len(entries))
	for i, entry := range entries {
		values[i] = entry.Value
	}
	t := tableOf(name, values)
	t.header = slices.Insert(t.header, 0, "item")
	for i, entry := range entries {
		t.rows[i] = slices.Insert(t.rows[i], 0, any(entry.Name))
	}
	return t
}

// cell leaves a number as one, so that a spreadsheet can sort it.
func cell(v any) any {
	switch v.(type) {
	case int, float64:
		return v
	}
	return display(v)
}

// Brief is the field's value, or its size if it has a table of its own.
func (f Field) Brief() string {
	if t, isTable := f.asTable(); isTable {
		return plural(len(t.rows), "row") + ", in a table of their own"
	}
	return f.Text()
}

// dataTables gives the outputs and inputs that hold rows. A table that an earlier run had too is given once.
func (r *Report) dataTables() (tables []table) {
	shown := map[string]bool{}
	add := func(run *Run, kind string, field Field) {
		t, isTable := field.asTable()
		content := kind + field.Name + run.Server + field.Text()
		if !isTable || shown[content] {
			return
		}
		shown[content] = true
		t.name += " (" + kind + ")"
		if len(r.Runs) > 1 {
			t.name += ", " + cmp.Or(run.Server, run.ID)
		}
		tables = append(tables, t)
	}
	for _, run := range r.Runs {
		for _, field := range run.Outputs {
			add(run, "output", field)
		}
	}
	for _, run := range r.Runs {
		for _, field := range run.Inputs {
			add(run, "input", field)
		}
	}
	return tables
}

// longWord is the most characters that a word can have before it may be broken to fit a column.
const longWord = 24

func hasLongWord(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool { return utf8.RuneCountInString(word) > longWord })
}
