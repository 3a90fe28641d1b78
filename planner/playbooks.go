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

// fittingPlaybooks names the playbooks that a plan for the request is likely to use: the nearest
// few, those of the last plan, and those that the site's guide refers to.
func fittingPlaybooks(request Request) (names []string) {
	if request.Site != nil {
		names = slices.Clone(request.Site.Playbooks)
	}
	others := slices.DeleteFunc(playbookListings(request.Playbooks, nil, nil), func(l listing) bool { return slices.Contains(names, l.Name) })
	topic := equipmentName.ReplaceAllString(request.Topic(), "")
	names = append(names, nearestFew(others, topic)...)
	// A request that says "trends" may share more words with the description of another playbook than with trend-setup's.
	for i := range others {
		others[i].Text = ""
	}
	names = append(names, nearestFew(others, topic)...)
	if request.Last != nil {
		names = append(names, Calls(request.Last.Plan)...)
	}
	return names
}

// nearestFew names up to three listings, leaving out those that are far behind the first.
func nearestFew(listings []listing, topic string) (names []string) {
	const most = 3
	order := ranked(listings, topic)
	for _, match := range order[:min(len(order), most)] {
		if match.Score > order[0].Score/2 {
			names = append(names, listings[match.Index].Name)
		}
	}
	return names
}

// playbooksSection lists the fitting playbooks whole, and then the others as far as there is room. It reorders listings.
func playbooksSection(request Request, listings []listing, fitting []string) string {
	playbooks := request.Playbooks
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
	whole := 0
	for i := range listings {
		if slices.Contains(fitting, listings[i].Name) {
			listings[i].shown = listings[i].full
			lines = append(lines, listings[i].full)
			listings[whole], listings[i] = listings[i], listings[whole]
			whole++
		}
	}
	others := listings[whole:]
	slices.SortFunc(others, func(a, b listing) int { return strings.Compare(a.Name, b.Name) })
	lines = append(lines, fitAlike(others, equipmentName.ReplaceAllString(request.Topic(), ""), playbookBudget)...)
	return "# Playbooks\nname(inputs; … is more, with defaults) -> outputs: purpose. Their checks are shown to the person. " +
		"To be shown another whole, send a look whose only other line is `# use: NAME`.\n" + data(lines)
}

// fitAlike is fit that lists all of them whole or else none, so that no long listing crowds out another's name.
func fitAlike(listings []listing, request string, budget int) []string {
	cost := 0
	for _, l := range listings {
		cost += tokens(l.full + "\n")
	}
	if cost < budget {
		return fit(listings, request, 2*budget)
	}
	brief := slices.Clone(listings)
	for i := range brief {
		brief[i].full = brief[i].brief
	}
	return fit(brief, request, budget)
}

// describeInput is an input as the prompt lists it, with its default unless that is empty.
func describeInput(input steps.Input) string {
	text := parameter(input.Name, !input.HasDefault, input.Schema)
	if _, isNumber := value.Float(input.Default); isNumber && input.HasDefault {
		text = input.Name + "=" + value.JSON(input.Default)
	} else if given := value.JSON(input.Default); input.HasDefault && !slices.Contains([]string{`""`, "[]", "{}", "null"}, given) {
		text += " = " + OneLine(given, 200)
	}
	if input.Table {
		text += " (a table)"
	}
	if input.Description != "" {
		text += " (" + OneLine(input.Description, 300) + ")"
	}
	return text
}

func outputNames(playbook *steps.Plan) string {
	var names []string
	for _, output := range playbook.Body.Outputs {
		names = append(names, output.Name)
	}
	return "{" + strings.Join(names, ", ") + "}"
}

// playbookListings gives the types of outputs only for the playbooks that typed names, since working them out takes time.
func playbookListings(playbooks []*steps.Plan, catalog *schemas.Catalog, typed []string) (listings []listing) {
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
			words += " " + input.Name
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
		name := OneLine(playbook.Name, 200)
		purpose, _, _ := strings.Cut(playbook.Description, ". ")
		brief := name + signature(short, 300) + described(purpose, 120)
		outputs := outputNames(playbook)
		if slices.Contains(typed, playbook.Name) && !playbook.Check(catalog).Invalid() {
			outputs = playbook.OutputType().String()
		}
		listings = append(listings, listing{
			Item: rank.Item{Name: name, Text: words}, least: brief, brief: brief,
			full: name + signature(long, 6000) + " -> " + OneLine(outputs, 1500) + described(playbook.Description, 800),
		})
	}
	return listings
}

// Nearest names up to three playbooks that share words with a request, the nearest first.
func Nearest(request string, playbooks []*steps.Plan) (names []string) {
	const most = 3
	for _, match := range ranked(playbookListings(playbooks, nil, nil), request) {
		if match.Score > 0 && len(names) < most {
			names = append(names, playbooks[match.Index].Name)
		}
	}
	return names
}
