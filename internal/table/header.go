package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"nmcp/internal/diag"
)

const (
	headerSearch  = 100 // rows
	tallestHeader = 3
)

// header is rows[start:end] read as the names of columns.
type header struct {
	start, end int
	rows       []row
	columns    []*column
	matched    int                  // fields
	rivals     map[*field][]*column // where several columns, or fields, have an equal claim
}

type column struct {
	index  int
	parts  []string // its header's cells from the top, without units
	header string
	keys   [][]string // by which it may be known, the fullest first
	stated string     // the unit in its header
	field  *field

	unit, decimal     string // that its numbers turned out to have
	types             []string
	warned, converted bool
}

func (c *column) letter() string {
	letter, _ := excelize.ColumnNumberToName(c.index + 1)
	return letter
}

func (c *column) String() string {
	if c.header == "" {
		return "column " + c.letter()
	}
	return quote(c.header)
}

func (c *column) describe() Column {
	described := Column{Letter: c.letter(), Header: c.header}
	if c.field != nil {
		described.Field, described.Unit = c.field.name, c.unit
	}
	return described
}

// findHeader finds the rows that name most fields. If there are none to look for, it finds the first that name most columns.
func (r *reader) findHeader(rows []row) (best *header) {
	if r.HeaderRow > 0 {
		if i := slices.IndexFunc(rows, func(line row) bool { return line.number == r.HeaderRow }); i >= 0 {
			return r.headerAt(rows, i)
		}
		return nil
	}
	rows = rows[:min(len(rows), headerSearch)]
	widest := 0
	for _, line := range rows {
		widest = max(widest, len(line.filled()))
	}
	for i, line := range rows {
		if len(r.shape.fields) == 0 && slices.ContainsFunc(line.cells, isAmount) && len(line.filled()) == widest {
			return nil
		}
		h := r.headerAt(rows, i)
		if len(r.shape.fields) == 0 && h.isPlausible(widest) {
			return h
		}
		if h.matched > 0 && (best == nil || h.matched > best.matched || h.matched == best.matched && isCaption(rows[best.start]) && !isCaption(line)) {
			best = h
		}
	}
	return best
}

// isCaption reports whether a row is a title, or a line such as "Project:, Tower".
func isCaption(line row) bool {
	filled := line.filled()
	return len(filled) == 0 || len(filled) == 1 && line.at(0).text != "" || strings.HasSuffix(filled[0].text, ":")
}

func (h *header) isPlausible(widest int) bool {
	named := 0
	for _, c := range h.columns {
		if c.header != "" {
			named++
		}
	}
	return (widest == 1 || !isCaption(h.rows[0])) && 4*named >= 3*widest && !slices.ContainsFunc(h.rows[0].cells, isAmount)
}

// headerAt reads a header from a row, and from those below that go on with it.
func (r *reader) headerAt(rows []row, start int) *header {
	h := r.newHeader(rows, start, start+1)
	for h.end < len(rows) && h.end-start < tallestHeader && rows[h.end].number == rows[h.end-1].number+1 && !isCaption(rows[start]) && hasNoFigures(rows[h.end]) {
		taller := r.newHeader(rows, start, h.end+1)
		if taller.matched < h.matched || taller.matched == h.matched && !continues(rows[h.end-1], rows[h.end]) {
			break
		}
		h = taller
	}
	return h
}

func isUnitCell(c cell) bool {
	name, unit := cutUnit(c.text)
	return name == "" && unit != ""
}

// hasNoFigures reports whether a row has no digits outside its units. A row of data nearly always has some.
func hasNoFigures(line row) bool {
	return !slices.ContainsFunc(line.cells, func(c cell) bool { return strings.ContainsAny(c.text, "0123456789") && !isUnitCell(c) })
}

// continues reports whether the lower row gives units, or divides the upper one's headings.
func continues(upper, lower row) bool {
	var divides, leavesWhole, hasUnits, hasOthers bool
	for i := range max(len(upper.cells), len(lower.cells)) {
		above, below := upper.at(i), lower.at(i)
		switch {
		case below.text == "" || below.text == above.text:
			leavesWhole = leavesWhole || above.text != ""
		case isUnitCell(below):
			hasUnits = true
		default:
			hasOthers = hasOthers || key(below.text) != ""
			divides = divides || above.text == "" || above.spans
		}
	}
	merged := slices.ContainsFunc(upper.cells, func(c cell) bool { return c.spans })
	sparse := upper.at(0).text == "" && 2*len(upper.filled()) <= len(lower.filled())
	return hasUnits && !hasOthers || divides && (leavesWhole || merged || sparse)
}

func (r *reader) newHeader(rows []row, start, end int) *header {
	h := &header{start: start, end: end, rows: rows[start:end], rivals: map[*field][]*column{}}
	width := 0
	for _, line := range h.rows {
		width = max(width, min(len(line.cells), maxColumns))
	}
	headings := make([]string, len(h.rows)) // in each row, the one that may reach over this column
	for i := range width {
		var cells []string
		for level, line := range h.rows {
			divided := slices.ContainsFunc(h.rows[level+1:], func(below row) bool { return below.at(i).text != "" && !isUnitCell(below.at(i)) })
			text := strings.Join(strings.Fields(line.at(i).text), " ")
			if text != "" {
				clear(headings[level:])
			} else if divided {
				text = headings[level]
			}
			headings[level] = ""
			if divided {
				headings[level] = text
			}
			if text != "" && !slices.Contains(cells, text) {
				cells = append(cells, text)
			}
		}
		h.columns = append(h.columns, newColumn(i, cells))
	}
	r.match(h)
	return h
}

func newColumn(index int, cells []string) *column {
	c := &column{index: index, header: strings.Join(cells, " ")}
	for _, text := range cells {
		name, unit := cutUnit(text)
		c.stated = cmp.Or(unit, c.stated)
		if key(name) != "" {
			c.parts = append(c.parts, name)
		}
	}
	backwards := slices.Clone(c.parts)
	slices.Reverse(backwards)
	whole := strings.Join(c.parts, " ")
	c.keys = [][]string{{key(c.header), key(whole), key(strings.Join(backwards, " ")), key(whole + c.stated)}}
	for i := 1; i < len(c.parts); i++ {
		lower := strings.Join(c.parts[i:], " ")
		c.keys = append(c.keys, []string{key(lower), key(lower + c.stated)})
	}
	return c
}

func (c *column) isKnownAs(rank int, keys ...string) bool {
	return rank < len(c.keys) && slices.ContainsFunc(c.keys[rank], func(k string) bool { return k != "" && slices.Contains(keys, k) })
}

// match gives each field its column: by --column, then by a whole header, then by the header's lower rows.
func (r *reader) match(h *header) {
	settled := map[*field]bool{}
	assign := func(f *field, claims func(*column) bool) {
		found := slices.DeleteFunc(slices.Clone(h.columns), func(c *column) bool { return c.field != nil || !claims(c) })
		if settled[f] || len(found) == 0 {
			return
		}
		settled[f] = true
		found[0].field = f
		if len(found) > 1 {
			h.rivals[f] = found
		}
		h.matched++
	}
	for _, name := range sortedKeys(r.Columns) {
		f, wanted := r.shape.field(name), r.Columns[name]
		for rank := range tallestHeader {
			assign(f, func(c *column) bool { return c.isKnownAs(rank, key(wanted)) })
		}
		matched := h.matched
		assign(f, func(c *column) bool { return c.letter() == wanted })
		// Any row has a column of that letter, so it is no sign of the header.
		h.matched, settled[f] = matched, true
	}
	for rank := range tallestHeader {
		for _, f := range r.shape.fields {
			assign(f, func(c *column) bool { return c.isKnownAs(rank, f.keys...) })
		}
	}
}

func (h *header) columnOf(f *field) *column {
	if i := slices.IndexFunc(h.columns, func(c *column) bool { return c.field == f }); i >= 0 {
		return h.columns[i]
	}
	return nil
}

func (h *header) missing(s shape) (fields []*field) {
	return slices.DeleteFunc(slices.Clone(s.fields), func(f *field) bool { return !f.required || h.columnOf(f) != nil })
}

func (h *header) unused() (headers []string) {
	for _, c := range h.columns {
		if c.field == nil && c.header != "" {
			headers = append(headers, c.header)
		}
	}
	return headers
}

func (r *reader) checkHeader(h *header, rows []row) {
	switch {
	case len(rows) == 0:
		r.fail(place{}, "no-rows", "", "the table is empty")
		return
	case h == nil && r.HeaderRow > 0:
		r.fail(place{}, "bad-option", "give --header-row the number of the header's first row", "row %d is blank, or past the end", r.HeaderRow)
		return
	case h == nil && len(r.shape.fields) == 0:
		r.fail(place{}, "no-header", "add one, or give its number with --header-row N", "no row looks like a header")
		return
	case h == nil, len(r.Columns) == 0 && h.matched == 0 && !r.shape.open:
		r.fail(place{}, "no-header", "add a header, or name the columns with --column FIELD=HEADER and their row with --header-row N",
			"no row names any of the fields %s", quoteAll(r.shape.names()))
		return
	}
	for _, f := range r.shape.fields {
		r.checkField(h, f)
	}
	if r.shape.open {
		r.addExtras(h)
	}
}

func (r *reader) checkField(h *header, f *field) {
	at, flag := place{row: h.rows[0].number}, "--column "+f.name
	wanted, given := r.Columns[f.name]
	near, isNear := diag.Nearest(f.name, h.unused())
	switch {
	case h.rivals[f] != nil:
		var rivals []string
		for _, c := range h.rivals[f] {
			rivals = append(rivals, fmt.Sprintf("%s (%s)", c, c.letter()))
		}
		r.fail(at, "ambiguous", fmt.Sprintf("say which with %s=HEADER, or by its letter: %s=%s", flag, flag, h.rivals[f][0].letter()),
			"%s could be column %s", f.name, strings.Join(rivals[:min(len(rivals), 5)], " or "))
	case h.columnOf(f) != nil:
	case given:
		r.fail(at, "bad-option", "the free columns are "+quoteAll(h.unused()), "%s names %s, which is no free column", flag, quote(wanted))
	case f.required:
		r.fail(at, "no-header", fmt.Sprintf("name it with %s=HEADER, or the header's row with --header-row N; the unused columns are %s", flag, cmp.Or(quoteAll(h.unused()), "none")),
			"no column is named for %s", f.name)
	case isNear:
		r.warn(at, "unused-column", "if it is, add "+flag+"=HEADER", "%s is not used; is it %s?", quote(near), f.name)
	}
}

// addExtras gives the other columns fields named for their headers: "Max Flow" is max_flow.
func (r *reader) addExtras(h *header) {
	taken := map[string]bool{rowField: true}
	for _, name := range r.shape.names() {
		taken[name] = true
	}
	for _, c := range h.columns {
		if c.field != nil || c.header == "" {
			continue
		}
		base := cmp.Or(strings.Join(words(cmp.Or(strings.Join(c.parts, " "), c.header)), "_"), strings.ToLower(c.letter()))
		name := base
		for n := 2; taken[name]; n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		c.field = r.shape.extra(name)
		if name != base {
			r.warn(place{h.rows[0].number, c.index + 1}, "assumed", "name it with --column FIELD="+c.letter(), "%s is read as %s, since %s is taken", c, name, base)
		}
	}
}
