package site

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"nmcp/internal/building/niagara"
	"nmcp/internal/diag"
)

// matchKey is the same whatever a name's case, separators and leading zeros. It keeps VAV-1-01 from VAV-101.
func matchKey(name string) string {
	var key strings.Builder
	for _, w := range split(strings.ToLower(name)) {
		if w.isNumber() {
			key.WriteString(" " + strings.TrimLeft(w.text, "0") + " ")
		} else {
			key.WriteString(w.text)
		}
	}
	return key.String()
}

// withoutRoom cuts the room off a name such as VAV 4_01 Rm 3101.
func withoutRoom(name string) string {
	words := split(name)
	for i := 1; i < len(words)-1; i++ {
		if slices.Contains([]string{"rm", "room"}, words[i].text) && slices.ContainsFunc(words[:i], word.isNumber) {
			return name[:words[i].start]
		}
	}
	return name
}

// nameIndex finds equipment by the names that other documents give it.
type nameIndex struct {
	names []string
	// byKey has the file's own names first, and then the station's, without any room.
	byKey [2]map[string][]string
}

func newNameIndex(list []*equipment) *nameIndex {
	index := &nameIndex{byKey: [2]map[string][]string{{}, {}}}
	for _, e := range list {
		index.names = append(index.names, e.name)
		index.byKey[0][matchKey(e.name)] = append(index.byKey[0][matchKey(e.name)], e.name)
		inStation := niagara.Unescape(e.token())
		for _, other := range []string{withoutRoom(e.name), inStation, withoutRoom(inStation)} {
			key := matchKey(other)
			if !slices.Contains(index.byKey[1][key], e.name) {
				index.byKey[1][key] = append(index.byKey[1][key], e.name)
			}
		}
	}
	return index
}

// find gives the one equipment of that name, or else says why there is none.
func (index *nameIndex) find(name string) (found, whyNot string) {
	if slices.Contains(index.names, name) {
		return name, ""
	}
	for _, byKey := range index.byKey {
		switch matches := byKey[matchKey(name)]; {
		case matchKey(name) == "" || len(matches) == 0:
		case len(matches) == 1:
			return matches[0], ""
		default:
			return "", "it could be " + strings.Join(matches, " or ")
		}
	}
	if nearest, isNear := diag.Nearest(name, index.names); isNear {
		return "", "the site file has no such name; the nearest is " + nearest
	}
	return "", "the site file has no such name"
}

// ErrNoMatch is wrapped by the error for a name that stands for nothing.
var ErrNoMatch = errors.New("there is no")

// Match gives the one of names that a person meant. Letter case, separators, leading zeros and a room
// after the name do not matter. It fails for a name that could be two, and suggests one for a near miss.
func Match(typed string, names []string) (string, error) {
	if slices.Contains(names, typed) {
		return typed, nil
	}
	typed = strings.TrimSpace(typed)
	key := matchKey(typed)
	isAlike := func(name string) bool {
		// VAV101 may be VAV-1-01 with its separators left out, but VAV-1-11 is never VAV-11-1.
		return key != "" && (matchKey(name) == key || matchKey(join(split(name), "")) == key)
	}
	for _, fits := range []func(string) bool{
		func(name string) bool { return strings.EqualFold(name, typed) },
		isAlike,
		func(name string) bool { return isAlike(withoutRoom(name)) },
	} {
		matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fits(name) })
		if len(matches) == 1 {
			return matches[0], nil
		}
		if len(matches) > 1 {
			return "", fmt.Errorf("%q could be %s; write it as one of those", typed, strings.Join(matches, " or "))
		}
	}
	return "", fmt.Errorf("%w %q; %s", ErrNoMatch, typed, cmp.Or(diag.Suggest(typed, names), "there is nothing to choose from"))
}

// SortedNames lists the keys of a map as a person would, with VAV-2 before VAV-10.
func SortedNames(byName map[string]any) []string { return sortedKeys(byName) }
