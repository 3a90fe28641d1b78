package planner

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/value"
	"nmcp/planner/internal/rank"
	"nmcp/schemas"
	"nmcp/steps"
)

// sharedMark stands in a playbook's listing for the inputs that most playbooks have.
const sharedMark = "*"

// equipmentName matches words such as AHU-1, which would rank every playbook with ahu in its name.
var equipmentName = regexp.MustCompile(`\pL+[-_]?\d+`)

// runnable leaves out the playbooks that call a tool which no server offers.
func runnable(playbooks []*steps.Plan, catalog *schemas.Catalog) []*steps.Plan {
	if catalog == nil {
		return playbooks
	}
	return slices.DeleteFunc(slices.Clone(playbooks), func(playbook *steps.Plan) bool {
		return slices.ContainsFunc(playbook.Wanted(), func(wanted steps.ToolRef) bool {
			return !slices.ContainsFunc(catalog.Servers, func(server *schemas.Server) bool { return server.Tool(wanted.Tool) != nil })
		})
	})
}

// sharedInputs lists the optional inputs that over half of them take, each in its commonest wording.
func sharedInputs(playbooks []*steps.Plan) (shared []steps.Input) {
	const fewest = 3
	takers, wordings := map[string][]steps.Input{}, map[string]int{}
	for _, playbook := range playbooks {
		for _, input := range playbook.Inputs {
			if key := parameter(input.Name, false, input.Schema); input.HasDefault {
				takers[key] = append(takers[key], input)
				wordings[input.Description]++
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(takers)) {
		if len(takers[key]) >= max(fewest, len(playbooks)/2+1) {
			shared = append(shared, slices.MaxFunc(takers[key], func(a, b steps.Input) int { return wordings[a.Description] - wordings[b.Description] }))
		}
	}
	return shared
}

func playbooksSection(playbooks []*steps.Plan, listings []listing, topic string) string {
	if len(playbooks) == 0 {
		return ""
	}
	var lines, shared []string
	for _, input := range sharedInputs(playbooks) {
		shared = append(shared, describeInput(input))
	}
	if len(shared) > 0 {
		lines = []string{OneLine(sharedMark+" stands for "+strings.Join(shared, ", "), 600)}
	}
	return "# Playbooks\nname(inputs; … is more, with defaults) -> outputs: purpose. Their checks are shown to the person.\n" +
		data(append(lines, fit(listings, equipmentName.ReplaceAllString(topic, ""), playbookBudget)...))
}

// describeInput is an input as the prompt lists it. A threshold gets only its name and default.
func describeInput(input steps.Input) string {
	if _, isNumber := value.Float(input.Default); isNumber && input.HasDefault {
		return input.Name + "=" + value.JSON(input.Default)
	}
	if input.Table {
		return parameter(input.Name, !input.HasDefault, input.Schema) + " (a table)"
	}
	return parameter(input.Name, !input.HasDefault, input.Schema) + parenthesized(input.Description)
}

func playbookListings(playbooks []*steps.Plan) (listings []listing) {
	const leadingInputs = 3 // Authors put the main ones first.
	shared := sharedInputs(playbooks)
	for _, playbook := range playbooks {
		own, short := slices.Clone(playbook.Inputs), []string{}
		isShared := func(input steps.Input) bool {
			return input.HasDefault && slices.ContainsFunc(shared, func(s steps.Input) bool { return s.Name == input.Name })
		}
		if rest := slices.DeleteFunc(slices.Clone(own), isShared); len(shared) > 0 && len(own)-len(rest) == len(shared) {
			own, short = rest, []string{sharedMark}
		}
		long, words := slices.Clone(short), playbook.Description
		optional := 0
		for _, input := range own {
			if input.SecretEnv != "" {
				continue
			}
			long = append(long, describeInput(input))
			words += " " + input.Name + " " + input.Description
			if !input.HasDefault {
				short = append(short, parameter(input.Name, true, input.Schema))
				continue
			}
			optional++
			if optional <= leadingInputs {
				short = append(short, input.Name+"?")
			}
		}
		if len(short) < len(long) {
			short = append(short, "…")
		}
		var outputs []string
		for _, output := range playbook.Body.Outputs {
			outputs = append(outputs, output.Name)
		}
		name := OneLine(playbook.Name, 200)
		purpose, _, _ := strings.Cut(playbook.Description, ". ")
		brief := name + signature(short, 300) + described(purpose, 120)
		listings = append(listings, listing{
			Item: rank.Item{Name: name, Text: words}, least: brief, brief: brief,
			full: name + signature(long, 1500) + " -> {" + OneLine(strings.Join(outputs, ", "), 300) + "}" + described(playbook.Description, 500),
		})
	}
	return listings
}

// Nearest names up to three playbooks that share words with a request, the nearest first.
func Nearest(request string, playbooks []*steps.Plan) (names []string) {
	const most = 3
	for _, match := range ranked(playbookListings(playbooks), request) {
		if match.Score > 0 && len(names) < most {
			names = append(names, playbooks[match.Index].Name)
		}
	}
	return names
}
