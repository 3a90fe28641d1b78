package service

import (
	"regexp"
	"strings"

	"nmcp/internal/building/sim/framework"
)

var (
	forbiddenInBQL = []string{"INSERT", "UPDATE", "DELETE", "SET ", "EXEC ", "EXECUTE", "DROP", "ALTER", "CREATE", "TRUNCATE"}
	// selectStatement is as much of BQL as is simulated.
	selectStatement = regexp.MustCompile(`(?is)^select\s+(.+?)\s+from\s+(\w+:\w+)(?:\s+where\s+([\w.]+)\s*(=|!=|like)\s*'([^']*)')?$`)
)

// triedClasses are what a debug query looks for. Niagara has none of them.
var triedClasses = []string{
	"javax.baja.bql.BqlQuery",
	"javax.baja.bql.BBqlQuery",
	"javax.baja.bql.BQlQuery",
	"javax.baja.query.BBqlQuery",
	"javax.baja.query.BQlQuery",
}

// bqlQuery searches the whole station: it drops a scope and ignores the allowlist.
func bqlQuery(c *call) (object, *refusal) {
	given := c.text("query", "")
	query := given
	if _, after, scoped := strings.Cut(given, "bql:"); scoped {
		query = after
	}
	query = strings.TrimSpace(query)
	if refused := guardBQL(query); refused != nil {
		return nil, refused
	}
	offset, limit := c.integer("offset", 0), c.limit()
	if offset < 0 {
		return nil, refuse("Invalid argument: offset must be >= 0")
	}
	if c.flag("debug", false) {
		return object{
			"query", given, "normalizedQuery", query, "limit", limit, "offset", offset, "debug", true,
			"error", "BQL runtime class not found (tried javax.baja.bql and javax.baja.query variants)", "triedClasses", triedClasses,
		}, nil
	}
	parts := selectStatement.FindStringSubmatch(query)
	if parts == nil {
		return nil, refuse("BQL query error: the simulator reads only SELECT columns FROM module:Type [WHERE column =|!=|LIKE 'text']")
	}
	columns, typeSpec, where, skip := parts[1], parts[2], condition(parts[3], parts[4], parts[5]), offset
	rows := collect(c.station.Root, limit+1, func(component *framework.Component) object {
		if !isA(component, typeSpec) || !where(component) {
			return nil
		}
		if skip > 0 {
			skip--
			return nil
		}
		return row(component, columns)
	})
	return object{
		"query", given, "normalizedQuery", query, "limit", limit, "offset", offset, "count", min(len(rows), limit),
		"rows", first(rows, limit), "truncated", len(rows) > limit, "engine", "station-ord-bql",
	}, nil
}

func guardBQL(query string) *refusal {
	upper := strings.ToUpper(query)
	if !strings.HasPrefix(upper, "SELECT") {
		return refuse("Only SELECT queries are permitted")
	}
	for _, word := range forbiddenInBQL {
		if strings.Contains(upper, word) {
			return refuse("Query contains forbidden keyword: " + strings.TrimSpace(word))
		}
	}
	return nil
}

func isA(component *framework.Component, typeSpec string) bool {
	switch typeSpec {
	case component.Type, "baja:Component":
		return true
	case "control:ControlPoint":
		return component.Point != nil
	case "driver:Device":
		return strings.HasSuffix(component.Type, "Device")
	}
	return component.Point != nil && typeSpec == "control:"+string(component.Point.Kind)+"Point"
}

func condition(name, operator, wanted string) func(*framework.Component) bool {
	if name == "" {
		return func(*framework.Component) bool { return true }
	}
	pattern := regexp.QuoteMeta(wanted)
	if strings.EqualFold(operator, "like") {
		pattern = strings.NewReplacer("%", ".*", `\*`, ".*").Replace(pattern)
	}
	matches := regexp.MustCompile("^" + pattern + "$")
	return func(component *framework.Component) bool {
		return matches.MatchString(column(component, name)) != (operator == "!=")
	}
}

func row(component *framework.Component, columns string) (cells object) {
	if columns == "*" {
		cells = slotTexts(component)
	} else {
		for name := range strings.SplitSeq(columns, ",") {
			name = strings.TrimSpace(name)
			cells = append(cells, name, column(component, name))
		}
	}
	return append(cells, "_type", component.ShortType())
}

func column(component *framework.Component, name string) string {
	switch name {
	case "name":
		return component.Name
	case "displayName":
		return component.DisplayName()
	case "slotPath":
		return component.SlotPath()
	case "type":
		return component.Type
	}
	return slotTexts(component).text(name)
}
