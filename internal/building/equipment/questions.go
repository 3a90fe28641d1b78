package equipment

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nmcp/internal/building/site"
	"nmcp/internal/building/station"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
)

// ErrAnswered is the error of a question that is no longer open as it was shown.
var ErrAnswered = errors.New("that question has been answered or has changed since it was shown, so nothing was saved; reload the page")

// Question is one of a site file's open questions.
type Question struct {
	site.Prompt
	// ID stays the same for as long as the question does.
	ID string
	// Title is what it is about, and Asks is its text, both with words in place of the file's key.
	Title, Asks string
	// Options are what can be picked as its answer.
	Options []Option
	// TakesSeveral is set for a role that several points may play.
	TakesSeveral bool
}

// Option is an answer that can be picked.
type Option struct{ Value, Label string }

// None is the value of the option that says that there is no such thing.
const None = "none"

// Review is the open questions of a station's site file. It keeps nothing between requests: the file does.
type Review struct {
	review *station.Review
	of     *Station
}

// questionList is the questions of the site file with that digest.
type questionList struct {
	digest    string
	questions []Question
}

// questionsLife bounds how long a change to a playbook goes unnoticed. A change to the site file is noticed at once.
const questionsLife = 5 * time.Minute

// Review opens the site file, which has to be on this machine.
func (st *Station) Review(ctx context.Context) (*Review, error) {
	if st.File == "" {
		return nil, invalid.Errorf("there is no site file on this machine to keep answers in")
	}
	playbooks, err := st.playbooks(ctx)
	if err != nil {
		return nil, err
	}
	review, err := st.service.Sites.Review(ctx, st.selection(), playbooks)
	return &Review{review, st}, err
}

// titles are for the keys that do not read as words.
var titles = map[string]string{"ahu": "air handler", "timezone": "time zone", "kind": "kind of equipment", "stroke_seconds": "stroke time"}

// Questions has the one that unlocks most first.
// Working them out takes seconds on a large site, so they are kept for as long as the file is the same.
func (r *Review) Questions() []Question {
	digest := value.Digest(string(r.review.YAML()))
	load := func() (questionList, error) { return questionList{digest, r.openQuestions()}, nil }
	// The load cannot fail.
	kept, _ := r.of.service.questions.get(r.of.Server, questionsLife, load)
	if kept.digest != digest {
		kept, _ = r.of.service.questions.get(r.of.Server, 0, load)
	}
	return kept.questions
}

func (r *Review) openQuestions() (questions []Question) {
	for _, prompt := range r.review.Open() {
		words := cmp.Or(titles[prompt.About], site.RoleWords(prompt.About))
		asks := prompt.Text
		if strings.Contains(prompt.About, "_") {
			asks = regexp.MustCompile(`\b`+regexp.QuoteMeta(prompt.About)+`\b`).ReplaceAllLiteralString(asks, words)
		}
		questions = append(questions, Question{
			Prompt: prompt, ID: value.Digest(string(prompt.Topic), prompt.About, prompt.Text, strings.Join(prompt.Equipment, "\n"))[:16],
			Title: capitalised(words), Asks: asks,
			Options: r.optionsFor(prompt), TakesSeveral: r.review.TakesSeveral(prompt),
		})
	}
	return questions
}

func (r *Review) optionsFor(prompt site.Prompt) (options []Option) {
	if prompt.Topic == site.AboutPoint {
		return append(pointOptions(prompt, prompt.Choices), Option{None, "There is no such point"})
	}
	if prompt.Topic != site.AboutFact {
		return nil
	}
	if slices.Equal(prompt.Choices, []string{"true", "false"}) {
		return []Option{{"true", "Yes"}, {"false", "No"}}
	}
	for _, choice := range prompt.Choices {
		options = append(options, Option{choice, strings.ReplaceAll(choice, "_", " ")})
	}
	if prompt.About == "kind" {
		options = nil
		for _, kind := range r.review.Kinds(prompt.Choices) {
			options = append(options, Option{kind.Kind, kind.Noun})
		}
	}
	return append(options, Option{None, "none"})
}

func pointOptions(prompt site.Prompt, paths []string) (options []Option) {
	for _, path := range paths {
		options = append(options, Option{path, strings.TrimPrefix(prompt.Label(path), "points/")})
	}
	return options
}

// Question finds an open question by its ID.
func (r *Review) Question(id string) (Question, error) {
	for _, question := range r.Questions() {
		if question.ID == id {
			return question, nil
		}
	}
	return Question{}, ErrAnswered
}

// OtherPoints reads from the station the points that could be a question's answer, besides its options.
func (r *Review) OtherPoints(ctx context.Context, question Question) ([]Option, error) {
	prompt, err := r.review.WithFreePoints(ctx, question.Prompt)
	if err != nil {
		return nil, err
	}
	return pointOptions(prompt, prompt.Choices[len(question.Choices):]), nil
}

// Reply is what a person has picked or typed.
type Reply struct {
	// Equipment is those of the question's that the answer is for.
	Equipment []string
	// Picked holds the values of options. Answer is for a question that has none, and for any detail.
	Picked []string
	site.Answer
}

// Answer saves a reply, and returns what there is to say of it. Its errors are those of site.Site.Answer.
func (r *Review) Answer(ctx context.Context, question Question, reply Reply) (summary string, notes []string, err error) {
	prompt, answer, err := question.narrowTo(reply)
	if err != nil {
		return "", nil, err
	}
	answered, err := r.review.Answer(ctx, prompt, answer)
	if err != nil {
		return "", nil, err
	}
	notes = answered.Notes
	if r.review.NeedsDiscovery() {
		if _, err := r.review.Discover(ctx); err != nil {
			notes = append(notes, "That equipment has no roles until you look for new equipment: "+err.Error())
		}
	}
	if r.review.OutOfReach != nil {
		notes = append(notes, "The station cannot be reached, so nothing was checked against it. Look for new equipment once it is back: "+r.review.OutOfReach.Error())
	}
	return question.inWords(answered.Summary), notes, nil
}

// inWords words the summary of an answer as the question and its options are worded, and not as the site file is.
func (q Question) inWords(summary string) string {
	about, said, found := strings.Cut(summary, ": ")
	if !found {
		return summary
	}
	for _, option := range q.Options {
		if q.Topic == site.AboutFact && option.Value == said {
			said = option.Label
		}
	}
	if q.Topic == site.AboutGuard {
		return "the waiver of the guard on " + site.RoleWords(said)
	}
	return site.RoleWords(about) + ": " + said
}

// narrowTo gives the prompt and the answer that a reply comes to.
func (q Question) narrowTo(reply Reply) (site.Prompt, site.Answer, error) {
	prompt, answer := q.Prompt, reply.Answer
	prompt.Equipment = slices.DeleteFunc(slices.Clone(q.Equipment), func(name string) bool { return !slices.Contains(reply.Equipment, name) })
	isOption := func(picked string) bool {
		return slices.ContainsFunc(q.Options, func(option Option) bool { return option.Value == picked })
	}
	switch {
	case len(prompt.Equipment) == 0 && len(q.Equipment) > 0:
		return prompt, answer, invalid.Errorf("tick the equipment that the answer is for")
	case len(q.Options) == 0:
		return prompt, answer, nil
	case len(reply.Picked) == 0:
		return prompt, answer, invalid.Errorf("pick an answer")
	case slices.Equal(reply.Picked, []string{None}):
		answer.Text = None
		return prompt, answer, nil
	case slices.Contains(reply.Picked, None):
		return prompt, answer, invalid.Errorf("pick some points or none, and not both")
	case q.Topic == site.AboutFact && !isOption(reply.Picked[0]):
		return prompt, answer, ErrAnswered
	}
	// A choice's number cannot be mistaken for anything else, as its name can.
	var numbers []string
	for i := range reply.Picked {
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	prompt.Choices, answer.Text = reply.Picked, strings.Join(numbers, ",")
	return prompt, answer, nil
}
