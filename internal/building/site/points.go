package site

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/building/niagara"
	"nmcp/internal/value"
)

var pointType = regexp.MustCompile(`^(Numeric|Boolean|Enum|String)(Point|Writable)$`)

// point is a control point of some equipment.
type point struct {
	component
	vocabulary *vocabulary
	path       string // from the equipment, with the placeholder
	historyExt string // the ORD of its first history extension
	stem       string // its name less its equipment's
	meanings   meanings
	details
	out string // its value, if this very point was read
}

func (p *point) isWritable() bool    { return strings.HasSuffix(p.typeName, "Writable") }
func (p *point) is(kind string) bool { return strings.HasPrefix(p.typeName, kind) }

// details are known only by reading a point. Similar devices have the same details.
type details struct {
	read, isLive       bool
	unit, states       string
	onText, offText    string
	minimum, maximum   string
	tags               string // those that tell roles apart, sorted
	restore, historyID string
}

func (s *stationReader) readPoint(at place, p *point) {
	all := s.slots(p.ord)
	if all == nil {
		return
	}
	facets := niagara.ParseFacets(all["facets"])
	shownUnit := niagara.ParseReading(all["out"]).Unit
	p.out, p.details = all["out"], details{
		read: true, isLive: all["out"] != "", unit: cmp.Or(field(facets, "units"), shownUnit), states: field(facets, "range"),
		onText: field(facets, "trueText"), offText: field(facets, "falseText"), minimum: field(facets, "min"), maximum: field(facets, "max"),
		tags: s.vocabulary.tags().key(sortedKeys(all.tags())),
	}
	if p.canWrite() {
		p.restore = s.restoreOf(p)
	}
	if p.historyExt != "" {
		p.historyID = s.historyOf(at, p)
	}
}

// precedents is what the points that have been read so far have shown, by their path.
type precedents struct {
	restoreMethods map[string][]string
	historyIDs     map[string]string
}

// restoreOf is a point's restore method. Once the same point of several devices has needed write_back,
// and none a release, the rest get it unread, since it is never unsafe. Release is never taken on trust.
func (s *stationReader) restoreOf(p *point) string {
	if s.precedents == nil {
		return s.restoreMethod(p.ord)
	}
	seen := s.precedents.restoreMethods[p.path]
	if len(seen) >= sampleSize && !slices.Contains(seen, release) {
		return writeBack
	}
	method := s.restoreMethod(p.ord)
	s.precedents.restoreMethods[p.path] = append(seen, method)
	return method
}

// historyOf is the ID of a point's history, with the placeholder. The extension is not read if the same
// point of another device has shown how these histories are named, and the station lists one by that name.
func (s *stationReader) historyOf(at place, p *point) string {
	if s.precedents == nil {
		return at.generalise(s.historyID(p.historyExt))
	}
	key := p.path + strings.TrimPrefix(p.historyExt, p.ord)
	if pattern := s.precedents.historyIDs[key]; strings.Contains(pattern, placeholder) && s.histories[at.expand(pattern)] {
		return pattern
	}
	id := at.generalise(s.historyID(p.historyExt))
	s.precedents.historyIDs[key] = id
	return id
}

// restoreMethod is write_back unless a release is known to be enough: a value with no priority
// array keeps the last thing written, and writing the old value first harms no other point.
func (s *stationReader) restoreMethod(ord string) string {
	ext, isProxy := s.byOrd[niagara.Child(ord, "proxyExt")]
	if !isProxy {
		return writeBack
	}
	hasArray, known := niagara.PriorityArray(ext.typeName, nil)
	if !known {
		hasArray, _ = niagara.PriorityArray(ext.typeName, s.slots(ext.ord))
	}
	if hasArray {
		return release
	}
	return writeBack
}

func (s *stationReader) historyID(ext string) string {
	if config, ok := s.byOrd[niagara.Child(ext, "historyConfig")]; ok {
		return s.slots(config.ord)["id"]
	}
	return s.slots(ext)["historyId"]
}

// Reading every point of a large station would take hours at the rate that a small controller bears.
const (
	fewPoints  = 1000
	sampleSize = 3
)

// readPoints reads a few of each group of similar devices, and the rest only if those differ.
func (s *stationReader) readPoints(all []*device, every bool) {
	if !every {
		s.precedents = &precedents{restoreMethods: map[string][]string{}, historyIDs: map[string]string{}}
	}
	total, groups := 0, map[string][]*device{}
	for _, d := range all {
		total += len(d.points)
		groups[d.shape] = append(groups[d.shape], d)
	}
	for _, d := range all {
		if group := groups[d.shape]; group[0] == d {
			s.readGroup(group, every || total <= fewPoints || len(group) <= sampleSize)
		}
	}
}

func (s *stationReader) readGroup(group []*device, every bool) {
	sample := []*device{group[0], group[len(group)/2], group[len(group)-1]}
	for i, first := range group[0].points {
		alike := !every
		if alike {
			for _, d := range sample {
				s.readPoint(d.place, d.points[i])
				alike = alike && first.read && d.points[i].details == first.details
			}
		}
		for _, d := range group {
			if alike {
				d.points[i].details = first.details
			} else if every || !slices.Contains(sample, d) {
				s.readPoint(d.place, d.points[i])
			}
		}
	}
}

// fetchIfStale asks the station to read a stale point from its controller, and reports whether it will.
func (s *stationReader) fetchIfStale(p *point) bool {
	if p == nil {
		return false
	}
	if p.out == "" {
		p.out = s.slots(p.ord)["out"]
	}
	if !slices.Contains(niagara.ParseReading(p.out).Flags, "stale") {
		return false
	}
	// A station in read-only mode refuses, and the setting becomes a question.
	_, err := s.callTool("component.invokeAction", map[string]any{"ord": niagara.Child(p.ord, "proxyExt"), "action": "forceRead"})
	if err == nil {
		p.out = ""
	}
	return err == nil
}

// setting is the number that a point holds, if its status is ok.
func (s *stationReader) setting(p *point) (amount float64, unit string, ok bool) {
	if p.out == "" {
		p.out = s.slots(p.ord)["out"]
	}
	v, shownUnit := niagara.TrustedValue(p.out)
	flags := niagara.ParseReading(p.out).Flags
	amount, ok = value.Float(v)
	// An overridden setting is not what the controller was set to.
	return amount, cmp.Or(shownUnit, p.unit), ok && slices.Equal(flags, []string{"ok"})
}

// runsToHundred reports whether a command is known to run from 0 to 100.
func (p *point) runsToHundred() bool {
	limit := func(text string) (float64, bool) {
		number, _, _ := strings.Cut(text, " ")
		amount, err := strconv.ParseFloat(number, 64)
		return amount, err == nil
	}
	low, hasLow := limit(p.minimum)
	high, hasHigh := limit(p.maximum)
	if p.unit == "" {
		return hasLow && hasHigh && low == 0 && high == 100
	}
	const highestVoltage = 10
	return !hasHigh || high > highestVoltage
}
