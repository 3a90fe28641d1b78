package web

import (
	"bytes"
	"fmt"
	"net/http"

	"nmcp/internal/invalid"
	"nmcp/internal/report"
)

// reportPolicy lets the report have its own styles and lie in a frame of the workbench, as a page of no origin.
const reportPolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox allow-modals"

func reportPage(r request) (page, error) {
	return r.runTab("report", func(shownRun) (any, error) {
		return []report.Format{report.HTML, report.XLSX, report.CSV, report.Markdown, report.JSON}, nil
	})
}

func (wb *Workbench) sendReport(w http.ResponseWriter, r request) {
	format, err := report.ParseFormat(r.PathValue("format"))
	if err != nil {
		wb.showFault(w, r, invalid.Wrap(err))
		return
	}
	var out bytes.Buffer
	built, err := r.app.Records.Report(r.Context(), r.id())
	if err == nil {
		err = built.Write(&out, report.Options{Format: format})
	}
	if err != nil {
		wb.showFault(w, r, err)
		return
	}
	if format == report.HTML && r.FormValue("download") == "" {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", reportPolicy)
	} else {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="report-%s.%s"`, built.ID, format))
	}
	_, _ = out.WriteTo(w) // The browser has gone.
}
