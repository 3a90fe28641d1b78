package service

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/building/sim/framework"
	"nmcp/internal/value"
)

const (
	driversOrd       = framework.RootOrd + "Drivers"
	configOrd        = framework.RootOrd + "Config"
	outsideAllowlist = "Path not in allowlisted roots: "
	codeAllowlist    = "NMCP_PATH_NOT_ALLOWLISTED"
)

var allowlist = []string{driversOrd, framework.RootOrd + "Services", configOrd}

// call is one use of a tool. Its arguments are read as loosely as nMCP reads them.
type call struct {
	Settings
	args    map[string]any
	station *framework.Station
}

// refusal is a result with isError set.
type refusal struct {
	message, code, path, hint string
	allowed                   []string
}

func refuse(message string) *refusal { return &refusal{message: message} }

func readOnly(tool string) *refusal {
	r := refuse("Operation not permitted in read-only mode")
	if tool == "nmcp.wiresheet.apply" {
		r.code, r.path = "NMCP_WRITE_DISABLED", "arguments.dryRun"
		r.hint = "Set dryRun=true for planning, or set BMcpService.readOnly=false to allow writes."
	}
	return r
}

func (r *refusal) object() object {
	return object{
		"error", r.message, "code", cmp.Or(r.code, "NMCP_UNKNOWN_ERROR"), "message", r.message,
		"path", r.path, "hint", r.hint, "allowedValues", append([]string{}, r.allowed...),
	}
}

func text(v any) string {
	if v == nil {
		return ""
	}
	return value.Text(v)
}

func whole(v any) (int, bool) {
	if number, ok := value.Float(v); ok {
		return int(number), true
	}
	number, err := strconv.Atoi(text(v))
	return number, err == nil
}

func (c *call) text(name, otherwise string) string { return cmp.Or(text(c.args[name]), otherwise) }

func (c *call) integer(name string, otherwise int) int {
	if number, ok := whole(c.args[name]); ok {
		return number
	}
	return otherwise
}

// flag is true only for true and "true", so "yes" and 1 are false.
func (c *call) flag(name string, otherwise bool) bool {
	if c.args[name] == nil {
		return otherwise
	}
	return strings.EqualFold(text(c.args[name]), "true")
}

func (c *call) limit() int { return c.capped("limit", c.MaxResults) }

func (c *call) capped(name string, otherwise int) int {
	if limit := c.integer(name, otherwise); limit > 0 {
		return min(limit, c.MaxResults)
	}
	return c.MaxResults
}

// bare drops what stands before the station's scheme, such as local:|foxwss:|.
func bare(ord string) string { return ord[max(strings.Index(ord, "station:|"), 0):] }

// allowed is a test of the text's prefix only, so /DriversX passes.
func allowed(ord string) bool {
	return slices.ContainsFunc(allowlist, func(root string) bool { return strings.HasPrefix(bare(ord), root) })
}

func (c *call) find(ord string) *framework.Component {
	return c.station.Find(strings.TrimSuffix(ord, "/"))
}

// resolve finds a component, or refuses with the tool's own prefix.
func (c *call) resolve(ord, prefix string) (*framework.Component, *refusal) {
	if !allowed(ord) {
		return nil, refuse(outsideAllowlist + ord)
	}
	if component := c.find(ord); component != nil {
		return component, nil
	}
	return nil, refuse(prefix + ": " + lastName(ord))
}

// browse is resolve for the four component reads, whose refusals say more.
func (c *call) browse(argument, otherwise string) (*framework.Component, *refusal) {
	ord := c.text(argument, otherwise)
	if !allowed(ord) {
		return nil, &refusal{
			outsideAllowlist + ord, codeAllowlist, argument,
			"Use an ORD under an allowlisted root (see resources/list).", allowlist,
		}
	}
	if component := c.find(bare(ord)); component != nil {
		return component, nil
	}
	return nil, refuse("ORD not found: " + bare(ord))
}

func lastName(ord string) string { return ord[strings.LastIndexByte(ord, '/')+1:] }

func contains(subject, part string) bool {
	return part == "" || strings.Contains(strings.ToLower(subject), strings.ToLower(part))
}

// collect describes components under root, up to the limit and with no sign that there are more.
// describe returns nil to pass over one.
func collect(root *framework.Component, limit int, describe func(*framework.Component) object) (found list) {
	for component := range root.Walk() {
		if len(found) == limit {
			break
		}
		if entry := describe(component); entry != nil {
			found = append(found, entry)
		}
	}
	return found
}

func first[S ~[]E, E any](all S, limit int) S { return all[:min(len(all), limit)] }
