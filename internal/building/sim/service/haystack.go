package service

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/building/sim/framework"
)

const (
	rulesetPath = "haystack-rules.json"
	markerValue = "m:"
	// sampleRuleset is what getRuleset shows when there is no file. applyRules does not use it.
	sampleRuleset = `{"rules":[{"id":"sample","conditions":[{"field":"displayName","op":"contains","value":"temp"}],"tags":{"temp":"m:"}}]}`
)

type rule struct {
	ID         string
	Conditions []struct{ Field, Op, Value string }
	Tags       map[string]any
}

var comparisons = map[string]func(subject, wanted string) bool{
	"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix, "equals": strings.EqualFold,
}

func (r rule) matches(component *framework.Component) bool {
	subjects := map[string]string{"displayName": component.DisplayName(), "typeName": component.ShortType(), "name": component.Name}
	for _, condition := range r.Conditions {
		subject, known := subjects[condition.Field]
		compare := comparisons[condition.Op]
		if !known || compare == nil || !compare(strings.ToLower(subject), strings.ToLower(condition.Value)) {
			return false
		}
	}
	return len(r.Conditions) > 0
}

func (r rule) tag(component *framework.Component) {
	for _, name := range slices.Sorted(maps.Keys(r.Tags)) {
		tag := text(r.Tags[name])
		if tag == markerValue || r.Tags[name] == nil {
			tag = framework.Marker
		}
		if framework.ValidName(name) { // a tag that cannot be written fails unseen
			component.Tag(name, tag)
		}
	}
}

func getRuleset(c *call) (object, *refusal) {
	if c.station.Ruleset == "" {
		return object{"path", rulesetPath, "exists", false, "content", sampleRuleset}, nil
	}
	return object{"path", rulesetPath, "exists", true, "content", c.station.Ruleset}, nil
}

func setRuleset(c *call) (object, *refusal) {
	content := c.text("content", "")
	if err := json.Unmarshal([]byte(content), &map[string]any{}); err != nil {
		return nil, refuse("Invalid JSON content: " + err.Error())
	}
	c.station.Ruleset = content
	return object{"path", rulesetPath, "written", true, "bytes", len(content)}, nil
}

func applyRules(c *call) (object, *refusal) {
	root, refused := c.resolve(c.text("ord", configOrd), "Error walking component tree")
	if refused != nil {
		return nil, refused
	}
	var ruleset struct{ Rules []rule }
	_ = json.Unmarshal([]byte(c.station.Ruleset), &ruleset) // what is not a rule is passed over
	dryRun := c.flag("dryRun", false)
	matches := collect(root, c.limit(), func(component *framework.Component) object {
		var applied list
		for _, r := range ruleset.Rules {
			if !r.matches(component) {
				continue
			}
			applied = append(applied, object{"ruleId", r.ID, "tags", r.Tags})
			if !dryRun {
				r.tag(component)
			}
		}
		if applied == nil {
			return nil
		}
		return append(nameForTags(component), "appliedTags", applied)
	})
	return object{"ord", root.Ord, "dryRun", dryRun, "rulesLoaded", len(ruleset.Rules), "componentsMatched", len(matches), "matches", matches}, nil
}

func nameForTags(component *framework.Component) object {
	return object{"ord", component.Ord, "displayName", component.DisplayName(), "typeName", component.ShortType()}
}

func scanPoints(c *call) (object, *refusal) {
	root, refused := c.resolve(c.text("root", driversOrd), "Error scanning points")
	if refused != nil {
		return nil, refused
	}
	tagged := 0
	points := collect(root, c.limit(), func(component *framework.Component) object {
		if !countsAsPoint(component) {
			return nil
		}
		var tags object
		for _, tag := range component.Tags() {
			tags = append(tags, tag.Name, tag.Value)
		}
		if tags != nil {
			tagged++
		}
		return append(nameForTags(component), "existingTags", tags, "tagCount", len(tags)/2)
	})
	return object{"root", root.Ord, "totalPoints", len(points), "taggedPoints", tagged, "untaggedPoints", len(points) - tagged, "points", points}, nil
}

// guesses match substrings, so "Operation" is a temperature and "ZN-T" is not.
var guesses = []struct{ tag, hints string }{
	{"temp", "temp sat rat oat dat"}, {"sp", "setpoint stpt spt"}, {"flow", "flow cfm"}, {"pressure", "pressure static"},
	{"humidity", "humid"}, {"damper", "damper dmpr"}, {"valve", "valve vlv"}, {"fan", "fan"}, {"zone", "zone space room"},
}

func suggestTags(c *call) (object, *refusal) {
	root, refused := c.resolve(c.text("root", driversOrd), "Error suggesting tags")
	if refused != nil {
		return nil, refused
	}
	var rules list
	seen := map[string]bool{}
	suggestions := collect(root, c.limit(), func(component *framework.Component) object {
		if !countsAsPoint(component) {
			return nil
		}
		name := component.DisplayName()
		tags, reasons := object{"point", markerValue, "sensor", markerValue}, list{"a read-only point is a sensor"}
		for _, guess := range guesses {
			if slices.ContainsFunc(strings.Fields(guess.hints), func(hint string) bool { return contains(name, hint) }) {
				tags = append(tags, guess.tag, markerValue)
				reasons = append(reasons, "the name suggests "+guess.tag)
			}
		}
		if !seen[name] {
			seen[name] = true
			rules = append(rules, object{"id", name, "conditions", list{object{"field", "displayName", "op", "equals", "value", name}}, "tags", tags})
		}
		return append(nameForTags(component), "suggestedTags", tags, "reasoning", reasons)
	})
	return object{"root", root.Ord, "totalPoints", len(suggestions), "suggestions", suggestions, "suggestedRuleset", object{"rules", rules}}, nil
}
