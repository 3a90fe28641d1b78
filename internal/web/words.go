package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"

	"nmcp/internal/diag"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/internal/view"
)

// words are the functions that templates put values into words with.
var words = template.FuncMap{
	"lines": lines, "pretty": pretty, "tone": tone, "place": place,
	"exact": view.Exact, "text": value.Text, "brief": view.Brief, "count": view.Count,
	"fold": runs.Fold, "rows": firstRows, "tally": view.Tally, "argument": view.Argument, "hunks": view.Hunks,
	"excerpt": excerpt, "sentence": view.Sentence, "span": runs.Span,
	"asIs":          func(text string) verbatim { return verbatim(text) },
	"only":          func(w runs.Write) []runs.Write { return []runs.Write{w} },
	"worstFirst":    worstFirst,
	"whoAndHow":     view.WhoAndHow,
	"oldToNew":      view.OldToNew,
	"query":         url.QueryEscape,
	"hasPrefix":     strings.HasPrefix,
	"restOfStretch": view.RestOfStretch,
	"holdNotice":    func() string { return runs.HoldNotice },
	"spaced":        func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"clock":         view.Clock,
	"links":         func() []link { return menu },
}

type link struct{ Address, Title string }

var menu = []link{{"/inbox", "Inbox"}, {"/equipment", "Equipment"}, {"/chat", "Chat"}, {"/playbooks", "Playbooks"}, {"/runs", "Runs"}, {"/reports", "Reports"}, {"/audit", "Audit"},
	{"/servers", "Servers"}, {"/memory", "Memory"}, {"/settings", "Settings"}, {"/help", "Help"}}

// lines is text of many lines, each made safe.
func lines(text string) verbatim {
	var safeLines []string
	for line := range strings.Lines(text) {
		safeLines = append(safeLines, view.Safe(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return verbatim(strings.Join(safeLines, "\n"))
}

// excerpt is a fault's source line, with a mark under its place.
func excerpt(fault diag.Diagnostic) verbatim {
	fault.Hint = ""
	return lines(strings.Join(fault.Lines()[1:], "\n"))
}

// pretty is a value over as many lines as it needs, up to what a page can bear.
func pretty(v any) verbatim {
	const longest = 100_000
	text, isText := v.(string)
	if !isText {
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(value.JSON(v)), "", "  ") // It has just been encoded.
		text = indented.String()
	}
	if head, omitted := value.Cut(text, longest); omitted > 0 {
		text = fmt.Sprintf("%s\n… and %d more bytes, which `nmcp show --json` gives", head, len(text)-len(head))
	}
	return lines(text)
}

// shownRows is as much of a table as a page can bear, and the number of rows past that.
type shownRows struct {
	value.Rows
	More int
}

// firstRows is nil for a value that is no table.
func firstRows(v any) *shownRows {
	const most = 1000
	rows := cmp.Or(value.AsRows(v), asColumn(v))
	if rows == nil {
		return nil
	}
	kept := min(len(rows.Cells), most)
	return &shownRows{value.Rows{Header: rows.Header, Cells: rows.Cells[:kept]}, len(rows.Cells) - kept}
}

// asColumn gives a list of plain values a row each. It is nil for any other value.
func asColumn(v any) *value.Rows {
	list, isList := v.([]any)
	if !isList {
		return nil
	}
	rows := &value.Rows{}
	for _, item := range list {
		switch item.(type) {
		case nil, []any, map[string]any:
			return nil
		}
		rows.Cells = append(rows.Cells, []string{value.Text(item)})
	}
	return rows
}

// loopItem matches the address of a step in a loop, as in boxes[VAV-101]/damper.
var loopItem = regexp.MustCompile(`^[^\[]*\[([^\]]+)\](.*)$`)

// place names where a remark about a step belongs: by the item alone, if the step is a whole item of a loop.
func place(address string) string {
	parts := loopItem.FindStringSubmatch(address)
	if parts == nil || parts[2] != "" {
		return address
	}
	return parts[1]
}

var tones = map[string]string{
	"done": "good", "pass": "good", "approved": "good", "allowed": "good", "ok": "good", "applied": "good", "restored": "good",
	"running": "busy", "cancelling": "busy", "stopping": "busy", "under way": "busy",
	"awaiting_approval": "warn", "awaiting_answer": "warn", "rejected": "warn", "interrupted": "warn", "marginal": "warn", "deferred": "warn", "warning": "warn",
	"failed": "bad", "fail": "bad", "aborted": "bad", "inconclusive": "bad", "in_doubt": "bad", "needs_attention": "bad", "denied": "bad", "error": "bad",
}

// tone is the colour of a status, verdict, approval state or severity.
func tone(name any) string {
	if tone, coloured := tones[fmt.Sprint(name)]; coloured {
		return tone
	}
	return "calm"
}
