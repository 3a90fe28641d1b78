package framework

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// TagPrefix begins the name of a slot that holds a Haystack tag.
const TagPrefix = "h4$3a"

// Marker is the text of a tag that has no value.
const Marker = "Marker"

// olderMarker is Marker in the older spellings.
const olderMarker = "M"

// Component is one node of the station's tree.
type Component struct {
	Name     string // escaped, as in its ORD
	Ord      string
	Type     string // module:Type
	Handle   int
	Parent   *Component
	Children []*Component
	Links    []Link // into this component
	Point    *Point
	Schedule *Schedule

	block      *block
	properties []Slot
	station    *Station
}

// Slot is a property as text.
type Slot struct{ Name, Type, Value string }

// Add creates a child. The name is escaped already.
func (c *Component) Add(name, typeSpec string) *Component {
	child := &Component{
		Name: name, Ord: strings.TrimSuffix(c.Ord, "/") + "/" + name, Type: typeSpec,
		Handle: len(c.station.byOrd), Parent: c, station: c.station,
	}
	c.Children = append(c.Children, child)
	c.station.byOrd[child.Ord] = child
	return child
}

// Child returns the child of that name, or nil.
func (c *Component) Child(name string) *Component {
	if child := c.station.Find(strings.TrimSuffix(c.Ord, "/") + "/" + name); child != nil && child.Parent == c {
		return child
	}
	return nil
}

// DisplayName is the name as a person reads it.
func (c *Component) DisplayName() string { return Unescape(c.Name) }

// ShortType is the type without its module.
func (c *Component) ShortType() string { return c.Type[strings.IndexByte(c.Type, ':')+1:] }

// SlotPath is the ORD without the station's scheme.
func (c *Component) SlotPath() string { return strings.TrimPrefix(c.Ord, "station:|") }

// text is how a component reads as a slot of its parent: its type, in words.
func (c *Component) text() string {
	if c.station.OlderSpellings {
		return c.ShortType()
	}
	var words strings.Builder
	for i, letter := range c.ShortType() {
		if i > 0 && unicode.IsUpper(letter) {
			words.WriteByte(' ')
		}
		words.WriteRune(letter)
	}
	return words.String()
}

// HandleOrd is the other way in which a station addresses a component.
func (c *Component) HandleOrd() string { return "h:" + strconv.FormatInt(int64(c.Handle), 16) }

// Walk yields the component and all below it, depth first in slot order.
func (c *Component) Walk() iter.Seq[*Component] {
	return func(yield func(*Component) bool) { c.walk(yield) }
}

func (c *Component) walk(yield func(*Component) bool) bool {
	if !yield(c) {
		return false
	}
	for _, child := range c.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Set adds or replaces a plain property.
func (c *Component) Set(name, typeName, text string) *Component {
	if i := c.property(name); i >= 0 {
		c.properties[i].Value = text
	} else {
		c.properties = append(c.properties, Slot{name, typeName, text})
	}
	return c
}

// Get returns a plain property.
func (c *Component) Get(name string) (Slot, bool) {
	if i := c.property(name); i >= 0 {
		return c.properties[i], true
	}
	return Slot{}, false
}

func (c *Component) property(name string) int {
	return slices.IndexFunc(c.properties, func(s Slot) bool { return s.Name == name })
}

// Tag sets a Haystack tag.
func (c *Component) Tag(name, text string) {
	typeName := "String"
	if text == Marker {
		typeName = "Marker"
		if c.station.OlderSpellings {
			text = olderMarker
		}
	}
	c.Set(TagPrefix+name, typeName, text)
}

// Tags returns the Haystack tags, named without their prefix.
func (c *Component) Tags() (tags []Slot) {
	for _, slot := range c.properties {
		if name, ok := strings.CutPrefix(slot.Name, TagPrefix); ok {
			tags = append(tags, Slot{name, slot.Type, slot.Value})
		}
	}
	return tags
}

// Slots returns every property as it reads now. Children and links are among them.
func (c *Component) Slots() (slots []Slot) {
	switch {
	case c.Point != nil:
		slots = c.Point.slots()
	case c.IsProxyExt():
		slots = c.Parent.Point.proxySlots()
	case c.Schedule != nil:
		slots = c.Schedule.slots(c.station.now)
	case c.block != nil:
		slots = c.blockSlots()
	}
	slots = append(slots, c.properties...)
	for _, child := range c.Children {
		slots = append(slots, Slot{child.Name, child.ShortType(), child.text()})
	}
	for i, link := range c.Links {
		slots = append(slots, Slot{"Link" + strconv.Itoa(i+1), "Link", c.LinkText(link)})
	}
	return slots
}

// HasSlot reports whether a property of that name exists.
func (c *Component) HasSlot(name string) bool {
	return slices.ContainsFunc(c.Slots(), func(s Slot) bool { return s.Name == name })
}

// Out is the text of the component's output, if it has one.
func (c *Component) Out() (string, bool) {
	switch {
	case c.Point != nil:
		return c.Point.out(), true
	case c.Schedule != nil, c.block != nil:
		return c.value("out").withStatus(), true
	}
	return "", false
}
