package value

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxColumns keeps objects that share few fields from becoming a table of empty cells.
const maxColumns = 30

// leadingColumns say what a row is about, and so come first. An object does not keep the order of its keys.
var leadingColumns = []string{"row", "name", "equipment", "box", "subject", "key", "id", "room", "point", "result"}

// CompareColumns orders the columns of a table of objects.
func CompareColumns(a, b string) int { return cmp.Or(columnRank(a)-columnRank(b), cmp.Compare(a, b)) }

func columnRank(column string) int {
	if rank := slices.Index(leadingColumns, column); rank >= 0 {
		return rank
	}
	switch {
	case IsAddress(column):
		// An address is long, and is read last.
		return len(leadingColumns) + 2
	case column == "unit":
		// It follows the value.
		return len(leadingColumns) + 1
	}
	return len(leadingColumns)
}

// IsAddress reports whether a field of that name says where something is, in a machine's terms.
func IsAddress(name string) bool { return slices.Contains([]string{"ord", "url", "path"}, name) }

// Rows is a value laid out as a table. The Header is nil for the fields of one object.
type Rows struct {
	Header []string
	Cells  [][]string
}

// AsRows lays out a list of objects, an object of objects or of lists, or the fields of an object.
// It is nil for any other value, and for one that nests so deep that a cell would hide its structure.
func AsRows(v any) *Rows {
	switch v := v.(type) {
	case []any:
		return listRows(v, nil)
	case map[string]any:
		names := slices.Sorted(maps.Keys(v))
		var fields []any
		for _, name := range names {
			fields = append(fields, v[name])
		}
		if rows := listRows(fields, names); rows != nil || len(v) == 0 {
			return rows
		}
		if rows := groupedRows(fields, names); rows != nil {
			return rows
		}
		rows := &Rows{}
		for i, field := range fields {
			if !IsScalar(field) {
				return nil
			}
			rows.Cells = append(rows.Cells, []string{names[i], scalarCell(field)})
		}
		return rows
	}
	return nil
}

// groupedRows gives each item of each list a row, which starts with that list's label.
func groupedRows(lists []any, names []string) *Rows {
	var items []any
	var labels []string
	for i, field := range lists {
		list, _ := field.([]any)
		if len(list) == 0 {
			// A label with no row would be lost.
			return nil
		}
		items = append(items, list...)
		labels = append(labels, slices.Repeat(names[i:i+1], len(list))...)
	}
	if slices.ContainsFunc(items, func(item any) bool { return !IsScalar(item) }) {
		return listRows(items, labels)
	}
	rows := &Rows{}
	for i, item := range items {
		rows.Cells = append(rows.Cells, []string{labels[i], scalarCell(item)})
	}
	return rows
}

// listRows gives each object a row, which starts with its label if there are labels.
func listRows(list []any, labels []string) *Rows {
	columns := columnsOf(list)
	if columns == nil {
		return nil
	}
	rows := &Rows{Header: columns}
	if labels != nil {
		rows.Header = append([]string{""}, columns...)
	}
	for i, item := range list {
		var row []string
		if labels != nil {
			row = append(row, labels[i])
		}
		for _, column := range columns {
			text, fits := cell(item.(map[string]any)[column])
			if !fits {
				return nil
			}
			row = append(row, text)
		}
		rows.Cells = append(rows.Cells, row)
	}
	return rows
}

// columnsOf is nil unless all the items are objects, with a few fields between them.
func columnsOf(list []any) []string {
	seen := map[string]bool{}
	for _, item := range list {
		fields, isObject := item.(map[string]any)
		for name := range fields {
			seen[name] = true
		}
		if !isObject || len(seen) > maxColumns {
			return nil
		}
	}
	return slices.SortedFunc(maps.Keys(seen), CompareColumns)
}

// cell is the text of a scalar, or of a list or an object of scalars.
func cell(v any) (text string, fits bool) {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, scalarCell(item))
		}
		return strings.Join(parts, ", "), !slices.ContainsFunc(v, func(item any) bool { return !IsScalar(item) })
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if !IsScalar(v[name]) {
				return "", false
			}
			parts = append(parts, name+": "+scalarCell(v[name]))
		}
		return strings.Join(parts, "; "), true
	}
	return scalarCell(v), IsScalar(v)
}

// IsScalar is false for text of many lines too, which needs more room than a cell has.
func IsScalar(v any) bool {
	switch v := v.(type) {
	case []any, map[string]any:
		return false
	case string:
		return !strings.Contains(v, "\n")
	}
	return true
}

func scalarCell(v any) string {
	if v == nil {
		return ""
	}
	return Text(v)
}
