package schemas

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// Shown is a change in the words of the people who approve it. A grant is not
// bound to it, since what is in force may move while they think.
type Shown struct {
	// Subject is what the target belongs to, and Noun says what kind of thing that is.
	Subject string `json:"subject,omitempty"`
	Noun    string `json:"noun,omitempty"`
	// Property names the target.
	Property string `json:"property"`
	// From is what is in force, or "" if that is not known. To is the new value. Neither includes the Unit.
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	Unit string `json:"unit,omitempty"`
	// Earlier is set if From is what an earlier write will leave, and not what is in force now.
	Earlier bool `json:"earlier,omitempty"`
	// Within words the bounds that an approval allows, such as "any value from 0 to 100%".
	Within string `json:"within,omitempty"`
	// Back says what undoing it does, such as "back to automatic", or is "" if that is not known.
	Back string `json:"back,omitempty"`
	Note string `json:"note,omitempty"`
}

// Name is the target's whole name, such as "VAV-102 cooling setpoint".
func (s Shown) Name() string { return strings.TrimSpace(s.Subject + " " + s.Property) }

// Amount puts the unit after a value that is a number.
func (s Shown) Amount(text string) string {
	_, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || s.Unit == "":
		return text
	case s.Unit == "%":
		return text + s.Unit
	}
	return text + " " + s.Unit
}

// Change is old and new, such as "74 °F → 73 °F".
func (s Shown) Change() string { return strings.TrimSpace(s.Amount(s.From) + " → " + s.Amount(s.To)) }

// Old is the state that Back goes back to, such as "automatic".
func (s Shown) Old() string { return strings.TrimPrefix(s.Back, "back to ") }

// showRule is a state's `show`.
type showRule struct {
	subject, noun, property, unit, note *expression.Template
	inForce, value                      *expression.Expr
	empty                               string
}

func (l *loader) show(n *yaml.Node, names types) *showRule {
	if n == nil {
		return nil
	}
	keys := l.Mapping(n, "show", "subject", "noun", "property", "unit", "in_force", "value", "empty", "note")
	if keys != nil && keys["property"] == nil {
		l.Errorf(n, "missing-key", "name what the write changes, such as `property: the lamp's level`", "show needs `property`")
	}
	text := func(key string) *expression.Template {
		if l.String(keys[key], key) == "" {
			return nil
		}
		return l.text(keys[key], names)
	}
	return &showRule{
		subject:  text("subject"),
		noun:     text("noun"),
		property: text("property"),
		unit:     text("unit"),
		note:     text("note"),
		inForce:  l.expression(keys["in_force"], "in_force", names),
		value:    l.expression(keys["value"], "value", names.and(types{"value": expression.AnyType})),
		empty:    l.String(keys["empty"], "empty"),
	}
}

// Show words the change of one target, or is nil if the profile does not say how. If
// earlier is set, a write that is yet to be sent changes the target first, so found is out of date.
func (t *Tool) Show(args map[string]any, p *Probe, before value.Optional, found Found, earlier bool) *Shown {
	if p == nil || t.rules.state.show == nil || p.Secret || !p.Becomes.Set {
		return nil
	}
	rule, names := t.rules.state.show, found.names(args, p)
	shown := &Shown{
		Subject:  textOf(rule.subject, names),
		Noun:     textOf(rule.noun, names),
		Property: textOf(rule.property, names),
		To:       rule.word(p.Becomes.Value, names),
		Unit:     textOf(rule.unit, names),
		Note:     textOf(rule.note, names),
		Earlier:  earlier,
	}
	if shown.Property == "" {
		return nil
	}
	inForce := before.Value
	if rule.inForce != nil && !earlier {
		// What cannot be worked out is not known, and is left out.
		inForce, _ = rule.inForce.Eval(scope(names))
	}
	if inForce != nil {
		shown.From = rule.word(inForce, names)
	}
	switch {
	case before.Value != nil:
		shown.Back = "back to " + shown.Amount(rule.word(before.Value, names))
	case before.Set:
		shown.Back = rule.word(nil, names)
	}
	return shown
}

// ShowWithin words the bounds of a write whose change is shown. It is "" unless they
// are a range of numbers for one argument, and that argument is the target's new value.
func (t *Tool) ShowWithin(args, within map[string]any, p *Probe, found Found, shown Shown) string {
	if len(within) != 1 {
		return ""
	}
	name := slices.Collect(maps.Keys(within))[0]
	bounds := asObject(within[name])
	if bounds["type"] != "number" && bounds["type"] != "integer" {
		return ""
	}
	var ends []float64
	for _, bound := range []any{bounds["minimum"], bounds["maximum"]} {
		atBound := maps.Clone(args)
		atBound[name] = bound
		probes, err := t.Probes(atBound)
		if err != nil || len(probes) != 1 || probes[0].Target() != p.Target() || value.JSON(probes[0].Becomes.Value) != value.JSON(bound) {
			return ""
		}
		end, err := strconv.ParseFloat(t.rules.state.show.word(bound, found.names(atBound, p)), 64)
		if err != nil {
			return ""
		}
		ends = append(ends, end)
	}
	// A reversed scale puts the lower bound at the higher value.
	return "any value from " + value.Text(slices.Min(ends)) + " to " + shown.Amount(value.Text(slices.Max(ends)))
}

// word is a value of the target as people say it. If the profile cannot tell, it is the value itself.
func (r *showRule) word(v any, names object) string {
	if v == nil {
		return cmp.Or(r.empty, "null")
	}
	if r.value == nil {
		return value.Text(v)
	}
	names = maps.Clone(names)
	names["value"] = v
	worded, err := r.value.Eval(scope(names))
	if err != nil || worded == nil {
		return value.Text(v)
	}
	return value.Text(worded)
}

// textOf is "" for a text that is not given, or cannot be evaluated.
func textOf(template *expression.Template, names object) string {
	if template == nil {
		return ""
	}
	text, err := template.Eval(scope(names))
	if err != nil || text == nil {
		return ""
	}
	return strings.TrimSpace(value.Text(text))
}
