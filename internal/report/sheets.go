package report

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"nmcp/internal/inert"
	"nmcp/internal/value"
)

func writeCSV(w io.Writer, t table) error {
	// Without the mark, Excel takes UTF-8 for the local code page.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	rows := [][]string{t.header}
	for _, cells := range t.rows {
		var row []string
		for _, cell := range cells {
			row = append(row, inert.Cell(value.Text(cell)))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// workbook is a file being written, and its styles.
type workbook struct {
	*excelize.File
	// marks head every sheet.
	marks                 []string
	heading, body, moment int
}

func writeXLSX(w io.Writer, marks []string, summary table, tables []table) error {
	book := &workbook{File: excelize.NewFile(), marks: marks}
	defer book.Close()
	top, layout := &excelize.Alignment{Vertical: "top", Horizontal: "left", WrapText: true}, "yyyy-mm-dd hh:mm:ss"
	var errs [4]error
	book.heading, errs[0] = book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true},
		Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E8ECF1"}}})
	book.body, errs[1] = book.NewStyle(&excelize.Style{Alignment: top})
	book.moment, errs[2] = book.NewStyle(&excelize.Style{Alignment: top, CustomNumFmt: &layout})
	errs[3] = book.SetSheetName("Sheet1", summary.name)
	err := errors.Join(errs[:]...)
	if err == nil {
		err = book.addSheet(summary.name, summary)
	}
	for _, t := range tables {
		if err == nil && (len(t.rows) > 0 || t.name == issuesName) {
			err = book.addSheet(book.freeName(t.name), t)
		}
	}
	if err != nil {
		return err
	}
	return book.Write(w)
}

var notInSheetName = regexp.MustCompile(`[^A-Za-z0-9 ,()._-]+`)

// freeName makes a table's name one that Excel takes for a sheet, and that no other sheet has.
func (b *workbook) freeName(name string) string {
	name = notInSheetName.ReplaceAllString(inert.Line(name), " ")
	for n := 1; ; n++ {
		suffix := ""
		if n > 1 {
			suffix = fmt.Sprintf(" %d", n)
		}
		free := strings.TrimSpace(name[:min(len(name), excelize.MaxSheetNameLength-len(suffix))]) + suffix
		if index, _ := b.GetSheetIndex(free); index < 0 {
			return free
		}
	}
}

// addSheet writes text as text cells, which are never read as formulas.
func (b *workbook) addSheet(name string, t table) error {
	if _, err := b.NewSheet(name); err != nil {
		return err
	}
	sheet, err := b.NewStreamWriter(name)
	if err != nil {
		return err
	}
	var rows [][]any
	if len(b.marks) > 0 {
		rows = append(rows, []any{inert.Line(strings.Join(b.marks, " "))})
	}
	if name != t.name {
		rows = append(rows, []any{inert.Line(t.name)})
	}
	var header []any
	for i, name := range t.header {
		header = append(header, excelize.Cell{StyleID: b.heading, Value: inert.Line(name)})
		err = errors.Join(err, sheet.SetColWidth(i+1, i+1, t.width(i)))
	}
	rows = append(rows, header)
	below, _ := excelize.CoordinatesToCellName(1, len(rows)+1)
	err = errors.Join(err, sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: len(rows), TopLeftCell: below, ActivePane: "bottomLeft"}))
	for _, cells := range t.rows {
		rows = append(rows, b.rows(cells)...)
	}
	if len(rows) > excelize.TotalRows {
		return errors.New("the " + t.name + " do not fit on one sheet; the JSON report has them all")
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		first, _ := excelize.CoordinatesToCellName(1, i+1)
		err = sheet.SetRow(first, rows[i])
	}
	return errors.Join(err, sheet.Flush())
}

// maxCellText is half of what Excel keeps in a cell, since it counts some characters twice.
const maxCellText = excelize.TotalCellChars / 2

// rows gives one row of a table. Text that is too long for a cell goes on in the cells below.
func (b *workbook) rows(cells []any) [][]any {
	rows := [][]any{make([]any, len(cells))}
	for x, v := range cells {
		switch v := v.(type) {
		case string:
			for y, part := range slices.Collect(slices.Chunk([]rune(inert.Line(v)), maxCellText)) {
				if y == len(rows) {
					rows = append(rows, make([]any, len(cells)))
				}
				rows[y][x] = excelize.Cell{StyleID: b.body, Value: string(part)}
			}
		case time.Time:
			rows[0][x] = excelize.Cell{StyleID: b.moment, Value: v}
		default:
			rows[0][x] = excelize.Cell{StyleID: b.body, Value: v}
		}
	}
	return rows
}

func (t table) width(column int) float64 {
	widest := len(t.header[column])
	if slices.Contains(contractorColumns, t.header[column]) {
		// There is room to write in it.
		widest *= 2
	}
	for _, row := range t.rows[:min(len(t.rows), 200)] {
		widest = max(widest, len(value.Text(row[column])))
	}
	return float64(min(widest+3, 64))
}
