package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"nmcp/internal/inert"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	HTML     Format = "html"
	CSV      Format = "csv"
	XLSX     Format = "xlsx"
	Markdown Format = "md"
	JSON     Format = "json"
)

// ParseFormat reads a format's name or a file's extension.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimPrefix(name, "."))); format {
	case HTML, CSV, XLSX, Markdown, JSON:
		return format, nil
	case "htm":
		return HTML, nil
	case "markdown":
		return Markdown, nil
	}
	return "", fmt.Errorf("a report is html, csv, xlsx, md or json, not %q", name)
}

// Options says how a report is written.
type Options struct {
	// Format is HTML unless it is set.
	Format Format
	// Project names the building or job.
	Project string
	// Full prints every subject that passed in full, however many there are.
	Full bool
}

// Document is the report of a run or of a project.
type Document interface {
	Write(w io.Writer, options Options) error
	// FileName is the name to save it under.
	FileName(format Format) string
}

// FileName is the name to save the report under.
func (r *Report) FileName(format Format) string { return fmt.Sprintf("report-%s.%s", r.ID, format) }

// FileName is the name to save the report under. A picked log does not take the name of the whole report.
func (p *Project) FileName(format Format) string {
	name := "project-report"
	if p.Filter.Open {
		name += "-open"
	}
	if p.Filter.Trade != "" {
		name += "-" + strings.ToLower(notInFileName.ReplaceAllString(p.Filter.Trade, "-"))
	}
	return name + "." + string(format)
}

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Write writes the report.
func (r *Report) Write(w io.Writer, options Options) error {
	switch options.Format {
	case HTML, "":
		return writeHTML(w, "report", newPage(r, options))
	case CSV:
		return writeCSV(w, r.csvTable())
	case XLSX:
		return writeXLSX(w, r.Marks(), r.summaryTable(options), r.tables(XLSX))
	case Markdown:
		return writeMarkdown(w, r.Marks(), r.summaryTable(options), r.tables(Markdown))
	case JSON:
		return writeJSON(w, struct {
			Project string `json:"project,omitempty"`
			*Report
		}{options.Project, r})
	}
	return fmt.Errorf("there is no report format %q", options.Format)
}

// Write writes the report.
func (p *Project) Write(w io.Writer, options Options) error {
	switch options.Format {
	case HTML, "":
		return writeHTML(w, "project", newProjectPage(p, options))
	case CSV:
		return writeCSV(w, p.csvTable())
	case XLSX:
		return writeXLSX(w, p.Marks(), p.summaryTable(options), p.tables(XLSX))
	case Markdown:
		return writeMarkdown(w, p.Marks(), p.summaryTable(options), p.tables(Markdown))
	case JSON:
		return writeJSON(w, struct {
			Name string `json:"project,omitempty"`
			*Project
		}{options.Project, p})
	}
	return fmt.Errorf("there is no report format %q", options.Format)
}

func writeJSON(w io.Writer, document any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, inert.JSON(text.String()))
	return err
}
