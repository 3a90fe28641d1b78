package table

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/diag"
)

func (r *reader) readRows(h *header, body []row) []any {
	body = r.dataRows(h, body)
	if len(body) == 0 && !r.failed() {
		r.fail(place{row: h.rows[0].number}, "no-rows", "if this is not the header, give its number with --header-row N", "no rows follow the header")
	}
	used := slices.DeleteFunc(slices.Clone(h.columns), func(c *column) bool { return c.field == nil })
	if !r.fits(len(body), len(body)*len(used)) {
		return nil
	}
	for _, c := range used {
		r.inferTypes(c, body)
	}
	r.inferDecimals(used, body)
	tag := r.tagColumn(h, used)
	rows := make([]any, 0, len(body))
	for _, line := range body {
		before := r.counts[diag.Error]
		object := r.object(used, line)
		for _, one := range r.expand(tag, line, object) {
			if r.counts[diag.Error] == before {
				r.validate(h, line, one)
			}
			rows = append(rows, one)
		}
		if !r.fits(len(rows), 0) {
			break
		}
	}
	for _, c := range used {
		if c.field.types != nil && c.field.unit == "" && c.unit != "" && r.shape.field(c.field.name+unitSuffix) == nil {
			r.warn(place{}, "assumed", "make sure that the plan expects that unit", "%s is in %s, and the input does not say what unit %s is in", c, c.unit, c.field.name)
		}
	}
	return rows
}

var (
	total = regexp.MustCompile(`(?i)^((grand |sub-? ?)?totals?|sum):?$`)
	note  = regexp.MustCompile(`(?i)^(#|\*|//|\x60{3}|(general )?notes?\b|remarks?\b|source:|(generated|printed|exported|created) |page \d|end of |\(?\d+ (rows?|records?)\b)`)
)

// dataRows leaves out what is laid out among the rows but is not one of them.
func (r *reader) dataRows(h *header, body []row) (data []row) {
	width := len(h.columns)
	for width > 0 && h.columns[width-1].header == "" && h.columns[width-1].field == nil {
		width--
	}
	usual := usualLength(h, body)
	previous := h.rows[len(h.rows)-1].number
	inNotes := false
	for _, line := range body {
		filled, what := line.filled(), ""
		isAlone := len(filled) == 1 && width > 1
		isProse := isAlone && line.number > previous+1 && len(strings.Fields(filled[0].text)) > 3
		previous, inNotes = line.number, isAlone && (inNotes || isProse || note.MatchString(filled[0].text))
		switch {
		case len(filled) == 0 || !slices.ContainsFunc(filled, func(c cell) bool { return !isBlank(c) }):
			continue
		case inNotes, isAlone && slices.ContainsFunc(line.cells, func(c cell) bool { return c.spans }):
			what = "a note or heading"
		case total.MatchString(filled[0].text):
			what = "a total"
		case slices.ContainsFunc(h.rows, line.repeats):
			what = "the header again"
		case r.delimiter != 0 && r.overflows(line, width, usual):
			r.fail(place{line.number, width + 1}, "bad-row", "put quotes round a cell that holds the delimiter, as in \"1,000\", or give the column a header",
				"it has more cells than the header, so they may be under the wrong columns")
			continue
		default:
			data = append(data, line)
			continue
		}
		r.warn(place{row: line.number}, "skipped-row", "", "%s is left out as %s", quote(filled[0].text), what)
	}
	return data
}

func (line row) repeats(header row) bool {
	for i := range max(len(line.cells), len(header.cells)) {
		if !strings.EqualFold(line.at(i).text, header.at(i).text) {
			return false
		}
	}
	return true
}

// usualLength is how many cells most rows have, counting the empty ones that a delimiter at the end gives.
func usualLength(h *header, body []row) int {
	counts := map[int]int{len(h.columns): 1}
	for _, line := range body {
		counts[len(line.cells)]++
	}
	usual := len(h.columns)
	for _, length := range slices.Sorted(maps.Keys(counts)) {
		if length > usual && counts[length] > counts[usual] {
			usual = length
		}
	}
	return usual
}

var splitNumber = regexp.MustCompile(`(^|,)-?\d+,\d`)

// overflows reports whether a delimiter inside a cell has pushed the others along, even if only a blank one fell off the end.
func (r *reader) overflows(line row, width, usual int) bool {
	if len(line.cells) <= width {
		return false
	}
	var texts []string
	for _, c := range line.cells {
		texts = append(texts, c.text)
	}
	return strings.Join(texts[width:], "") != "" || r.delimiter == ',' && len(texts) > usual && splitNumber.MatchString(strings.Join(texts, ","))
}

func (r *reader) object(columns []*column, line row) map[string]any {
	object, struck := map[string]any{}, false
	for _, c := range columns {
		one, at := line.at(c.index), place{line.number, c.index + 1}
		if isBlank(one) {
			continue
		}
		if v := r.valueOf(c, at, one); v != nil {
			object[c.field.name] = v
		}
		if one.struck && !struck {
			struck = true
			r.warn(at, "hidden-row", "delete it if it is not meant", "%s is struck out, and is read all the same", quote(one.text))
		}
	}
	for _, c := range columns {
		name := c.field.name + unitSuffix
		if c.unit != "" && object[c.field.name] != nil && object[name] == nil && r.shape.field(name) != nil {
			object[name] = c.unit
		}
	}
	if line.hidden {
		r.warn(place{row: line.number}, "hidden-row", "delete it if it is not meant", "it is hidden, and is read all the same")
	}
	if r.shape.numbered {
		object[rowField] = line.number
	}
	return object
}

func (r *reader) validate(h *header, line row, object map[string]any) {
	blank := false
	for _, f := range r.shape.fields {
		if c := h.columnOf(f); f.required && object[f.name] == nil {
			blank = true
			r.fail(place{line.number, c.index + 1}, "bad-row", "fill it in, or delete the row", "%s has no value, and %s is required", c, f.name)
		}
	}
	for _, violation := range r.shape.schema.Validate(object) {
		at := place{row: line.number}
		if len(violation.Path) > 0 {
			if i := slices.IndexFunc(h.columns, func(c *column) bool { return c.field != nil && c.field.name == violation.Path[0] }); i >= 0 {
				at.column = i + 1
			}
		}
		if !blank || violation.Keyword != "required" {
			r.fail(at, "bad-row", "", "%s", violation)
		}
	}
}
