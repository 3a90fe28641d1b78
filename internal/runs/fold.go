package runs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nmcp/engine"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// maxVariants is how many different sets of values an entry spells out. Past it, their range is given.
const maxVariants = 8

// Entry is one item of a preview: a write, or like writes folded together. An approval still binds each write.
type Entry struct {
	Writes []Write
	// Title says what they do and for how long. It is empty if their profile has no
	// words for that, or if the words would hide something. The exact calls are then shown.
	Title string
	// Lines name the subjects, and say which of them differ.
	Lines []string
	// Notes are what an approver should know besides.
	Notes []string
}

// Fold puts like writes together: those of one step of a loop, and those in words that follow each other.
func Fold(writes []Write) []Entry {
	var entries []Entry
	positions := map[string]int{}
	previous := ""
	for _, w := range writes {
		key := foldKey(w)
		if previous != key && !strings.Contains(w.Step, "[") {
			delete(positions, key)
		}
		previous = key
		position, known := positions[key]
		if !known {
			position = len(entries)
			positions[key] = position
			entries = append(entries, Entry{})
		}
		entries[position].Writes = append(entries[position].Writes, w)
	}
	for i := range entries {
		if entries[i].Writes[0].inWords() {
			entries[i].word()
		}
	}
	return entries
}

// Calls says what is called, and on which server.
func (e Entry) Calls() string {
	first := e.Writes[0]
	server := first.Server
	if onSeveralServers(e.Writes) {
		servers := map[string]bool{}
		for _, w := range e.Writes {
			servers[w.Server] = true
		}
		server = Count(len(servers), "server")
	}
	if len(e.Writes) == 1 {
		return first.Tool + " on " + server
	}
	return fmt.Sprintf("%d calls of %s on %s", len(e.Writes), first.Tool, server)
}

func onSeveralServers(writes []Write) bool {
	return slices.ContainsFunc(writes, func(w Write) bool { return w.Server != writes[0].Server })
}

// AnyInWords reports whether Fold hides the exact call of any of the writes.
func AnyInWords(writes []Write) bool { return slices.ContainsFunc(writes, Write.inWords) }

// inWords reports whether the profile's words tell all that approving the write allows.
func (w Write) inWords() bool {
	shown := w.Detail.Shown()
	if shown == nil || len(w.Within) > 0 && shown.Within == "" {
		return false
	}
	return !w.Detail.OwnUndo && len(w.Omitted) == 0 && !w.MayBePartlyApplied
}

// newValue is what the write sets, with all else that its approval allows.
func (w Write) newValue() string {
	shown := w.Detail.Shown()
	switch {
	case shown.Within == "":
		return shown.To
	case shown.To == value.Text(value.Later{}):
		return shown.Within
	}
	return shown.Amount(shown.To) + " (or " + shown.Within + ")"
}

func foldKey(w Write) string {
	step := engine.Path(w.Step)
	if !w.inWords() {
		return value.JSON([]any{step, w.Tool, string(w.Reversibility())})
	}
	if step == w.Step {
		// Steps that are written out one by one, as a rollback's are, fold too.
		step = ""
	}
	shown := w.Detail.Shown()
	return value.JSON([]any{step, w.Tool, string(w.Reversibility()), string(w.Approval), shown.Noun, shown.Property, shown.Unit})
}

// subject is all that an entry does to one target.
type subject struct {
	name string
	// first is its first change, and values has the new value of each.
	first  *schemas.Shown
	values []string
	notes  []string
	// possible is set if even its first change may not be made.
	possible bool
}

// condition says whether one of the subject's writes depends on what is known later.
func (s *subject) condition(w Write) string {
	switch {
	case s.possible:
		return "Possible: it depends on what is known later"
	case w.Possible:
		return "The values after the first are possible: they depend on what is known later"
	}
	return ""
}

func byTarget(writes []Write) (subjects []*subject) {
	severalServers := onSeveralServers(writes)
	known := map[string]*subject{}
	for _, w := range writes {
		shown, target := w.Detail.Shown(), w.Server+" "+w.Detail.Changes[0].Target
		s := known[target]
		if s == nil {
			s = &subject{name: shown.Subject, first: shown}
			if severalServers {
				// The name goes last, so that a list of them can still become a range.
				s.name = strings.TrimSuffix(w.Server+"/"+s.name, "/")
			}
			s.possible = w.Possible
			known[target] = s
			subjects = append(subjects, s)
		}
		if shown.Within == "" || !slices.Contains(s.values, w.newValue()) {
			s.values = append(s.values, w.newValue())
		}
		for _, note := range []string{s.condition(w), shown.Note, w.Remark()} {
			if note != "" && !slices.Contains(s.notes, note) {
				s.notes = append(s.notes, note)
			}
		}
	}
	return subjects
}

func (e *Entry) word() {
	subjects := byTarget(e.Writes)
	if len(groupBy(subjects, func(s *subject) []string { return []string{s.name} })) < len(subjects) {
		// Only the calls tell apart two targets of one name.
		return
	}
	first, variants := subjects[0].first, groupBy(subjects, func(s *subject) []string { return []string{s.amounts()} })
	usual := slices.MaxFunc(variants, func(a, b group) int { return len(a.subjects) - len(b.subjects) })
	many := fmt.Sprintf("%s: %s", Count(len(subjects), noun(first)), first.Property)
	switch {
	case len(subjects) == 1:
		e.Title = first.Name() + " " + strings.TrimSpace(first.Amount(first.From)+" → "+usual.text)
	case len(variants) == 1:
		e.Title = many + " " + towards(usual.text)
		e.Lines = []string{namesAndNow(subjects)}
	default:
		e.Title = many + " to different values"
		e.Lines = variantLines(variants, subjects)
		if 2*len(usual.subjects) > len(subjects) {
			e.Title = fmt.Sprintf("%s %s, except on %d", many, towards(usual.text), len(subjects)-len(usual.subjects))
		}
	}
	e.Title += lasts(e.Writes, subjects)
	for _, noted := range groupBy(subjects, func(s *subject) []string { return s.notes }) {
		if len(noted.subjects) < len(subjects) {
			noted.text = namesOf(noted.subjects) + ": " + noted.text
		}
		e.Notes = append(e.Notes, noted.text)
	}
}

func noun(shown *schemas.Shown) string {
	if shown.Noun == "" {
		return "item"
	}
	return shown.Noun
}

// towards leaves alone words that have their own preposition, such as "back to automatic".
func towards(values string) string {
	if strings.HasPrefix(values, "back to ") {
		return values
	}
	return "to " + values
}

// amounts lists the new values, with the unit once if they are all numbers: "0, 50 and 100%".
func (s *subject) amounts() string {
	values := slices.Clone(s.values)
	allNumbers := !slices.ContainsFunc(values, func(text string) bool { return !isNumber(text) })
	for i := range values {
		if !allNumbers || i == len(values)-1 {
			values[i] = s.first.Amount(values[i])
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	return strings.Join(values[:len(values)-1], ", ") + " and " + values[len(values)-1]
}

func lasts(writes []Write, subjects []*subject) string {
	back := subjects[0].first.Back
	switch writes[0].Reversibility() {
	case Temporary:
		if back == "" || slices.ContainsFunc(subjects, func(s *subject) bool { return s.first.Back != back }) {
			return ", then restored"
		}
		return ", then " + back
	case Irreversible:
		return ", which cannot be undone"
	case Undecided:
		return ", and it stays so"
	}
	last := writes[len(writes)-1].After
	if last.Set && last.Value == nil {
		// Nothing is left in force.
		return ""
	}
	return ", until rolled back"
}

// group is the subjects of which one text holds.
type group struct {
	text     string
	subjects []*subject
}

func groupBy(subjects []*subject, texts func(*subject) []string) (groups []group) {
	positions := map[string]int{}
	for _, s := range subjects {
		for _, text := range texts(s) {
			position, known := positions[text]
			if !known {
				position = len(groups)
				positions[text] = position
				groups = append(groups, group{text: text})
			}
			groups[position].subjects = append(groups[position].subjects, s)
		}
	}
	return groups
}

func variantLines(variants []group, subjects []*subject) (lines []string) {
	low, high, numeric := extremes(subjects, func(s *subject) []string { return s.values })
	if len(variants) > maxVariants && numeric {
		amount := subjects[0].first.Amount
		span := fmt.Sprintf("The lowest is %s, on %s, and the highest is %s, on %s", amount(low.text), low.name, amount(high.text), high.name)
		return []string{span, namesAndNow(subjects)}
	}
	slices.SortStableFunc(variants, func(a, b group) int { return len(b.subjects) - len(a.subjects) })
	for _, variant := range variants {
		lines = append(lines, variant.text+": "+namesAndNow(variant.subjects))
	}
	return lines
}

// extreme is the lowest or highest of some values, and whose it is.
type extreme struct {
	amount     float64
	text, name string
}

func extremes(subjects []*subject, values func(*subject) []string) (low, high extreme, numeric bool) {
	for _, s := range subjects {
		for _, text := range values(s) {
			amount, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return low, high, false
			}
			this := extreme{amount, text, s.name}
			if !numeric || amount < low.amount {
				low = this
			}
			if !numeric || amount > high.amount {
				high = this
			}
			numeric = true
		}
	}
	return low, high, numeric
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// namesAndNow names the subjects, with what is in force if that is known of them all.
func namesAndNow(subjects []*subject) string {
	first, names := subjects[0].first, namesOf(subjects)
	low, high, numeric := extremes(subjects, func(s *subject) []string { return []string{s.first.From} })
	when := "now"
	if slices.ContainsFunc(subjects, func(s *subject) bool { return s.first.Earlier }) {
		when = "by then"
	}
	switch {
	case first.From != "" && !slices.ContainsFunc(subjects, func(s *subject) bool { return s.first.From != first.From }):
		return fmt.Sprintf("%s (%s %s)", names, when, first.Amount(first.From))
	case numeric:
		return fmt.Sprintf("%s (%s %s to %s)", names, when, low.text, first.Amount(high.text))
	}
	return names
}

func namesOf(subjects []*subject) string {
	names := make([]string, len(subjects))
	for i, s := range subjects {
		names[i] = s.name
	}
	return NameList(names)
}
