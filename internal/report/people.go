package report

import (
	"slices"
	"strings"
)

// notePeople takes who made the test, and with what, from the inputs or outputs of those names in any plan.
func (r *Run) notePeople() {
	r.Technician = strings.Join(r.named("technician", "technicians"), ", ")
	r.Instruments = r.named("instruments", "instrument")
	r.Calibrated = strings.Join(r.named("calibrated"), ", ")
	// The record has them now, so the conditions need not repeat them.
	said := []string{r.Technician, strings.Join(r.Instruments, ", "), r.Calibrated}
	r.OtherConditions = slices.DeleteFunc(slices.Clone(r.Conditions), func(f Field) bool { return slices.Contains(said, f.Text()) })
}

// named gives the first value under one of those names that is not empty, with an entry for each line or element.
func (r *Run) named(names ...string) []string {
	for _, field := range slices.Concat(r.Inputs, r.Conditions, r.Outputs) {
		if !slices.Contains(names, strings.ToLower(field.Name)) || field.Value == nil {
			continue
		}
		elements, isList := field.Value.([]any)
		if !isList {
			elements = []any{field.Value}
		}
		var entries []string
		for _, element := range elements {
			for line := range strings.Lines(display(element)) {
				entries = appendNew(entries, strings.TrimSpace(line))
			}
		}
		if len(entries) > 0 {
			return entries
		}
	}
	return nil
}

// instrument is a line of the table above the signatures.
type instrument struct{ Name, Calibrated, UsedBy string }

// signing is what a report's last section has filled in already.
type signing struct {
	Technicians []string
	Instruments []instrument
}

func signingOf(runs []*Run) (s signing) {
	for _, run := range runs {
		s.Technicians = appendNew(s.Technicians, run.Technician)
		for _, name := range run.Instruments {
			s.Instruments = appendNew(s.Instruments, instrument{name, run.Calibrated, run.Technician})
		}
	}
	return s
}
