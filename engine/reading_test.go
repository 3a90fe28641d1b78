package engine

import (
	"strings"
	"testing"

	"nmcp/internal/value"
)

func TestTypedReadings(t *testing.T) {
	number := value.Some(map[string]any{"type": "number"})
	room := &Question{Answer: number, Unit: "°F", Plausible: &Range{35, 120}, Optional: true}
	flow := &Question{Answer: number, Unit: "cfm"}
	static := &Question{Answer: number, Unit: "inH₂O", Plausible: &Range{-1, 10}}
	position := &Question{Answer: value.Some(map[string]any{"type": "number", "maximum": 100}), Unit: "%"}
	plain := &Question{Answer: number}
	for _, c := range []struct {
		question         *Question
		typed, want, err string
	}{
		{room, "72.4", "72.4", ""},
		{room, " 72.4 F", "72.4", ""},
		{room, "72.4°", "72.4", ""},
		{room, "72 degrees F", "72", ""},
		{room, "Skip", "null", ""},
		{room, "740", "", "answer 740! to record 740 °F"},
		{room, "740!", "740", ""},
		{room, "72,4", "", "answer 72.4! to record 72.4 °F"},
		{room, "72,4!", "", "may be a decimal mark"},
		{room, "22.5 C", "", "22.5 C is 72.5 °F"},
		{room, "50%", "", "no unit of that kind"},
		{room, "72.4.1", "", "is not a number"},
		{room, "72 4", "", "number"},
		{room, "72-74", "", "no unit of that kind"},
		{room, "", "", "number"},
		{flow, "1,050", "1050", ""},
		{flow, "1,050 CFM", "1050", ""},
		{flow, "1.050,5", "", "is not a number"},
		{flow, "500 L/s", "", "1059.4 cfm"},
		{flow, "500°", "", "no unit of that kind"},
		{flow, "skip", "", "number"},
		{static, "−0.05 in. w.c.", "-0.05", ""},
		{static, "1,050", "", "outside the plausible range"},
		{static, "0,125", "", "answer 0.125!"},
		{position, "50%", "50", ""},
		{position, "150!", "", "100"},
		{plain, "22 C", "", "the number alone"},
	} {
		answer, err := c.question.read(c.typed)
		switch {
		case c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)):
			t.Errorf("%q in %s gives %v and the error %v, want an error with %q", c.typed, c.question.Unit, answer, err, c.err)
		case c.err == "" && (err != nil || value.JSON(answer) != c.want):
			t.Errorf("%q in %s gives %v and the error %v, want %s", c.typed, c.question.Unit, answer, err, c.want)
		}
	}
}
