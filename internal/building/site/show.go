package site

import (
	"cmp"
	"slices"
	"strings"
)

// This file has what a page needs to show a site's equipment and questions.

// Noun is what a kind is called in a sentence. One that a site file defines goes by its name.
func Noun(kindName string) string {
	if kindName == unknown {
		return "unidentified unit"
	}
	return cmp.Or(builtIn().kind(kindName).Says, strings.ReplaceAll(kindName, "_", " "))
}

// InUsualOrder sorts roles as roles.yaml lists them for a kind, with any others last.
func InUsualOrder(kindName string, roles []string) []string {
	usual := builtIn().kind(kindName).roleNames()
	if len(usual) == 0 {
		usual = builtIn().readings
	}
	place := func(role string) int {
		if i := slices.Index(usual, role); i >= 0 {
			return i
		}
		return len(usual)
	}
	return slices.SortedFunc(slices.Values(roles), func(a, b string) int { return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b)) })
}

// Kinds lists every kind that equipment can be given, with the likely ones first.
func (s *Site) Kinds(likely []string) []KindCount {
	var first, rest []KindCount
	for _, k := range s.Counts() {
		if slices.Contains(likely, k.Kind) {
			first = append(first, k)
		} else if k.Kind != unknown {
			rest = append(rest, k)
		}
	}
	return append(first, rest...)
}

// Gaps is Unreached, less the note that nMCP allows only some folders, which nearly every station has.
func (s *Site) Gaps() []Gap {
	return slices.DeleteFunc(slices.Clone(s.Unreached), func(gap Gap) bool { return gap == beyondRoots })
}

// TakesSeveral reports whether a prompt is about a role that several points may play.
func (s *Site) TakesSeveral(prompt Prompt) bool {
	if prompt.Topic != AboutPoint || len(prompt.Equipment) == 0 {
		return false
	}
	return s.kindOf(s.equipment[prompt.Equipment[0]]).role(prompt.About).Several
}
