package service

import (
	"slices"
	"strings"

	"nmcp/internal/building/sim/framework"
)

// throughSlot is how nMCP invokes an action that takes no argument.
const throughSlot = "invoke(Slot, BValue, Context)"

// releaseWords are the action names that nMCP first tries as a release of level 8.
var releaseWords = []string{"release", "clear", "reset", "deactivate", "unoverride"}

type action struct {
	name   string
	method string // as the reply names it
	run    func()
}

func invokeAction(c *call) (object, *refusal) {
	component, refused := c.resolve(bare(c.text("ord", "")), "Action invocation error")
	if refused != nil {
		return nil, refused
	}
	name, offered := c.text("action", ""), actions(component, c.args["arg"])
	result := object{"ord", component.Ord, "action", name}
	if c.flag("debug", false) {
		var methods list
		for _, a := range offered {
			methods = append(methods, a.name+"()")
		}
		return append(result, "argType", "null", "componentClass", "B"+component.ShortType(),
			"componentMethods", methods, "actionSlotClass", "Action", "actionSlotMethods", list{}), nil
	}
	if slices.Contains(releaseWords, strings.ToLower(name)) {
		released := writeLevel(component, framework.Manual, nil)
		if released {
			return append(result, "status", "applied", "detail", "released override via in8 (set via setIn8(BValue))"), nil
		}
	}
	i := slices.IndexFunc(offered, func(a action) bool { return a.name == name })
	if i < 0 {
		return append(result, "status", "failed", "detail", "no suitable invoke method found for action '"+name+"'"), nil
	}
	offered[i].run()
	method := offered[i].method
	if c.station.OlderSpellings {
		method = name + "()"
	}
	return append(result, "status", "applied", "detail", "invoked via "+method), nil
}

// actions are those that nMCP manages to invoke with the argument.
func actions(component *framework.Component, argument any) []action {
	// nMCP reaches any public method, even this one that Niagara calls on every component.
	offered := []action{{"started", "started()", func() {}}}
	if component.IsProxyExt() {
		return append(offered, action{"forceRead", throughSlot, component.Parent.Point.ForceRead})
	}
	point := component.Point
	if point == nil || !point.Writable() {
		return offered
	}
	emergency := func(v framework.Value) func() { return func() { point.Write(framework.Emergency, v) } }
	offered = append(offered,
		action{"auto", throughSlot, point.Auto},
		action{"emergencyAuto", throughSlot, emergency(framework.Value{})})
	if point.Kind == framework.Boolean {
		offered = append(offered,
			action{"emergencyActive", throughSlot, emergency(framework.Bool(true))},
			action{"emergencyInactive", throughSlot, emergency(framework.Bool(false))})
	}
	// nMCP cannot build an override's argument. It drops an object, and fails on anything else.
	_, dropped := argument.(map[string]any)
	if argument == nil || dropped {
		offered = append(offered, overrides(point)...)
	}
	return offered
}

// overrides are the actions that set level 8, as they behave with no argument.
func overrides(point *framework.Point) []action {
	switch point.Kind {
	case framework.Numeric:
		return []action{{"override", "override(Value)", func() { point.Override(point.Value()) }}}
	case framework.Boolean:
		return []action{
			{"active", "active(Value)", func() { point.Override(framework.Bool(true)) }},
			{"inactive", "inactive(Value)", func() { point.Override(framework.Bool(false)) }},
		}
	}
	return nil
}
