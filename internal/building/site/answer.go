package site

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
)

// Answer is what a person says to a prompt.
type Answer struct {
	Text string
	// Detail answers the DetailNeeded that Text alone was met with.
	Detail string
}

// DetailNeeded is the error of an answer whose point needs a unit, a range or its active states, which the station does not give.
type DetailNeeded struct{ Question string }

func (d *DetailNeeded) Error() string { return d.Question }

// ErrDeclined is the error of a no, which leaves the question open.
var ErrDeclined = errors.New("the answer is no")

// Answered is a site file with an answer in it.
type Answered struct {
	Site *Site
	// Summary says what was written. Notes say what the answer did not settle.
	Summary string
	Notes   []string
}

// Answer writes an answer into the file's text. It reads a chosen point as discovery would, unless read is nil; then a
// role is writable only if discovery recorded that of the candidate. An answer that does not fit gives an error for which invalid.Is holds.
func (s *Site) Answer(ctx context.Context, read ReadFunc, prompt Prompt, answer Answer) (*Answered, error) {
	ed, err := s.edit()
	if err != nil {
		return nil, err
	}
	a := &answering{editor: ed, prompt: prompt, Answer: answer}
	if read != nil {
		a.station = s.newReader(ctx, read)
	}
	a.Text = strings.TrimSpace(a.Text)
	if err := a.apply(); err != nil {
		return nil, err
	}
	a.result.Site, err = ed.finish()
	return &a.result, invalid.Wrap(err)
}

// answering is one call of Site.Answer.
type answering struct {
	*editor
	Answer
	prompt Prompt
	// station is nil if it is out of reach.
	station *stationReader
	result  Answered
}

func (a *answering) apply() error {
	for _, name := range a.prompt.Equipment {
		if a.site.equipment[name] == nil {
			return invalid.Errorf("the site file no longer has %s", name)
		}
	}
	switch a.prompt.Topic {
	case AboutTimezone:
		if a.Text == "" || !isZone(a.Text) {
			return invalid.Errorf("there is no time zone %q; %s", a.Text, zoneHint)
		}
		setSection(a.document.Content[0], "timezone", text(a.Text))
		a.result.Summary = "timezone: " + a.Text
		return nil
	case AboutFact:
		return a.answerFact()
	case AboutDesign:
		return a.answerDesign()
	case AboutPoint:
		return a.answerPoint()
	}
	switch strings.ToLower(a.Text) {
	case "y", "yes":
	case "n", "no":
		return ErrDeclined
	default:
		return invalid.Errorf("answer yes or no")
	}
	if a.prompt.Topic == AboutGuard {
		a.waive()
		return nil
	}
	return a.bindEach(func(e *equipment) []string { return []string{e.points[a.prompt.About].path} })
}

func (a *answering) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(a.result.Notes, note) {
		a.result.Notes = append(a.result.Notes, note)
	}
}

// setEach writes a value for each equipment: once, in their template, if they are all that has it and their values are the same.
func (a *answering) setEach(values map[string]*yaml.Node, path ...string) {
	names := sortedKeys(values)
	template := a.site.templateOf(names)
	for _, name := range names {
		if a.states(name, path...) || !sameNode(values[name], values[names[0]]) {
			template = ""
		}
	}
	if template != "" {
		a.set(values[names[0]], append([]string{"templates", template}, path...)...)
		return
	}
	for _, name := range names {
		a.set(values[name], append([]string{"equipment", name}, path...)...)
	}
}

func sameNode(a, b *yaml.Node) bool {
	return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameNode)
}

func (a *answering) setAll(content *yaml.Node, path ...string) {
	values := map[string]*yaml.Node{}
	for _, name := range a.prompt.Equipment {
		values[name] = copyOf(content)
	}
	a.setEach(values, path...)
}

// choice finds a choice by its name, or else by its number in the list.
func (a *answering) choice(text string) (string, bool) {
	named := slices.DeleteFunc(slices.Clone(a.prompt.Choices), func(choice string) bool {
		return matchKey(a.prompt.Label(choice)) != matchKey(text)
	})
	number, err := strconv.Atoi(text)
	switch {
	case err == nil && number >= 1 && number <= len(a.prompt.Choices):
		return a.prompt.Choices[number-1], true
	case slices.Contains(a.prompt.Choices, text):
		return text, true
	case len(named) == 1:
		return named[0], true
	}
	return "", false
}

var flagWords = map[string]string{"y": "true", "yes": "true", "n": "false", "no": "false"}

func (a *answering) answerFact() error {
	about := a.prompt.About
	said, isChoice := a.choice(a.Text)
	f := a.site.vocabulary.fact(about)
	switch {
	case isChoice:
	case f != nil && f.isFlag:
		said = flagWords[strings.ToLower(a.Text)]
		if said == "" {
			return invalid.Errorf("answer yes or no")
		}
	case strings.EqualFold(a.Text, none):
		said = none
	case about == "kind" && slices.Contains(a.site.vocabulary.kindNames(), a.Text):
		said = a.Text
	case len(a.prompt.Choices) == 0:
		return invalid.Errorf("the site file has nothing that could be its %s; answer none, or skip this", about)
	default:
		return invalid.Errorf("%q is not one of the choices; %s", a.Text, diag.Suggest(a.Text, a.prompt.Choices))
	}
	a.result.Summary = about + ": " + said
	if f != nil && f.isFlag {
		a.setAll(plain(said), about)
		return nil
	}
	a.setAll(text(said), about)
	return nil
}

var amountWithUnit = regexp.MustCompile(`^(-?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?)\s*([^\d\s.,].*)?$`)

func (a *answering) answerDesign() error {
	about := a.prompt.About
	parts := amountWithUnit.FindStringSubmatch(a.Text)
	// Only an airflow runs to thousands. In another value, the comma of 1,500 may be a decimal mark.
	if parts == nil || strings.Contains(parts[1], ",") && !slices.Contains(flowFields, about) {
		return invalid.Errorf("%q is not a number such as 850 or 0.5; skip this if it is not known", a.Text)
	}
	values := map[string]*yaml.Node{}
	for _, name := range a.prompt.Equipment {
		e := a.site.equipment[name]
		amount, _ := strconv.ParseFloat(strings.ReplaceAll(parts[1], ",", ""), 64)
		if unit := a.site.designUnit(e, about); parts[2] != "" && (unit != "" || parts[2] != "%") {
			converted, ok := convert(amount, parts[2], unit)
			if !ok {
				return invalid.Errorf("%s cannot be converted to the unit of the %s of %s; give the number alone", parts[2], about, name)
			}
			amount = roundFlow(converted)
		}
		if err := a.site.checkDesign(e, about, amount); err != nil {
			return err
		}
		values[name] = plain(value.Text(amount))
		a.result.Summary = strings.TrimSpace(fmt.Sprintf("%s: %s %s", about, value.Text(amount), a.site.designUnit(e, about)))
	}
	a.setEach(values, "design", about)
	return nil
}

// checkDesign refuses a design value that cannot be right beside the others.
func (s *Site) checkDesign(e *equipment, name string, amount float64) error {
	if math.IsInf(amount, 0) || slices.Contains(flowFields, name) && amount < 0 || name == "max_flow" && amount == 0 {
		return invalid.Errorf("%s cannot be %v", name, amount)
	}
	amountOf := func(other string) *float64 {
		if other == name {
			return &amount
		}
		return e.design[other]
	}
	for _, d := range s.kindOf(e).design {
		low, high := amountOf(d.name), amountOf(d.atMost)
		if (d.name == name || d.atMost == name) && low != nil && high != nil && *low > *high {
			return invalid.Errorf("the %s of %s, %s, would be above its %s, %s", d.name, e.name, value.Text(*low), d.atMost, value.Text(*high))
		}
	}
	return nil
}
