package service

import (
	"slices"
	"strings"

	"nmcp/internal/building/sim/framework"
)

var secretWords = strings.Fields("password passwd secret token key credential auth private cert license passphrase")

func masked(slot framework.Slot) string {
	name := strings.ToLower(slot.Name)
	if slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) }) {
		return "***"
	}
	return slot.Value
}

func slotTexts(component *framework.Component) (texts object) {
	for _, slot := range component.Slots() {
		texts = append(texts, slot.Name, masked(slot))
	}
	return texts
}

func summarise(component *framework.Component) object {
	return object{
		"ord", component.Ord, "type", component.ShortType(), "displayName", component.DisplayName(),
		"summary", slotTexts(component),
	}
}

func identify(component *framework.Component) object {
	return object{"ord", component.Ord, "name", component.Name, "displayName", component.DisplayName(), "type", component.ShortType()}
}

func componentRead(c *call) (object, *refusal) {
	component, refused := c.browse("ord", "")
	if refused != nil {
		return nil, refused
	}
	return summarise(component), nil
}

func componentSlots(c *call) (object, *refusal) {
	component, refused := c.browse("ord", "")
	if refused != nil {
		return nil, refused
	}
	var slots list
	for _, slot := range component.Slots() {
		slots = append(slots, object{"name", slot.Name, "type", slot.Type, "value", masked(slot)})
	}
	return object{"ord", component.Ord, "slots", slots}, nil
}

func componentChildren(c *call) (object, *refusal) {
	component, refused := c.browse("ord", "")
	if refused != nil {
		return nil, refused
	}
	var children list
	for _, child := range first(component.Children, c.limit()) {
		children = append(children, object{"name", child.Name, "ord", child.Ord, "type", child.ShortType()})
	}
	return object{"ord", component.Ord, "children", children}, nil
}

func componentSearch(c *call) (object, *refusal) {
	root, refused := c.browse("root", driversOrd)
	if refused != nil {
		return nil, refused
	}
	name, typeName := strings.TrimSpace(c.text("nameFilter", "")), strings.TrimSpace(c.text("typeFilter", ""))
	found := collect(root, c.capped("limit", 50), func(component *framework.Component) object {
		if contains(component.Type, typeName) && (contains(component.Name, name) || contains(component.DisplayName(), name)) {
			return identify(component)
		}
		return nil
	})
	return object{"root", root.Ord, "count", len(found), "components", found}, nil
}
