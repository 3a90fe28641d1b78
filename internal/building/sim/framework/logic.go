package framework

import (
	"math"
	"slices"
	"strings"
)

// Link carries a slot of another component into a slot of this one.
type Link struct {
	Source                 *Component
	SourceSlot, TargetSlot string
	Transient              bool // lost at a restart

	reading bool // while its source is being worked out, which ends a loop of links
}

// Link adds a link, even if the same one exists.
func (c *Component) Link(link Link) {
	c.Links = append(c.Links, link)
	c.linksChanged()
}

// LinkText is a link into the component as a station prints it.
func (c *Component) LinkText(l Link) string {
	if c.station.OlderSpellings {
		return "Link " + l.Source.HandleOrd() + "." + l.SourceSlot + " -> " + l.TargetSlot
	}
	return "Direct: " + l.Source.SlotPath() + "." + l.SourceSlot + " → " + c.SlotPath() + "." + l.TargetSlot
}

func (c *Component) dropTransientLinks() {
	before := len(c.Links)
	c.Links = slices.DeleteFunc(c.Links, func(l Link) bool { return l.Transient })
	if len(c.Links) < before {
		c.linksChanged()
	}
}

func (c *Component) linksChanged() {
	if c.Point != nil && c.Point.Writable() {
		c.Point.send()
	}
}

func (c *Component) linked(slot string) (Value, bool) {
	i := slices.IndexFunc(c.Links, func(l Link) bool { return l.TargetSlot == slot })
	if i < 0 || c.Links[i].reading {
		return Value{}, false
	}
	link := &c.Links[i]
	link.reading = true
	defer func() { link.reading = false }()
	return link.Source.value(link.SourceSlot), true
}

// value is what a link from the slot carries.
func (c *Component) value(slot string) Value {
	if v, linked := c.linked(slot); linked || slot != "out" {
		return v
	}
	switch {
	case c.Point != nil:
		return c.Point.valueAt(c.station.now)
	case c.Schedule != nil:
		return Bool(c.Schedule.Occupied(c.station.now))
	case c.block != nil && c.block.compute != nil:
		inputs := make([]Value, len(c.block.inputs))
		for i, name := range c.block.inputs {
			inputs[i] = c.value(name)
		}
		return c.block.compute(inputs)
	}
	return Value{}
}

// block is a type of kitControl component.
type block struct {
	kind     Kind
	inputs   []string
	settings []string
	compute  func([]Value) Value // nil where the output depends on time or memory: it stays null
	late     bool                // cannot be linked by the call that creates it
}

var blocks = kitControl()

func kitControl() map[string]*block {
	all := map[string]*block{
		"Add":      fold(Numeric, func(a, b float64) float64 { return a + b }),
		"Multiply": fold(Numeric, func(a, b float64) float64 { return a * b }),
		"Minimum":  fold(Numeric, math.Min),
		"Maximum":  fold(Numeric, math.Max),
		"And":      fold(Boolean, math.Min),
		"Or":       fold(Boolean, math.Max),

		"Subtract":         pair(Numeric, func(a, b float64) Value { return Number(a - b) }),
		"Divide":           pair(Numeric, func(a, b float64) Value { return Number(a / b) }),
		"Modulus":          pair(Numeric, func(a, b float64) Value { return Number(math.Mod(a, b)) }),
		"Average":          pair(Numeric, func(a, b float64) Value { return Number((a + b) / 2) }),
		"GreaterThan":      pair(Boolean, func(a, b float64) Value { return Bool(a > b) }),
		"GreaterThanEqual": pair(Boolean, func(a, b float64) Value { return Bool(a >= b) }),
		"LessThan":         pair(Boolean, func(a, b float64) Value { return Bool(a < b) }),
		"LessThanEqual":    pair(Boolean, func(a, b float64) Value { return Bool(a <= b) }),
		"Equal":            pair(Boolean, func(a, b float64) Value { return Bool(a == b) }),
		"NotEqual":         pair(Boolean, func(a, b float64) Value { return Bool(a != b) }),
		"Xor":              pair(Boolean, func(a, b float64) Value { return Bool(a != b) }),
		"Nand":             pair(Boolean, func(a, b float64) Value { return Bool(a == 0 || b == 0) }),
		"Nor":              pair(Boolean, func(a, b float64) Value { return Bool(a == 0 && b == 0) }),

		"Not":        single(Boolean, "in", func(a float64) Value { return Bool(a == 0) }),
		"AbsValue":   single(Numeric, "inA", func(a float64) Value { return Number(math.Abs(a)) }),
		"Negative":   single(Numeric, "inA", func(a float64) Value { return Number(-a) }),
		"SquareRoot": single(Numeric, "inA", func(a float64) Value { return Number(math.Sqrt(a)) }),

		"Counter": {kind: Numeric, inputs: []string{"countUp", "countDown"}, late: true},
		"LoopPoint": {
			kind: Numeric, inputs: []string{"controlledVariable", "setpoint", "loopEnable"}, late: true,
			settings: []string{"proportionalConstant", "integralConstant", "derivativeConstant"},
		},
	}
	for _, name := range []string{"Limiter", "Derivative", "Line", "Ramp", "MinMaxAvg", "NumericDelay"} {
		all[name] = &block{kind: Numeric, inputs: []string{"in"}}
	}
	for _, name := range []string{"Hysteresis", "BooleanDelay", "OneShot"} {
		all[name] = &block{kind: Boolean, inputs: []string{"in"}}
	}
	for _, kind := range []Kind{Numeric, Boolean, Enum, String} {
		all[string(kind)+"Switch"] = &block{kind: kind, inputs: []string{"inSwitch", "inTrue", "inFalse"}, compute: choose, late: true}
		all[string(kind)+"Latch"] = &block{kind: kind, inputs: []string{"in", "clock"}}
		all[string(kind)+"Select"] = &block{kind: kind, inputs: []string{"select", "inA", "inB"}}
	}
	return all
}

// fold combines whichever of four inputs are not null.
func fold(kind Kind, combine func(a, b float64) float64) *block {
	return &block{kind: kind, inputs: []string{"inA", "inB", "inC", "inD"}, compute: func(inputs []Value) (out Value) {
		for _, in := range inputs {
			if in.Set && out.Set {
				out.Number = combine(out.Number, in.Number)
			} else if in.Set {
				out = Value{Set: true, Kind: kind, Number: in.Number}
			}
		}
		return out
	}}
}

func pair(kind Kind, combine func(a, b float64) Value) *block {
	return &block{kind: kind, inputs: []string{"inA", "inB"}, compute: func(in []Value) Value {
		if !in[0].Set || !in[1].Set {
			return Value{}
		}
		return combine(in[0].Number, in[1].Number)
	}}
}

func single(kind Kind, input string, apply func(float64) Value) *block {
	return &block{kind: kind, inputs: []string{input}, compute: func(in []Value) Value {
		if !in[0].Set {
			return Value{}
		}
		return apply(in[0].Number)
	}}
}

func choose(in []Value) Value {
	switch {
	case !in[0].Set:
		return Value{}
	case in[0].Number != 0:
		return in[1]
	}
	return in[2]
}

func (c *Component) blockSlots() []Slot {
	slots := []Slot{{"out", "Status" + string(c.block.kind), c.value("out").withStatus()}}
	for _, name := range c.block.inputs {
		slots = append(slots, Slot{name, "StatusValue", c.value(name).withStatus()})
	}
	return slots
}

// StartsLate reports whether the component cannot be linked by the call that creates it.
func (c *Component) StartsLate() bool { return c.block != nil && c.block.late }

// Palette returns the constructor of a type that can be put on a wiresheet, or nil.
func Palette(typeSpec string) func(parent *Component, name string) *Component {
	module, short, _ := strings.Cut(typeSpec, ":")
	kind, writable := strings.CutSuffix(short, "Writable")
	switch {
	case module == "control" && writable && slices.Contains([]Kind{Numeric, Boolean, Enum, String}, Kind(kind)):
		return func(parent *Component, name string) *Component { return parent.AddWritable(name, Kind(kind)) }
	case typeSpec == "baja:Folder":
		return func(parent *Component, name string) *Component { return parent.Add(name, typeSpec) }
	case typeSpec == "baja:TextBlock", typeSpec == "baja:WsTextBlock":
		return func(parent *Component, name string) *Component {
			return parent.Add(name, typeSpec).Set("text", "String", "")
		}
	case module == "kitControl" && blocks[short] != nil:
		return func(parent *Component, name string) *Component {
			c := parent.Add(name, typeSpec)
			c.block = blocks[short]
			for _, setting := range c.block.settings {
				c.Set(setting, "Double", "0.00")
			}
			return c
		}
	}
	return nil
}
