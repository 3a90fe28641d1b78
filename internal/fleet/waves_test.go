package fleet

import (
	"strings"
	"testing"
)

// States are written a letter each: . unstarted, p passed, v fail verdict, f failed, w waiting, s stopped, k skipped.
const letters = ".pvfwsk"

func parse(text string) (states []memberState) {
	for _, letter := range text {
		states = append(states, memberState(strings.IndexRune(letters, letter)))
	}
	return states
}

func TestRollout(t *testing.T) {
	for _, test := range []struct {
		name                  string
		rollout               waves
		before, outcome, want string
		heldBack              string
	}{
		{"all pass", waves{Sizes: []int{1, 2}}, ".....", "ppppp", "ppppp", ""},
		{"a failure stops the rest", waves{}, "....", "pfpp", "pf..", "2 not started: 1 failed"},
		{"failures within the budget", waves{MaxFailures: 1}, "....", "pfpp", "pfpp", ""},
		{"a verdict does not stop its own wave", waves{}, "...", "vpp", "vpp", ""},
		{"a verdict stops the next wave", waves{Sizes: []int{2}}, "....", "vppp", "vp..", "wave 1 has a fail"},
		{"it still does after a crash", waves{Sizes: []int{2}}, "vp..", "--pp", "vp..", "wave 1 has a fail"},
		{"a person goes past it", waves{Sizes: []int{1}, PastVerdicts: true}, "v...", "-pvp", "vpv.", "wave 3 has a fail"},
		{"and is not asked twice", waves{Sizes: []int{1}}, "vpw.", "--pp", "vppp", ""},
		{"a wave that only failed stops the next", waves{Sizes: []int{1, 3}, MaxFailures: 2}, "....", "fppp", "f...", "no server of wave 1 finished"},
		{"a wave with a success goes on", waves{Sizes: []int{2}, MaxFailures: 2}, "....", "fppp", "fppp", ""},
		{"a skipped wave does not widen the next", waves{Sizes: []int{1, 3}}, "....", "kvpp", "kv..", "wave 2 has a fail"},
		{"waiting holds the next wave only", waves{Sizes: []int{2}}, "....", "wppp", "wp..", ""},
		{"something held stops everything", waves{}, "...", "spp", "s..", ""},
		{"what stopped it is tried again", waves{}, "pf.", "-pp", "ppp", ""},
		{"but not by a worker that takes over", waves{Driven: map[int]bool{0: true, 1: true}}, "pf.", "---", "pf.", "1 not started: 1 failed"},
		{"a tolerated failure is not", waves{MaxFailures: 1}, "fw.", "-pp", "fpp", ""},
		{"unless nothing else is left", waves{MaxFailures: 1}, "fpp", "p--", "ppp", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			states, outcomes := parse(test.before), parse(test.outcome)
			heldBack := test.rollout.Run(t.Context(), states, func(member int) memberState {
				if outcomes[member] < 0 {
					t.Errorf("member %d was driven again", member)
					return passed
				}
				return outcomes[member]
			})
			got := ""
			for _, state := range states {
				got += letters[state : state+1]
			}
			if got != test.want || !strings.Contains(heldBack, test.heldBack) || (heldBack == "") != (test.heldBack == "") {
				t.Errorf("got %s, %q; want %s, %q", got, heldBack, test.want, test.heldBack)
			}
		})
	}
}
