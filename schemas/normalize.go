package schemas

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/diag"
)

const maxSchemaDepth = 128

// schemaProblem is something wrong in a schema, at a path in the document as it was given.
type schemaProblem struct {
	path    []string
	message string
	hint    string
}

func (f schemaProblem) String() string {
	text := f.message
	if len(f.path) > 1 {
		text = "at " + place(f.path[:len(f.path)-1]) + ", " + text
	}
	if f.hint != "" {
		text += " (" + f.hint + ")"
	}
	return text
}

// normalizer rewrites a schema of any draft, or a mixture, as draft 2020-12.
// What it cannot use it leaves out, in such a way that the rest refuses
// nothing that the whole would have accepted.
type normalizer struct {
	// strict is for a user's own schema, where anything that would be ignored is reported.
	strict         bool
	root           any
	schemaProblems []schemaProblem
	// droppedChecks counts the checks left out so far.
	droppedChecks int
	references
}

func normalize(document any, strict bool) (*Schema, []schemaProblem) {
	n := &normalizer{strict: strict, root: document}
	node := n.schema(document, nil)
	for _, name := range sortedKeys(n.defs) {
		n.weighDefinition(name)
	}
	n.weigh(node)
	return &Schema{node: node, defs: n.defs, own: strict}, n.schemaProblems
}

// reportDropped reports a part of the schema that is left out.
func (n *normalizer) reportDropped(path []string, hint, format string, args ...any) {
	n.droppedChecks++
	if !n.strict {
		hint = ""
	}
	n.schemaProblems = append(n.schemaProblems, schemaProblem{path: path, message: fmt.Sprintf(format, args...), hint: hint})
}

func (n *normalizer) schema(v any, path []string) object {
	given, isObject := v.(object)
	switch {
	case v == false:
		return object{"not": object{}}
	case v == true:
		return object{}
	case !isObject:
		n.reportDropped(path, "write one such as {type: string}", "expected a schema, not %s", describe(v))
		return object{}
	case len(path) > maxSchemaDepth:
		n.reportDropped(nil, "", "the schema is nested more than %d levels deep", maxSchemaDepth)
		return object{}
	}
	given, spelling := n.upgrade(given, path)
	node := make(object, len(given))
	var weakened []string
	for _, key := range sortedKeys(given) {
		droppedChecks, written := n.droppedChecks, key
		if old, renamed := spelling[key]; renamed {
			written = old
		}
		if kept, ok := n.keyword(key, given[key], extend(path, written)); ok {
			node[key] = kept
		}
		if n.droppedChecks > droppedChecks {
			weakened = append(weakened, key)
		}
	}
	for _, key := range weakened {
		loosen(node, given, key)
	}
	if n.strict {
		n.findIneffectiveKeywords(node, path)
	}
	return node
}

// loosen is called when a check under key was dropped. It drops the keywords that
// depend on key, which would otherwise refuse values that the original schema accepts.
func loosen(node, given object, key string) {
	switch key {
	case "not", "if":
		delete(node, key)
	case "contains":
		delete(node, "maxContains")
	case "oneOf":
		if node[key] != nil && node["anyOf"] == nil {
			node["anyOf"] = node[key]
		}
		delete(node, key)
	case "properties", "patternProperties", "$ref":
		if node[key] == nil || len(asObject(node[key])) < len(asObject(given[key])) {
			node["additionalProperties"] = true
		}
	}
}

// keyword gives the value to keep for one keyword, if any.
func (n *normalizer) keyword(key string, v any, path []string) (any, bool) {
	known, ok := keywords[key]
	if !ok {
		if n.strict && !strings.HasPrefix(key, "x-") {
			n.reportDropped(path, suggestFrom(key, sortedKeys(keywords)), "%q is not a JSON Schema keyword", key)
		}
		return nil, false
	}
	if !known.shape.fits(v) {
		n.reportDropped(path, shapeHint(key, v), "%q must be %s, not %s", key, known.shape, describe(v))
		return nil, false
	}
	switch known.shape {
	case identifier:
		return nil, false
	case aReference:
		return n.reference(asText(v), path)
	case aDefinitions:
		n.checkDefinitions(asObject(v), path)
		return nil, false
	case aSchema:
		if _, isBool := v.(bool); isBool {
			return v, true
		}
		return n.schema(v, path), true
	case schemaList:
		return n.schemaList(asList(v), path), true
	case schemaMap:
		return n.schemaMap(asObject(v), key == "patternProperties", path), true
	case nameList:
		return anyList(appendNew(texts(v))), true
	case nameListMap:
		lists := object{}
		for name, list := range asObject(v) {
			lists[name] = anyList(appendNew(texts(list)))
		}
		return lists, true
	case typeNames:
		return n.types(v, path)
	}
	return v, n.usable(key, asText(v), path)
}

func shapeHint(key string, v any) string {
	switch {
	case key == "required" && aBoolean.fits(v):
		return "list the required fields on the object that has them; an input is required unless it has a default"
	case key == "type" && (v == nil || slices.Contains(asList(v), nil)):
		return `write "null" in quotes`
	}
	return ""
}

func suggestFrom(name string, known []string) string {
	if meant := commonMistakes[name]; slices.Contains(known, meant) {
		return diag.Suggest(meant, known)
	}
	return diag.Suggest(name, known)
}

func (n *normalizer) schemaList(given []any, path []string) []any {
	list := make([]any, len(given))
	for i, element := range given {
		list[i] = n.schema(element, extend(path, strconv.Itoa(i)))
	}
	return list
}

func (n *normalizer) schemaMap(given object, patterns bool, path []string) object {
	kept := make(object, len(given))
	for _, name := range sortedKeys(given) {
		if at := extend(path, name); !patterns || n.usable("pattern", name, at) {
			kept[name] = n.schema(given[name], at)
		}
	}
	return kept
}

func (n *normalizer) types(v any, path []string) (any, bool) {
	names := appendNew(texts(v))
	for _, name := range names {
		if !slices.Contains(jsonTypes, name) {
			n.reportDropped(path, suggestFrom(name, jsonTypes), "%q is not a JSON type", name)
			return nil, false
		}
	}
	if len(names) == 1 {
		return names[0], true
	}
	return anyList(names), true
}

// usable checks the keywords whose text has its own syntax, such as pattern and format.
func (n *normalizer) usable(key, text string, path []string) bool {
	if key == "pattern" {
		if _, err := regexp.Compile(text); err != nil {
			n.reportDropped(path, "patterns are RE2, which has no look-around or back-references",
				"the pattern %q cannot be used: %s", text, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
			return false
		}
	}
	if key == "format" && n.strict && !slices.Contains(formats, text) {
		n.reportDropped(path, diag.Suggest(text, formats), "%q is not a known format", text)
		return false
	}
	return true
}

// findIneffectiveKeywords reports a bound that could never apply, such as the maximum of a string.
func (n *normalizer) findIneffectiveKeywords(node object, path []string) {
	types := texts(node["type"])
	if slices.Contains(types, "integer") {
		types = append(types, "number")
	}
	for _, key := range sortedKeys(node) {
		if about := keywords[key].about; about != "" && types != nil && !slices.Contains(types, about) {
			n.reportDropped(extend(path, key), "change the type, or the keyword",
				"%q applies to type %s, so it would be ignored for type %s", key, about, either(texts(node["type"])))
		}
		if (key == "then" || key == "else") && node["if"] == nil && len(n.schemaProblems) == 0 {
			n.reportDropped(extend(path, key), "", `%q would be ignored without "if"`, key)
		}
	}
}

// upgrade renames the keywords of older drafts, and returns the old name of each.
func (n *normalizer) upgrade(given object, path []string) (node object, spelling map[string]string) {
	node, spelling = maps.Clone(given), map[string]string{}
	rename := func(old, key string) {
		if v, ok := node[old]; ok {
			node[key], spelling[key] = v, old
			delete(node, old)
		}
	}
	for _, bound := range [][2]string{{"minimum", "exclusiveMinimum"}, {"maximum", "exclusiveMaximum"}} {
		if exclusive, isFlag := node[bound[1]].(bool); isFlag && (node[bound[0]] != nil || !exclusive) {
			n.noteMixedDrafts(extend(path, bound[1]))
			delete(node, bound[1])
			if exclusive {
				rename(bound[0], bound[1])
			}
		}
	}
	if aList.fits(node["items"]) {
		rename("items", "prefixItems")
		rename("additionalItems", "items")
	}
	rename("$dynamicRef", "$ref")
	rename("$recursiveRef", "$ref")
	if nullable, isFlag := node["nullable"].(bool); isFlag {
		delete(node, "nullable")
		if nullable && typeNames.fits(node["type"]) {
			node["type"] = anyList(appendNew(texts(node["type"]), "null"))
		}
	}
	splitDependencies(node, spelling)
	liftRequired(node)
	return node, spelling
}

func (n *normalizer) noteMixedDrafts(path []string) {
	if !n.strict && !strings.Contains(asText(asObject(n.root)["$schema"]), "draft-04") {
		n.schemaProblems = append(n.schemaProblems, schemaProblem{path: path, message: fmt.Sprintf("%q is a boolean, and is read as in draft-04", path[len(path)-1])})
	}
}

func splitDependencies(node object, spelling map[string]string) {
	dependencies, ok := node["dependencies"].(object)
	if !ok {
		return
	}
	delete(node, "dependencies")
	split := map[string]object{"dependentRequired": {}, "dependentSchemas": {}}
	for name, dependency := range dependencies {
		if aList.fits(dependency) {
			split["dependentRequired"][name] = dependency
		} else {
			split["dependentSchemas"][name] = dependency
		}
	}
	for key, entries := range split {
		if len(entries) > 0 {
			maps.Copy(entries, asObject(node[key]))
			node[key], spelling[key] = entries, "dependencies"
		}
	}
}

// liftRequired keeps the meaning of draft 3's `"required": true` on a property.
func liftRequired(node object) {
	var lifted []string
	for name, property := range asObject(node["properties"]) {
		if asObject(property)["required"] == true {
			lifted = append(lifted, name)
		}
	}
	if len(lifted) > 0 {
		slices.Sort(lifted)
		node["required"] = anyList(appendNew(texts(node["required"]), lifted...))
	}
}
