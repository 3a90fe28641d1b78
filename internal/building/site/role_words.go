package site

import (
	"cmp"
	"slices"
	"strings"
)

var (
	// rolePhrases are for the roles whose names do not say enough.
	rolePhrases = map[string]string{
		"duct_static":         "duct static pressure",
		"duct_static_limit":   "duct static cut-out",
		"economizer_limit_sp": "economizer high limit",
		"freeze_alarm":        "freezestat",
		"min_outdoor_sp":      "minimum outdoor damper position",
	}
	longWords = map[string]string{
		"cmd": "command", "sp": "setpoint", "temp": "temperature", "zone": "room", "co2": "CO2", "max": "maximum", "min": "minimum",
	}
	airStreams = []string{"supply", "discharge", "mixed", "return", "outdoor"}
)

// RoleWords is a role as an engineer says it: "damper command" for damper_cmd.
// It goes by the name alone, so it serves for a site file's own roles too.
func RoleWords(role string) string {
	if phrase, ok := rolePhrases[role]; ok {
		return phrase
	}
	var words []string
	previous := ""
	for word := range strings.SplitSeq(role, "_") {
		if word == "temp" && slices.Contains(airStreams, previous) {
			words = append(words, "air")
		}
		words = append(words, cmp.Or(longWords[word], word))
		previous = word
	}
	return strings.Join(words, " ")
}
