package niagara

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/yamldoc"
	"nmcp/steps"
)

const (
	componentChildren = "nmcp.component.children"
	// ComponentRead is the tool that a server must have for CheckORDs to ask it.
	ComponentRead = "nmcp.component.read"
	// maxORDs bounds the reads that checking one draft makes.
	maxORDs = 500
)

var (
	wholeORD  = regexp.MustCompile(`\A\s*(?:local:\|)?(?:station:\|)?slot:(/[^|]*?)/?\s*\z`)
	quotedORD = regexp.MustCompile(`["'](?:local:\|)?(?:station:\|)?slot:(/[^|"']*?)/?["'](\s*\+)?`)
)

// literalORD is a slot path that a plan spells out, and where.
type literalORD struct {
	path string
	at   *yaml.Node
}

// ReadFunc calls a read-only tool of one station. refused means that the station
// answered with an error of its own, and err that it gave no answer.
type ReadFunc func(ctx context.Context, tool string, args map[string]any) (result any, refused bool, err error)

// CheckORDs reports the ORDs that a plan spells out for its writes, and that
// neither exist on any of the stations nor are created by the plan or by one
// that it uses. An ORD that is only read may be absent.
func CheckORDs(ctx context.Context, source steps.Source, used map[string]steps.Source, plan *steps.Plan, stations ...ReadFunc) (diag.List, error) {
	doc, _ := yamldoc.Parse(source.Name, []byte(source.Text))
	mayWrite := slices.ContainsFunc(plan.Body.Steps, func(step *steps.Step) bool { return step.MayWrite })
	if doc == nil || len(stations) == 0 || !mayWrite {
		return nil, nil
	}
	created := creations(doc.Root)
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if other, _ := yamldoc.Parse(name, []byte(used[name].Text)); other != nil {
			created = append(created, creations(other.Root)...)
		}
	}
	finder := &ordFinder{stations: stations, known: map[string]bool{}}
	for _, ord := range writtenORDs(doc.Root, plan) {
		if slices.ContainsFunc(created, func(made *regexp.Regexp) bool { return made.MatchString(ord.path) }) {
			continue
		}
		if !finder.exists(ctx, ord.path) {
			doc.Errorf(ord.at, "unknown-ord", finder.hint(ctx, ord.path), "the station has no %s within reach, and the plan does not create it", ordPrefix+ord.path)
		}
	}
	if finder.err != nil {
		return nil, finder.err
	}
	return slices.DeleteFunc(doc.Diagnostics(), func(fault diag.Diagnostic) bool { return fault.Code != "unknown-ord" }), nil
}

// eachEntry visits every value once, with the key that it is under. visit says whether to go inside.
func eachEntry(root *yaml.Node, visit func(key string, node *yaml.Node) bool) {
	seen := map[*yaml.Node]bool{}
	var walk func(key string, node *yaml.Node)
	walk = func(key string, node *yaml.Node) {
		if seen[node] || !visit(key, node) {
			return
		}
		seen[node] = true
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				walk(key, child)
			} else if i%2 == 1 {
				walk(node.Content[i-1].Value, child)
			}
		}
	}
	walk("", root)
}

func field(mapping *yaml.Node, key string) string {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1].Value
		}
	}
	return ""
}

// writtenORDs lists the literal ORDs that can reach a write: all but those in the arguments of reads.
func writtenORDs(root *yaml.Node, plan *steps.Plan) (found []literalORD) {
	writesOn := map[int]bool{}
	steps.Walk(plan.Body.Steps, func(step *steps.Step) { writesOn[step.Line] = writesOn[step.Line] || step.MayWrite })
	eachEntry(root, func(key string, node *yaml.Node) bool {
		if writes, isStep := writesOn[node.Line]; isStep && !writes && key == "steps" && cmp.Or(field(node, "call"), field(node, "use")) != "" {
			return false
		}
		for _, slot := range slotPaths(node.Value) {
			if key == "from" || key == "to" { // A link's end is a component and then a slot.
				slot = path.Dir(slot)
			}
			found = append(found, literalORD{slot, node})
		}
		return true
	})
	return found
}

// slotPaths finds the ORDs in a value. Of one that an expression completes, it gives the folder.
func slotPaths(text string) (paths []string) {
	start, _, computed := strings.Cut(text, "${{")
	if match := wholeORD.FindStringSubmatch(start); match != nil && computed && !strings.HasSuffix(start, "/") {
		paths = append(paths, path.Dir(match[1]))
	} else if match != nil {
		paths = append(paths, match[1])
	}
	for _, match := range quotedORD.FindAllStringSubmatch(text, -1) {
		if match[2] == "" {
			paths = append(paths, match[1])
		}
	}
	return paths
}

// creations has a pattern for what each createComponent makes, and for the slots in it.
func creations(root *yaml.Node) (patterns []*regexp.Regexp) {
	eachEntry(root, func(_ string, node *yaml.Node) bool {
		if field(node, "type") != "createComponent" {
			// An expression may build the operations, and then anything may be made.
			if node.Value != "createComponent" && strings.Contains(node.Value, "${{") && strings.Contains(node.Value, "createComponent") {
				patterns = append(patterns, regexp.MustCompile(""))
			}
			return true
		}
		parent, name := ".*", "[^/]+"
		if match := wholeORD.FindStringSubmatch(field(node, "parentOrd")); match != nil && !strings.Contains(match[1], "${{") {
			parent = regexp.QuoteMeta(match[1])
		}
		if text := field(node, "name"); !strings.Contains(text, "${{") {
			name = regexp.QuoteMeta(text)
		}
		patterns = append(patterns, regexp.MustCompile("^"+parent+"/"+name+"(/|$)"))
		return true
	})
	return patterns
}

// ordFinder asks the stations what they have. After an error, everything exists.
type ordFinder struct {
	stations []ReadFunc
	known    map[string]bool
	err      error
}

// read is nil if every station says that it has no such component.
func (f *ordFinder) read(ctx context.Context, tool, slot string) any {
	for _, read := range f.stations {
		result, refused, err := read(ctx, tool, map[string]any{"ord": ordPrefix + slot})
		if err != nil {
			f.err = fmt.Errorf("the plan's ORDs could not be checked: %w", err)
		} else if !refused {
			return result
		}
	}
	return nil
}

func (f *ordFinder) exists(ctx context.Context, slot string) bool {
	if _, asked := f.known[slot]; !asked {
		f.known[slot] = slot == "/" || f.err != nil || len(f.known) >= maxORDs || f.read(ctx, ComponentRead, slot) != nil
	}
	return f.known[slot]
}

// hint lists the children of the last folder on the path that exists.
func (f *ordFinder) hint(ctx context.Context, slot string) string {
	const advice = "take the ORD from site, or search for it"
	for !f.exists(ctx, path.Dir(slot)) {
		slot = path.Dir(slot)
	}
	folder, _ := f.read(ctx, componentChildren, path.Dir(slot)).(map[string]any)
	children, _ := folder["children"].([]any)
	var names []string
	for _, child := range children {
		entry, _ := child.(map[string]any)
		if ord, isText := entry["ord"].(string); isText {
			names = append(names, path.Base(ord))
		}
	}
	if len(names) == 0 {
		return advice
	}
	slices.Sort(names)
	const listed = 30
	if len(names) > listed {
		return advice + "; in " + path.Dir(slot) + ", " + diag.Suggest(path.Base(slot), names)
	}
	return advice + "; " + path.Dir(slot) + " has " + strings.Join(names, ", ")
}
