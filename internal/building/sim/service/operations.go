package service

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/building/sim/framework"
)

const (
	opCreate = "createComponent"
	opSet    = "setSlot"
	opLink   = "link"
	opPin    = "addCompositePin"

	codeMissing = "NMCP_VALIDATION_MISSING_FIELD"
	codeEnum    = "NMCP_VALIDATION_INVALID_ENUM"
	codeShape   = "NMCP_VALIDATION_INVALID_SHAPE"
)

// operationTypes are in the order in which they are applied.
var operationTypes = []string{opCreate, opSet, opLink, opPin}

var operationFields = map[string]struct{ required, optional, ords []string }{
	opCreate: {[]string{"parentOrd", "name", "componentType"}, []string{"facets"}, []string{"parentOrd"}},
	opSet:    {[]string{"componentOrd", "value"}, []string{"slot", "priority"}, []string{"componentOrd"}},
	opLink:   {[]string{"from", "to"}, nil, []string{"from", "to"}},
	opPin:    {[]string{"folderOrd", "pinName", "targetComponentOrd", "targetSlot", "direction"}, nil, []string{"folderOrd", "targetComponentOrd"}},
}

// sheet is a request's operations, checked for shape only and normalised.
type sheet struct {
	rootOrd    string
	strict     bool
	operations []object
	warnings   list
}

func readSheet(c *call) (*sheet, *refusal) {
	s := &sheet{rootOrd: c.text("rootOrd", ""), strict: c.flag("strict", true)}
	if !allowed(s.rootOrd) {
		return nil, outside(s.rootOrd, "arguments.rootOrd")
	}
	given, ok := c.args["operations"].([]any)
	switch {
	case c.args["operations"] == nil:
		return nil, missing("arguments", "operations", nil)
	case !ok:
		return nil, &refusal{message: "operations must be an array", code: codeShape, path: "arguments.operations"}
	}
	for index, raw := range given {
		if refused := s.add(index, raw); refused != nil {
			return nil, refused
		}
	}
	return s, nil
}

func outside(ord, path string) *refusal {
	return &refusal{message: outsideAllowlist + ord, code: codeAllowlist, path: path, hint: "Use an ORD under the allowlisted roots."}
}

func missing(path, field string, choices []string) *refusal {
	return &refusal{"Missing required field: " + field, codeMissing, path + "." + field, "Give it a value.", choices}
}

func operationPath(index int) string { return fmt.Sprintf("arguments.operations[%d]", index) }

func invalid(index int, field, complaint, hint string, choices ...string) *refusal {
	return &refusal{fmt.Sprintf("Operation at index %d %s", index, complaint), codeEnum, operationPath(index) + "." + field, hint, choices}
}

func (s *sheet) add(index int, raw any) *refusal {
	path := operationPath(index)
	given, ok := raw.(map[string]any)
	if !ok {
		return &refusal{message: fmt.Sprintf("Operation at index %d must be an object", index), code: codeShape, path: path}
	}
	kind := text(given["type"])
	fields, known := operationFields[kind]
	switch {
	case kind == "":
		return missing(path, "type", operationTypes)
	case !known:
		return invalid(index, "type", "has unsupported type: "+kind, "Use one of the allowed values.", operationTypes...)
	}
	for _, field := range fields.required {
		if given[field] == nil || field != "value" && strings.TrimSpace(text(given[field])) == "" {
			return missing(path, field, nil)
		}
	}
	for _, field := range fields.ords {
		if ord := text(given[field]); !allowed(ord) {
			return outside(ord, path+"."+field)
		}
	}
	normal, refused := s.normalise(index, kind, given)
	s.operations = append(s.operations, append(object{"index", index, "id", orNull(text(given["id"])), "type", kind}, normal...))
	return refused
}

func (s *sheet) normalise(index int, kind string, given map[string]any) (normal object, refused *refusal) {
	switch kind {
	case opSet:
		return normaliseSet(index, given)
	case opLink:
		return object{"from", endpoint(text(given["from"]), "out"), "to", endpoint(text(given["to"]), "in10")}, nil
	}
	for _, field := range operationFields[kind].required {
		normal = append(normal, field, text(given[field]))
	}
	if kind == opCreate {
		if facets, ok := given["facets"].(map[string]any); ok {
			normal = append(normal, "facets", knownFacets(facets))
		}
		return normal, s.checkType(index, text(given["componentType"]))
	}
	if direction := given["direction"]; direction != "in" && direction != "out" {
		refused = invalid(index, "direction", "addCompositePin requires direction: 'in' or 'out'", "Use in or out.", "in", "out")
	}
	return normal, refused
}

func knownFacets(given map[string]any) (facets object) {
	for _, name := range []string{"units", "precision", "min", "max", "trueText", "falseText"} {
		if given[name] != nil {
			facets = append(facets, name, given[name])
		}
	}
	return facets
}

func normaliseSet(index int, given map[string]any) (object, *refusal) {
	priority, _ := whole(given["priority"])
	if priority < 1 || priority > framework.Levels {
		priority = framework.Fallback
	}
	slot := text(given["slot"])
	if _, stated := given["priority"]; slot == "" && stated && priority == framework.Fallback {
		return nil, invalid(index, "priority", "has invalid priority; expected integer 1-16", "Use a whole number from 1 to 16.")
	}
	if slot == "" {
		slot = framework.LevelSlot(priority)
	}
	normal := object{"componentOrd", text(given["componentOrd"]), "slot", slot}
	if priority != framework.Fallback {
		normal = append(normal, "priority", priority)
	}
	return append(normal, "value", given["value"]), nil
}

func (s *sheet) checkType(index int, typeSpec string) *refusal {
	module, _, _ := strings.Cut(typeSpec, ":")
	switch {
	case strings.HasPrefix(typeSpec, "control:"):
	case s.strict:
		return invalid(index, "componentType", "uses unsupported componentType for strict mode: "+typeSpec,
			"Set strict:false to permit kitControl:/baja:/nre: types.", "control:*")
	case !slices.Contains([]string{"kitControl", "baja", "nre"}, module):
		s.warnings = append(s.warnings, fmt.Sprintf("Operation at index %d uses non-standard componentType: %s", index, typeSpec))
	}
	return nil
}

// endsInSlot also matches a component whose name begins in lower case.
var endsInSlot = regexp.MustCompile(`/[a-z][a-zA-Z0-9]*$`)

func endpoint(ord, slot string) string {
	if endsInSlot.MatchString(ord) {
		return ord
	}
	return ord + "/" + slot
}

func (s *sheet) ofType(kinds ...string) (found list) {
	for _, kind := range kinds {
		for _, op := range s.operations {
			if op.text("type") == kind {
				found = append(found, op)
			}
		}
	}
	return found
}

func (s *sheet) verdict() object {
	return object{"rootOrd", s.rootOrd, "strict", s.strict, "valid", true, "errors", list{}, "warnings", s.warnings}
}

func (s *sheet) counts() object {
	return object{"createCount", len(s.ofType(opCreate)), "updateCount", len(s.ofType(opSet)), "linkCount", len(s.ofType(opLink))}
}

func wiresheetPlan(c *call) (object, *refusal) {
	s, refused := readSheet(c)
	if refused != nil {
		return nil, refused
	}
	var asGiven list
	for _, op := range s.operations {
		asGiven = append(asGiven, op)
	}
	return append(s.verdict(), "summary", append(object{"operationCount", len(asGiven)}, s.counts()...),
		"normalizedOperations", asGiven, "executionPlan", s.ofType(operationTypes...)), nil
}

// wiresheetDiff compares nothing with the station.
func wiresheetDiff(c *call) (object, *refusal) {
	s, refused := readSheet(c)
	if refused != nil {
		return nil, refused
	}
	return append(s.verdict(), "creates", s.ofType(opCreate), "updates", s.ofType(opSet), "linksToAdd", s.ofType(opLink),
		"alreadyPresent", list{}, "summary", append(s.counts(), "alreadyPresentCount", 0)), nil
}

func wiresheetSchema(*call) (object, *refusal) {
	var shapes object
	for _, kind := range operationTypes {
		fields := operationFields[kind]
		shapes = append(shapes, kind, object{
			"required", append([]string{"type"}, fields.required...), "optional", append([]string{"id"}, fields.optional...),
		})
	}
	const sandbox = driversOrd + "/sandbox"
	sample := object{"type", opCreate, "parentOrd", sandbox, "name", "Setpoint", "componentType", "control:NumericWritable"}
	return object{
		"operationTypes", operationTypes, "operations", shapes,
		"minimalValidPayload", object{"rootOrd", sandbox, "strict", true, "dryRun", true, "operations", list{sample}},
	}, nil
}
