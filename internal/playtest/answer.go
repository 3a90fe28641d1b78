package playtest

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/engine"
	"nmcp/internal/building/sim"
	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// answer is what the technician says to the questions that it matches.
type answer struct {
	line           int
	step           string
	subject, text  pattern
	measure, value *expression.Template
	unanswered     bool
}

func (r reader) answers(node *yaml.Node) (answers []answer) {
	names := []string{"subject", "key", "text", "site"}
	for _, item := range r.List(node, "answers") {
		fields := r.Mapping(item, "an answer", "step", "subject", "text", "answer", "measure", "unanswered")
		a := answer{line: item.Line, step: r.String(fields["step"], "step"), subject: r.pattern(fields["subject"], "subject"), text: r.pattern(fields["text"], "text"),
			measure: r.template(fields["measure"], names...), unanswered: r.Bool(fields["unanswered"], "unanswered")}
		if fields["measure"] != nil {
			a.value = r.template(fields["answer"], append(names, "measured")...)
		} else {
			a.value = r.template(fields["answer"], names...)
		}
		if answered := fields["answer"] != nil || fields["measure"] != nil; fields != nil && answered == a.unanswered {
			r.Errorf(item, "bad-value", "", "an answer needs either `answer` or `measure`, or else `unanswered: true`")
		}
		answers = append(answers, a)
	}
	return answers
}

func (a answer) matches(q *engine.Question) bool {
	_, subject := Item(q.Step)
	atStep := a.step == "" || a.step == q.Step || strings.HasSuffix("/"+engine.Path(q.Step), "/"+a.step)
	return atStep && a.subject.matches(subject) && a.text.matches(q.Text)
}

// Answer is what the technician types for a question, or nil if nobody answers it.
func (c Case) Answer(q *engine.Question, site map[string]any, station *sim.Station) (typed *string, err error) {
	i := slices.IndexFunc(c.answers, func(a answer) bool { return a.matches(q) })
	if i < 0 {
		return nil, fmt.Errorf("step %s asks %q, and the case has no answer for it", q.Step, q.Text)
	}
	a := c.answers[i]
	if a.unanswered {
		return nil, nil
	}
	keys := Keys(q.Step)
	if len(keys) == 0 {
		keys = []string{""}
	}
	env := expression.Env{Names: map[string]any{"subject": keys[0], "key": keys[len(keys)-1], "text": q.Text, "site": site}}
	var said any
	if a.measure != nil {
		said, err = a.measured(env, station)
		env.Names["measured"] = said
	}
	if err == nil && a.value != nil {
		said, err = a.value.Eval(env)
	}
	if err != nil {
		return nil, fmt.Errorf("the answer on line %d, to step %s: %w", a.line, q.Step, err)
	}
	return new(value.Text(said)), nil
}

var pointOfRole = mustCompile("site.equipment[subject].points[role]")

// measured is what a meter shows at an ORD, or at the subject's point of that role.
func (a answer) measured(env expression.Env, station *sim.Station) (any, error) {
	where, err := a.measure.Eval(env)
	if err == nil && !strings.Contains(value.Text(where), "slot:") {
		env.Names["role"] = where
		where, err = pointOfRole.Eval(env)
	}
	if err != nil {
		return nil, err
	}
	measured, err := station.Measure(value.Text(where))
	if err != nil {
		return nil, err
	}
	return value.Normalize(measured)
}
