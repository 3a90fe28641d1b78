package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"nmcp/engine"
)

// Criterion is one thing that was checked, over all subjects, by the latest verdict of each.
type Criterion struct {
	Name string `json:"name"`
	// Expected holds each different wording, since subjects may have figures of their own.
	Expected []Expectation `json:"expected"`
	Sources  []string      `json:"sources,omitempty"`
	Made     int           `json:"made"`
	Passed   int           `json:"passed"`
	// NotPassed names the subjects that have any other verdict, by that verdict.
	NotPassed map[Result][]string `json:"not_passed,omitempty"`
}

// Expectation is a criterion in words, and the subjects that were held to it.
type Expectation struct {
	Text     string   `json:"text"`
	Subjects []string `json:"subjects"`
}

// criteria groups checks by their step and their name. The step is not enough:
// in a loop, one step checks a damper and then a valve, and only its name says which.
func criteria(subjects []*Subject) []*Criterion {
	type key struct{ path, name string }
	listed := map[key]*Criterion{}
	list := []*Criterion{}
	for _, subject := range subjects {
		for _, check := range subject.checks() {
			// A requirement is recorded only when it is not met, so it has no count of passes.
			if !check.isGraded {
				continue
			}
			k := key{engine.Path(check.Step), withoutSubject(check.Title(), subject.Name)}
			criterion := listed[k]
			if criterion == nil {
				criterion = &Criterion{Name: check.Title(), Expected: []Expectation{}, NotPassed: map[Result][]string{}}
				listed[k] = criterion
				list = append(list, criterion)
			}
			if criterion.Name != check.Title() {
				criterion.Name = k.name
			}
			criterion.add(subject.Title(), check)
		}
	}
	return list
}

func (c *Criterion) add(subject string, check *Check) {
	c.Made++
	if check.Verdict == pass {
		c.Passed++
	} else {
		c.NotPassed[check.Verdict] = appendNew(c.NotPassed[check.Verdict], subject)
	}
	c.Sources = appendNew(c.Sources, check.Source)
	text := check.Expects()
	if text == "" {
		return
	}
	i := slices.IndexFunc(c.Expected, func(e Expectation) bool { return e.Text == text })
	if i < 0 {
		i = len(c.Expected)
		c.Expected = append(c.Expected, Expectation{Text: text})
	}
	c.Expected[i].Subjects = appendNew(c.Expected[i].Subjects, subject)
}

// maxWordings is how many wordings of a criterion its row spells out.
const maxWordings = 4

// Wordings is what was expected, with the subjects that it applies to if that is not all.
func (c *Criterion) Wordings() (lines []string) {
	switch {
	case len(c.Expected) == 1:
		return []string{c.Expected[0].Text}
	case len(c.Expected) > maxWordings:
		first := c.Expected[0]
		return []string{"Each item has figures of its own, which are in its record. For " + first.Subjects[0] + ": " + first.Text}
	}
	for _, e := range c.Expected {
		who := plural(len(e.Subjects), "item")
		if len(e.Subjects) <= maxWordings {
			who = strings.Join(e.Subjects, ", ")
		}
		lines = append(lines, e.Text+" ("+who+")")
	}
	return lines
}

// Exceptions names the subjects that did not pass, with a line for each verdict.
func (c *Criterion) Exceptions() (lines []string) {
	for _, result := range worstFirst {
		if names := c.NotPassed[result]; len(names) > 0 {
			lines = append(lines, string(result)+": "+strings.Join(names, ", "))
		}
	}
	return lines
}

// withoutSubject takes a subject's own name out of a check's, so that the same check of another subject matches it.
func withoutSubject(name, subject string) string {
	if subject == "" {
		return name
	}
	padded := " " + name + " "
	for _, after := range []string{" ", "'", ":", ","} {
		padded = strings.ReplaceAll(padded, " "+subject+after, " (item)"+after)
	}
	return strings.TrimSpace(padded)
}

// Title is the check's name for people. A step that has no name is recorded under its expression.
func (c *Check) Title() string {
	if c.Criterion == "" || c.Name != c.Criterion {
		return c.Name
	}
	return cmp.Or(inWords(c.Criterion), "The plan's unnamed check at step "+engine.Path(c.Step))
}

// Expects is the criterion in words, or "" if the title says all that can be said of it.
func (c *Check) Expects() string {
	if c.Expected != "" || c.Name == c.Criterion {
		return c.Expected
	}
	// A plan's own variables mean nothing to a reader, but a limit does.
	if strings.ContainsAny(c.Criterion, "<>") && !strings.Contains(c.Criterion, "vars.") {
		return inWords(c.Criterion)
	}
	return ""
}

var (
	comparison = regexp.MustCompile(`^([\w.?]+) *(==|!=|<=|>=|<|>) *(-?[\w.?]+|"[^"\\]+")$`)
	plumbing   = regexp.MustCompile(`^(steps|vars|inputs)\.|\.result\b`)
	relations  = map[string]string{"==": "is", "!=": "is not", "<=": "is at most", ">=": "is at least", "<": "is below", ">": "is above"}
)

// inWords reads out an expression that only compares values. It is "" for any other.
func inWords(expression string) string {
	var clauses []string
	for clause := range strings.SplitSeq(strings.ReplaceAll(expression, " && ", " and "), " and ") {
		parts := comparison.FindStringSubmatch(strings.TrimSpace(clause))
		if parts == nil {
			return ""
		}
		clauses = append(clauses, operandInWords(parts[1])+" "+relations[parts[2]]+" "+operandInWords(parts[3]))
	}
	return strings.Join(clauses, " and ")
}

func operandInWords(operand string) string {
	switch {
	case operand == "nil":
		return "empty"
	case strings.ContainsAny(operand[:1], `"-0123456789`):
		return operand
	}
	path := plumbing.ReplaceAllString(strings.ReplaceAll(operand, "?", ""), "")
	return label(strings.ReplaceAll(path, ".", " "))
}
