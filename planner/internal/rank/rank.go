// Package rank orders short texts by how well they answer a request, with BM25.
package rank

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Item is a name, which weighs more, and the text that describes it.
type Item struct{ Name, Text string }

// Match is an item's index and its score, which is 0 if it shares no word with the request.
type Match struct {
	Index int
	Score float64
}

var (
	word      = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+|\p{N}+`)
	stopWords = strings.Fields("a all an and any are as at be by can do each for from i if in is it its me my of on or s so that the this to what which with")
)

// words splits camelCase too, and cuts endings so that "overridden" meets "overrides".
func words(text string) (stems []string) {
	const stem = 6
	for _, w := range word.FindAllString(text, -1) {
		w = strings.ToLower(w)
		if slices.Contains(stopWords, w) {
			continue
		}
		for _, ending := range []string{"s", "ing", "ed", "e"} {
			if len(w) >= len(ending)+3 {
				w = strings.TrimSuffix(w, ending)
			}
		}
		runes := []rune(w)
		stems = append(stems, string(runes[:min(len(runes), stem)]))
	}
	return stems
}

// Sort returns every item, the best first and ties in their given order.
func Sort(request string, items []Item) []Match {
	const nameWeight, saturation, lengthWeight = 3, 1.2, 0.75
	holders := map[string]float64{}
	for _, w := range words(request) {
		holders[w] = 0
	}
	shared, lengths, total := make([][]string, len(items)), make([]float64, len(items)), 0.0
	for i, item := range items {
		all := words(strings.Repeat(item.Name+" ", nameWeight) + item.Text)
		lengths[i] = float64(len(all))
		total += lengths[i]
		shared[i] = slices.DeleteFunc(all, func(w string) bool { _, asked := holders[w]; return !asked })
		slices.Sort(shared[i])
		for _, w := range slices.Compact(slices.Clone(shared[i])) {
			holders[w]++
		}
	}
	n := float64(len(items))
	matches := make([]Match, len(items))
	for i := range items {
		matches[i].Index = i
		for rest := shared[i]; len(rest) > 0; {
			count := 1
			for count < len(rest) && rest[count] == rest[0] {
				count++
			}
			rarity := math.Log(1 + (n-holders[rest[0]]+0.5)/(holders[rest[0]]+0.5))
			matches[i].Score += rarity * float64(count) / (float64(count) + saturation*(1-lengthWeight+lengthWeight*lengths[i]*n/total))
			rest = rest[count:]
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches
}
