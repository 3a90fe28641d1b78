package schemas

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const (
	refPrefix = "#/$defs/"
	// ownPrefix keeps a profile's definitions apart from its server's, whose names get no dot. The
	// built-in input schemas, on which a user's may lie, have no definitions.
	ownPrefix = "own."
	// maxExpansion bounds the schemas that references may apply to one value.
	maxExpansion = 10_000
)

var (
	notInName      = regexp.MustCompile(`\W`)
	pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")
)

// references gathers whatever a schema refers to, wherever it stood, as its definitions.
type references struct {
	defs object
	// byPath and byName hold the same definitions.
	byPath, byName map[string]*definition
	// labels are the places of each $id and #anchor.
	labels map[string][]string
}

type definition struct {
	name string
	path []string
	// weakened is set if a check in it was left out.
	weakened bool
	// weight is how many schemas it applies to one value: 0 until known, -1 meanwhile.
	weight int
}

func refName(node object) (string, bool) {
	return strings.CutPrefix(asText(node["$ref"]), refPrefix)
}

func (n *normalizer) reference(ref string, path []string) (any, bool) {
	target, found := n.resolve(ref, path)
	switch {
	case found:
		return refPrefix + n.define(target).name, true
	case strings.HasPrefix(ref, "#"):
		n.reportDropped(path, "", "the reference %q points to nothing", ref)
	default:
		n.reportDropped(path, "copy what it names into $defs", "the reference %q is outside the schema, and is never fetched", ref)
	}
	return nil, false
}

// resolve finds the place in the document that a reference at path names.
func (n *normalizer) resolve(ref string, path []string) ([]string, bool) {
	if n.labels == nil {
		n.labels = map[string][]string{}
		n.findLabels(n.root, nil)
	}
	id, fragment, _ := strings.Cut(ref, "#")
	base, found := n.labels[id]
	if id == "" {
		base, found = n.enclosingResource(path), true
	}
	if !found || fragment == "" {
		return base, found
	}
	if !strings.HasPrefix(fragment, "/") {
		target, found := n.labels["#"+fragment]
		return target, found
	}
	// Generators that paste one schema into another leave pointers from either root.
	for _, target := range [][]string{extend(base, pointer(fragment)...), pointer(fragment)} {
		if v, found := lookup(n.root, target); found && aSchema.fits(v) {
			return target, true
		}
	}
	return nil, false
}

func (n *normalizer) enclosingResource(path []string) []string {
	for end := len(path) - 1; end > 0; end-- {
		v, _ := lookup(n.root, path[:end])
		if id := asText(asObject(v)["$id"]); id != "" && !strings.HasPrefix(id, "#") {
			return path[:end]
		}
	}
	return nil
}

func (n *normalizer) findLabels(v any, path []string) {
	if len(path) > maxSchemaDepth {
		return
	}
	for i, element := range asList(v) {
		n.findLabels(element, extend(path, strconv.Itoa(i)))
	}
	for _, key := range sortedKeys(asObject(v)) {
		field := asObject(v)[key]
		label, isText := field.(string)
		switch {
		case !isText:
			n.findLabels(field, extend(path, key))
		case key == "$id" || key == "id":
			n.labels[strings.TrimSuffix(label, "#")] = path
		case key == "$anchor" || key == "$dynamicAnchor":
			n.labels["#"+label] = path
		}
	}
}

// pointer splits the JSON Pointer in a URL's fragment.
func pointer(fragment string) []string {
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	steps := strings.Split(fragment, "/")[1:]
	for i, step := range steps {
		steps[i] = pointerEscapes.Replace(step)
	}
	return steps
}

// define normalizes the schema at path, once, as a definition.
func (n *normalizer) define(path []string) *definition {
	key := strings.Join(extend(path, ""), "\x00")
	if known := n.byPath[key]; known != nil {
		if known.weakened {
			n.droppedChecks++
		}
		return known
	}
	if n.defs == nil {
		n.defs = object{}
		n.byPath = map[string]*definition{}
		n.byName = map[string]*definition{}
	}
	defined := &definition{name: n.freshName(path), path: path}
	n.byPath[key], n.byName[defined.name] = defined, defined
	droppedChecks := n.droppedChecks
	v, _ := lookup(n.root, path)
	n.defs[defined.name] = n.schema(v, path)
	defined.weakened = n.droppedChecks > droppedChecks
	return defined
}

func (n *normalizer) freshName(path []string) string {
	name := "root"
	if len(path) > 0 {
		name = notInName.ReplaceAllString(path[len(path)-1], "_")
	}
	if n.strict {
		name = ownPrefix + name
	}
	for name == "" || n.byName[name] != nil {
		name += "_" + strconv.Itoa(len(n.byName))
	}
	return name
}

// checkDefinitions finds the problems in a user's definitions, used or not.
func (n *normalizer) checkDefinitions(definitions object, path []string) {
	if n.strict {
		for _, name := range sortedKeys(definitions) {
			n.define(extend(path, name))
		}
	}
}

func (n *normalizer) weighDefinition(name string) int {
	defined := n.byName[name]
	if defined.weight == 0 {
		defined.weight = -1
		defined.weight = n.weigh(asObject(n.defs[name]))
	}
	return defined.weight
}

// weigh counts the schemas that node applies to one value, and cuts the
// references that would make that endless or enormous.
func (n *normalizer) weigh(node object) int {
	weight := 1
	if name, ok := refName(node); ok {
		switch referred := n.weighDefinition(name); {
		case referred < 0:
			n.reportDropped(n.byName[name].path, "", "a reference leads back to itself without reaching a value")
			delete(node, "$ref")
		case referred > maxExpansion:
			n.reportDropped(n.byName[name].path, "", "references apply more than %d schemas to one value", maxExpansion)
			delete(node, "$ref")
		default:
			weight += referred
		}
	}
	for _, key := range inPlace {
		droppedChecks := n.droppedChecks
		for _, child := range subschemas(node, key) {
			weight += n.weigh(child)
		}
		if n.droppedChecks > droppedChecks {
			loosen(node, node, key)
		}
	}
	return weight
}
