package service

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/building/sim/framework"
)

// editor applies one request's operations. A failure neither stops the rest nor rolls back.
type editor struct {
	*call
	seen    map[string]any // index of the first of each distinct operation
	created map[*framework.Component]bool
}

func wiresheetApply(c *call) (object, *refusal) {
	s, refused := readSheet(c)
	if refused != nil {
		return nil, refused
	}
	e := editor{c, map[string]any{}, map[*framework.Component]bool{}}
	dryRun := c.flag("dryRun", true)
	counts := map[string]int{}
	var results list
	for _, each := range s.ofType(operationTypes...) {
		op := each.(object)
		outcome := e.apply(op, dryRun)
		counts[outcome.text("status")]++
		results = append(results, append(object{"index", op.get("index"), "type", op.get("type")}, outcome...))
	}
	return object{
		"rootOrd", s.rootOrd, "requestId", orNull(c.text("requestId", "")), "strict", s.strict, "dryRun", dryRun,
		"applied", counts["applied"] + counts["planned"], "skipped", counts["skipped"], "failed", counts["failed"], "stepResults", results,
	}, nil
}

func failed(reason string, more ...any) object {
	return append(object{"status", "failed", "reason", reason}, more...)
}

func (e editor) apply(op object, dryRun bool) object {
	const indexAndID = 4
	content := string(encode(op[indexAndID:]))
	if index, repeated := e.seen[content]; repeated {
		return object{"status", "skipped", "reason", "duplicate operation in request", "duplicateOf", index}
	}
	e.seen[content] = op.get("index")
	if dryRun {
		return object{"status", "planned", "dryRun", true}
	}
	switch op.text("type") {
	case opCreate:
		return e.create(op)
	case opSet:
		return e.set(op)
	case opLink:
		return e.link(op.text("from"), op.text("to"))
	}
	return e.pin(op)
}

func (e editor) create(op object) object {
	parent, name, typeSpec := e.find(bare(op.text("parentOrd"))), op.text("name"), op.text("componentType")
	construct := framework.Palette(typeSpec)
	switch {
	case parent == nil:
		return failed("runtime create error: " + lastName(op.text("parentOrd")))
	case parent.Child(name) != nil:
		return object{"status", "skipped", "reason", "component already exists", "ord", parent.Child(name).Ord}
	case construct == nil:
		return failed("unsupported or unavailable componentType for runtime create: " + typeSpec)
	case !framework.ValidName(name):
		return failed("failed to add child component via runtime API reflection")
	}
	component := construct(parent, name)
	e.created[component] = true
	result := object{"status", "applied", "ord", component.Ord, "componentType", typeSpec}
	if facets, given := op.get("facets").(object); given {
		result = append(result, "facets", setFacets(component, facets))
	}
	return result
}

// unitSymbols holds units by the names that Niagara knows them by.
var unitSymbols = map[string]string{
	"fahrenheit":            "°F",
	"celsius":               "°C",
	"percent":               "%",
	"cubic feet per minute": "cfm",
	"liters per second":     "L/s",
	"inches of water":       "in/wc",
	"pascal":                "Pa",
}

// setFacets says "applied" even when it drops a unit that was not given by name.
func setFacets(component *framework.Component, facets object) string {
	var parts []string
	bounded := facets.get("min") != nil && facets.get("max") != nil
	for pair := range slices.Chunk(facets, 2) {
		name, given := text(pair[0]), text(pair[1])
		switch name {
		case "units":
			if unitSymbols[given] != "" {
				parts = append(parts, "units="+unitSymbols[given])
			}
		case "min", "max":
			if bounded {
				parts = append(parts, name+"="+given)
			}
		default:
			parts = append(parts, name+"="+given)
		}
	}
	if component.Point == nil || parts == nil && facets.get("units") == nil {
		return "skipped: no facet applies"
	}
	component.Point.Facets = strings.Join(parts, ",")
	return "applied"
}

func (e editor) set(op object) object {
	component, slot, v := e.find(bare(op.text("componentOrd"))), op.text("slot"), op.get("value")
	if component == nil {
		return failed("runtime set error: " + lastName(op.text("componentOrd")))
	}
	plain, isPlain := component.Get(slot)
	switch {
	case component.Point != nil && component.Point.Writable():
		// nMCP tries the point's own set action first, whatever slot was named.
		setFallback(component.Point, text(v))
	case isPlain || slot == annotationSlot:
		component.Set(slot, plain.Type, text(v))
	default:
		return failed("no compatible runtime set method found for slot '" + slot + "'")
	}
	return object{"status", "applied", "componentOrd", component.Ord, "slot", slot, "resolvedSlot", slot, "value", v}
}

// setFallback is a writable's set action. A numeric point is left alone by text that is no number.
func setFallback(point *framework.Point, given string) {
	switch point.Kind {
	case framework.Boolean:
		point.Write(framework.Fallback, framework.Bool(strings.EqualFold(given, "true")))
	case framework.String:
		point.Write(framework.Fallback, framework.Text(framework.String, given))
	case framework.Numeric:
		number, err := strconv.ParseFloat(given, 64)
		if err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			point.Write(framework.Fallback, framework.Number(number))
		}
	}
}

// addLink makes a link as nMCP does, which the station does not save.
func addLink(source *framework.Component, sourceSlot string, target *framework.Component, targetSlot string) {
	target.Link(framework.Link{Source: source, SourceSlot: sourceSlot, TargetSlot: targetSlot, Transient: true})
}

func (e editor) link(from, to string) object {
	var ends [2]*framework.Component
	for i, endpoint := range []string{from, to} {
		ord := strings.TrimSuffix(endpoint, "/"+lastName(endpoint))
		ends[i] = e.find(bare(ord))
		if ends[i] == nil {
			return failed("runtime link error: "+lastName(ord), "from", from, "to", to)
		}
		if e.created[ends[i]] && ends[i].StartsLate() {
			return failed("source or target ORD is not a component", "from", from, "to", to)
		}
	}
	source, target, sourceSlot, targetSlot := ends[0], ends[1], lastName(from), lastName(to)
	if hasSource, hasTarget := source.HasSlot(sourceSlot), target.HasSlot(targetSlot); !hasSource || !hasTarget {
		return failed("source or target slot not found", "sourceSlotFound", hasSource, "targetSlotFound", hasTarget)
	}
	addLink(source, sourceSlot, target, targetSlot)
	var states list
	for _, link := range target.Links {
		states = append(states, object{
			"class", "BLink", "endpointOrd", nil, "sourceOrd", link.Source.HandleOrd(), "targetOrd", nil,
			"sourceSlotName", link.SourceSlot, "targetSlotName", link.TargetSlot,
		})
	}
	return object{
		"status", "applied", "from", from, "to", to, "matchedMethod", "linkTo", "matchedArgumentCount", 3,
		"matchedOnObject", "B" + target.ShortType(), "matchedSignature", "linkTo(BComponent,Slot,Slot)", "matchedCandidateIndex", 100,
		"matchedArgs", list{"B" + source.ShortType() + ":" + source.ShortType(), "Property:" + sourceSlot, "Property:" + targetSlot},
		"ordFix", fmt.Sprintf("checked:%d,fixed:0", len(states)), "ordStateAfter", states, "linksAfter", linksInto(target, ""),
	}
}

func (e editor) pin(op object) object {
	folder, target := e.find(bare(op.text("folderOrd"))), e.find(bare(op.text("targetComponentOrd")))
	name, slot := op.text("pinName"), op.text("targetSlot")
	switch {
	case folder == nil || target == nil || !target.HasSlot(slot):
		return failed("folder, target or target slot not found")
	case folder.HasSlot(name) || !framework.ValidName(name):
		return failed("could not add dynamic pin slot to folder")
	}
	folder.Set(name, "StatusValue", "- {null}")
	if op.text("direction") == "in" {
		addLink(folder, name, target, slot)
	} else {
		addLink(target, slot, folder, name)
	}
	return object{"status", "applied", "reason", "", "folderOrd", folder.Ord, "pin", name, "direction", op.text("direction")}
}

// linksInto lists the links into one slot, or into any if slot is empty.
func linksInto(component *framework.Component, slot string) (links list) {
	for _, link := range component.Links {
		if slot == "" || link.TargetSlot == slot {
			links = append(links, component.LinkText(link))
		}
	}
	return links
}

// wiresheetLinks does not filter by slot: it lists that slot's links a second time.
func wiresheetLinks(c *call) (object, *refusal) {
	component, refused := c.resolve(bare(c.text("componentOrd", "")), "runtime link inspection error")
	if refused != nil {
		return nil, refused
	}
	slot, links := c.text("slot", ""), linksInto(component, "")
	if slot != "" {
		links = append(links, linksInto(component, slot)...)
	}
	return object{
		"componentOrd", component.Ord, "slot", orNull(slot), "slotFound", slot == "" || component.HasSlot(slot),
		"linkCount", len(links), "links", links,
	}, nil
}
