package engine

import "testing"

func TestAResultWithNoFindingNeverReadsAsItsName(t *testing.T) {
	for _, test := range []struct {
		check Check
		want  string
	}{
		{Check{Verdict: Pass}, "It is free"},
		{Check{Verdict: Fail}, "Not true: It is free"},
		{Check{Verdict: Fail, Reason: "Ana has it"}, "Not true: It is free (Ana has it)"},
		{Check{Verdict: Marginal}, "Not quite true: It is free"},
		{Check{Verdict: Inconclusive, Reason: "no reading"}, "Not confirmed: It is free (no reading)"},
		{Check{Verdict: Skipped, Reason: "Ana has it"}, "Ana has it"},
		{Check{Verdict: Skipped}, "Skipped, because this is not true: It is free"},
		{Check{Verdict: Deferred}, "Put off, because this is not true: It is free"},
		{Check{Verdict: Aborted, Reason: "Ana took it"}, "Stopped: Ana took it"},
		{Check{Verdict: Aborted}, "Stopped: this was no longer true: It is free"},
		{Check{Verdict: Fail, Finding: "Ana has it", Reason: "taken"}, "Ana has it"},
	} {
		test.check.Name = "It is free"
		if got := test.check.Sentence(); got != test.want {
			t.Errorf("%+v: got %q; want %q", test.check, got, test.want)
		}
	}
}
