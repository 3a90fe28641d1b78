package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"nmcp/internal/diag"
)

type workbook struct {
	*reader
	file   *excelize.File
	styles map[int]style
}

type style struct{ struck, date, clock, percent bool }

func (r *reader) readWorkbook(data []byte) (sheet string, rows []row) {
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		var size uint64
		for _, part := range archive.File {
			size += min(part.UncompressedSize64, maxUnzipped+1)
		}
		if size > maxUnzipped {
			r.tooLarge("unzipped, the workbook is over the limit of %d MiB", maxUnzipped>>20)
			return "", nil
		}
	}
	// With both limits alike, nothing is unzipped to disk.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped})
	if err != nil {
		r.unreadable(err)
		return "", nil
	}
	defer file.Close()
	if !r.fits(0, widestSpan(file)) {
		return "", nil
	}
	w := workbook{reader: r, file: file, styles: map[int]style{}}
	sheet = w.chooseSheet()
	if r.failed() {
		return "", nil
	}
	rows = w.scan(sheet, maxRows+1)
	if !r.failed() {
		r.unreadable(w.refine(sheet, rows))
	}
	return sheet, rows
}

var cellColumn = regexp.MustCompile(`^ r="([A-Z]+)`)

// widestSpan counts the cells that excelize would make of the largest sheet: in each row, all up to the last
// that the file lists. That one may be empty and only formatted, and far to the right.
func widestSpan(file *excelize.File) (most int) {
	file.Pkg.Range(func(name, content any) bool {
		cells := 0
		if data, ok := content.([]byte); ok && strings.Contains(name.(string), "worksheets/") {
			for line := range bytes.SplitSeq(data, []byte("row>")) {
				if last := cellColumn.FindSubmatch(line[max(bytes.LastIndex(line, []byte(` r="`)), 0):]); last != nil {
					column, _ := excelize.ColumnNameToNumber(string(last[1]))
					cells += max(column, 0)
				}
			}
		}
		most = max(most, cells)
		return true
	})
	return most
}

func (r *reader) unreadable(err error) {
	if err != nil {
		r.fail(place{}, "unreadable", "open it in a spreadsheet, and save it again as .xlsx or CSV UTF-8", "the workbook cannot be read: %v", err)
	}
}

// chooseSheet takes the one visible sheet that has the input's columns.
func (w workbook) chooseSheet() string {
	all := w.file.GetSheetList()
	if len(all) == 0 {
		w.fail(place{}, "unreadable", saveAsText, "the file is a zip archive, but not an .xlsx workbook")
		return ""
	}
	if w.Sheet != "" {
		i := slices.IndexFunc(all, func(name string) bool { return strings.EqualFold(trim(name), trim(w.Sheet)) })
		if i < 0 {
			w.fail(place{}, "bad-option", diag.Suggest(w.Sheet, all), "the workbook has no sheet %s", quote(w.Sheet))
			return ""
		}
		return all[i]
	}
	likeliest, most := all[0], -1
	var fitting, lists []string // a sheet of one column is more likely notes, unless it names a field
	for _, name := range all {
		if visible, _ := w.file.GetSheetVisible(name); !visible {
			continue
		}
		rows := w.scan(name, w.HeaderRow+headerSearch)
		h := w.findHeader(rows)
		switch {
		case h == nil || h.end == len(rows) || len(h.missing(w.shape)) > 0:
		case h.matched == 0 && len(h.columns) == 1:
			lists = append(lists, name)
		default:
			fitting = append(fitting, name)
		}
		if h != nil && h.matched > most {
			likeliest, most = name, h.matched
		} else if most < 0 && len(rows) > 0 {
			likeliest, most = name, 0
		}
	}
	if fitting == nil {
		fitting = lists
	}
	if len(fitting) > 1 {
		w.fail(place{}, "ambiguous", "say which with --sheet NAME", "several sheets could be the table: %s", quoteAll(fitting))
	}
	return append(fitting, likeliest)[0]
}

// scan streams a sheet's stored values, which is cheap and shows its size before it is loaded whole.
func (w workbook) scan(sheet string, enough int) (rows []row) {
	stream, err := w.file.Rows(sheet)
	if err != nil {
		w.unreadable(err)
		return nil
	}
	defer stream.Close()
	for number, cells := 1, 0; len(rows) < enough && stream.Next(); number++ {
		next := row{number: number, hidden: stream.GetRowOpts().Hidden}
		values, err := stream.Columns(excelize.Options{RawCellValue: true})
		w.unreadable(err)
		if err != nil {
			return nil
		}
		for _, v := range values {
			next.cells = append(next.cells, cell{text: trim(v)})
		}
		if len(next.filled()) > 0 {
			rows = append(rows, next)
		}
		cells += len(values)
		if !w.fits(len(rows), cells) {
			return nil
		}
	}
	w.unreadable(stream.Error())
	return rows
}

// refine adds what the stored values do not show: how they are displayed, and which cells are merged.
func (w workbook) refine(sheet string, rows []row) error {
	shown, err := w.file.GetRows(sheet)
	if err != nil {
		return err
	}
	merged, err := w.file.GetMergeCells(sheet, true)
	if err != nil {
		return err
	}
	// excelize looks through every merged range for each cell that it is asked about.
	const mostMerged = 2000
	for _, line := range rows {
		var texts []string
		if line.number <= len(shown) {
			texts = shown[line.number-1]
		}
		for i := range line.cells {
			c, text := &line.cells[i], ""
			if i < len(texts) {
				text = trim(texts[i])
			}
			if c.text != "" || len(merged) <= mostMerged {
				err = cmp.Or(err, w.refineCell(sheet, place{line.number, i + 1}, c, text))
			}
		}
	}
	w.spread(merged, rows)
	return err
}

var storedNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

func (w workbook) refineCell(sheet string, at place, c *cell, shown string) error {
	name, err := excelize.CoordinatesToCellName(at.column, at.row)
	if err != nil {
		return err
	}
	isText := func() bool {
		kind, _ := w.file.GetCellType(sheet, name)
		return kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset
	}
	if c.text == "" {
		formula, err := w.file.GetCellFormula(sheet, name)
		c.uncalculated = formula != "" && !isText()
		return err
	}
	s, err := w.style(sheet, name)
	stored := c.text
	c.text, c.struck = cmp.Or(shown, stored), s.struck
	if !storedNumber.MatchString(stored) || shown == "TRUE" || shown == "FALSE" || (twoWays.MatchString(stored) || s.date || s.clock || s.percent) && isText() {
		return err
	}
	amount, _ := strconv.ParseFloat(stored, 64)
	switch {
	case s.date:
		c.date = w.date(amount)
	case s.clock && amount < 1:
		c.text = strings.TrimSuffix(time.Time{}.Add(time.Duration(amount*24*float64(time.Hour))).Round(time.Second).Format(time.TimeOnly), ":00")
	case s.clock:
	case s.percent:
		const digitsKept = 15 // by Excel
		c.number = strconv.FormatFloat(amount*100, 'g', digitsKept, 64)
	case strings.Contains(c.text, "E+"):
		c.number, c.text = stored, strconv.FormatFloat(amount, 'f', -1, 64)
	default:
		c.number = stored
	}
	return err
}

func (w workbook) date(serial float64) string {
	properties, _ := w.file.GetWorkbookProps()
	moment, _ := excelize.ExcelDateToTime(serial, properties.Date1904 != nil && *properties.Date1904)
	return strings.TrimSuffix(moment.Round(time.Second).Format(time.DateTime), " 00:00:00")
}

// literals are the parts of a number format that are shown as they are, or not at all.
var literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)

func (w workbook) style(sheet, cell string) (style, error) {
	id, err := w.file.GetCellStyle(sheet, cell)
	if s, known := w.styles[id]; known || err != nil {
		return s, err
	}
	var s style
	if full, err := w.file.GetStyle(id); err == nil { // a workbook need have no styles
		// The numbers of the built-in formats are those of ECMA-376, 18.8.30.
		n := full.NumFmt
		s = style{
			struck: full.Font != nil && full.Font.Strike, percent: n == 9 || n == 10,
			date: n >= 14 && n <= 17 || n == 22 || n >= 27 && n <= 36 || n >= 50 && n <= 58, clock: n >= 18 && n <= 21 || n >= 45 && n <= 47,
		}
		if full.CustomNumFmt != nil {
			format := literals.ReplaceAllString(strings.ToLower(*full.CustomNumFmt), "")
			s.percent, s.clock = strings.Contains(format, "%"), strings.Contains(format, ":")
			s.date = !strings.ContainsAny(format, "0#?") && (strings.ContainsAny(format, "dy") || strings.Contains(format, "mmm"))
		}
	}
	w.styles[id] = s
	return s, nil
}

// spread gives each cell of a merged range the value that the range shows.
func (w workbook) spread(merged []excelize.MergeCell, rows []row) {
	cells := 0
	for _, m := range merged {
		left, top, _ := excelize.CellNameToCoordinates(m.GetStartAxis())
		right, bottom, _ := excelize.CellNameToCoordinates(m.GetEndAxis())
		first, found := slices.BinarySearchFunc(rows, top, func(r row, number int) int { return r.number - number })
		if !found || left < 1 {
			continue
		}
		shown := rows[first].at(left - 1)
		for i := first; i < len(rows) && rows[i].number <= bottom && shown.text != ""; i++ {
			cells += right
			if !w.fits(0, cells) {
				return
			}
			rows[i].cells = append(rows[i].cells, make([]cell, max(right-len(rows[i].cells), 0))...)
			for column := left; column <= right; column++ {
				shown.spans = column > left
				rows[i].cells[column-1] = shown
			}
		}
	}
}
