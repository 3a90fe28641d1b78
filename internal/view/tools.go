package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
	"nmcp/internal/library"
	"nmcp/internal/value"
	"nmcp/schemas"
)

func effect(tool *schemas.Tool) Styled {
	if tool.Write {
		return yellow("write")
	}
	return green("read")
}

func firstSentence(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if sentence, _, found := strings.Cut(line, ". "); found {
		return sentence + "."
	}
	return line
}

// Tools lists each server's tools.
func Tools(p *Printer, catalog *schemas.Catalog) {
	for i, server := range catalog.Servers {
		var rows [][]Styled
		writes := 0
		for _, tool := range server.Tools {
			if tool.Write {
				writes++
			}
			rows = append(rows, []Styled{effect(tool), plain(tool.Name), faint(brief(firstSentence(tool.Description), 80))})
		}
		if i > 0 {
			p.Line("")
		}
		p.Line("%s (%s %s): %s, %s", bold(server.Name), server.Product, server.Version, Count(len(server.Tools)-writes, "read"), Count(writes, "write"))
		p.table("  ", make([]string, 3), rows)
	}
}

// Tool prints one tool, with its arguments and result.
func Tool(p *Printer, tool *schemas.Tool) {
	p.Line("%s on %s: a %s (%s)", bold(tool.Name), tool.Server.Name, effect(tool), tool.Why)
	p.Text("  ", tool.Description)
	p.Text("  ", tool.Notes)
	if tool.Write && !tool.HasUndo() {
		p.Line("  No profile says how to undo it.")
	}
	p.Line("\n%s", bold("Arguments"))
	var rows [][]Styled
	for _, argument := range tool.Arguments() {
		rows = append(rows, schemaRows(argument.Name, argument.Required, argument.Description, argument.Schema, 0)...)
	}
	if len(rows) == 0 {
		p.Line("  none")
	}
	p.table("  ", make([]string, 4), rows)
	if tool.Output != nil {
		p.Line("\n%s\n  %s", bold("Result"), expression.TypeOf(tool.Output.Document()))
	}
}

// schemaRows is a row for a value, and indented rows for its fields.
func schemaRows(name string, required bool, description string, schema *schemas.Schema, depth int) [][]Styled {
	const deepest = 3
	document, _ := schema.Document().(map[string]any)
	var limits []string
	for _, keyword := range []string{"enum", "const", "default", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "pattern", "format"} {
		if v, set := document[keyword]; set {
			limits = append(limits, keyword+" "+brief(value.JSON(v), sentenceLimit))
		}
	}
	need := faint("optional")
	if required {
		need = plain("required")
	}
	kind, inner := cmp.Or(strings.Join(schema.Types(), " or "), "any"), schema
	if schema.Items() != nil {
		inner = schema.Items()
		kind = "list of " + cmp.Or(strings.Join(inner.Types(), " or "), "any")
	}
	if description == "" {
		description, _ = document["description"].(string)
	}
	rows := [][]Styled{{plain(strings.Repeat("  ", depth) + name), plain(kind), need,
		join([]Styled{plain(strings.Join(strings.Fields(description), " ")), faint(strings.Join(limits, ", "))}, " ")}}
	fields, _ := inner.Document().(map[string]any)
	properties, _ := fields["properties"].(map[string]any)
	needed, _ := fields["required"].([]any)
	for _, field := range slices.Sorted(maps.Keys(properties)) {
		if depth < deepest {
			rows = append(rows, schemaRows(field, slices.Contains(needed, any(field)), "", inner.Property(field), depth+1)...)
		}
	}
	return rows
}

// Playbooks lists the playbooks.
func Playbooks(p *Printer, playbooks []library.Playbook) {
	var rows [][]Styled
	for _, playbook := range playbooks {
		origin := Styled("")
		if !playbook.BuiltIn() {
			origin = faint(playbook.Source.Name)
		}
		rows = append(rows, []Styled{bold(playbook.Name), plain(firstSentence(playbook.Plan.Description)), origin})
	}
	p.table("", make([]string, 3), rows)
}

// Diagnostics prints each fault with its source line and its fix.
func Diagnostics(p *Printer, faults diag.List) {
	for _, fault := range faults {
		paint := red
		if fault.Severity == diag.Warning {
			paint = yellow
		}
		lines := fault.Lines()
		p.Line("%s", paint(lines[0]))
		for _, line := range lines[1:] {
			p.Line("%s", line)
		}
	}
}

// Field is the prompt for one field of a server's question.
func Field(name string, schema map[string]any) Styled {
	var hints []string
	for _, keyword := range []string{"description", "type", "enum", "default"} {
		if v, set := schema[keyword]; set && keyword == "default" {
			hints = append(hints, "default "+value.Text(v))
		} else if set {
			hints = append(hints, value.Text(v))
		}
	}
	return Format("  %s %s:", bold(name), faint("("+strings.Join(hints, "; ")+")"))
}
