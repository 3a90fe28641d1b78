package site

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"nmcp/internal/building/niagara"
)

// ReadFunc calls one of nMCP's read tools. A result that the server marks as an error is an error.
type ReadFunc = func(ctx context.Context, tool string, args map[string]any) (any, error)

// defaultLimit is where nMCP cuts a list short, unless it is set lower.
const defaultLimit = 500

// defaultRoots are the folders that nMCP allows unless it is set otherwise.
var defaultRoots = []string{niagara.Root + "Drivers", niagara.Root + "Config", niagara.Root + "Services"}

var beyondRoots = Gap{niagara.Root, "what lies outside the roots was not searched"}

// component is one node of the station's tree.
type component struct{ ord, display, typeName string }

func (c component) name() string { return niagara.Unescape(niagara.LastSlot(c.ord)) }

// stationReader lists and reads a station's components, and records what it could not read.
type stationReader struct {
	ctx        context.Context
	read       ReadFunc
	limit      int
	ignore     []string
	vocabulary *vocabulary

	components []component
	byOrd      map[string]component

	// histories has the IDs that the station listed.
	histories map[string]bool
	// precedents is nil where nothing may be taken from another device.
	precedents *precedents

	gaps []Gap
	lost error // why the station can no longer be read
}

func (s *stationReader) callTool(tool string, args map[string]any) (map[string]any, error) {
	if s.lost == nil {
		s.lost = s.ctx.Err()
	}
	if s.lost != nil {
		return nil, s.lost
	}
	result, err := s.read(s.ctx, "nmcp."+tool, args)
	if err != nil {
		// A refusal is recorded as a gap. A lost connection is an error, or the building would look empty.
		if _, silent := s.read(s.ctx, "nmcp.station.info", map[string]any{}); silent != nil {
			s.lost = err
		}
		return nil, err
	}
	object, ok := result.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("nmcp.%s did not answer with an object", tool)
	}
	return object, nil
}

func (s *stationReader) recordGap(ord string, err error) {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	s.gaps = append(s.gaps, Gap{ord, reason})
}

func objects(result map[string]any, key string) (list []map[string]any) {
	items, _ := result[key].([]any)
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			list = append(list, object)
		}
	}
	return list
}

// learnLimit asks a tool that, unlike component.search, says what limit it applied. It keeps the histories that come with the answer.
func (s *stationReader) learnLimit() {
	s.limit, s.histories = defaultLimit, map[string]bool{}
	for _, tool := range []string{"history.list", "equipment.status"} {
		result, _ := s.callTool(tool, map[string]any{"limit": defaultLimit})
		for _, history := range objects(result, "histories") {
			s.histories[field(history, "id")] = true
		}
		if limit, ok := result["limit"].(int); ok && limit > 0 {
			s.limit = limit
			return
		}
	}
}

// walkStation lists all that nMCP lets it see, and returns the roots that it could read.
func (s *stationReader) walkStation() (roots []string) {
	candidates := defaultRoots
	if children, err := s.children(niagara.Root); err == nil {
		candidates = children
	} else {
		s.gaps = append(s.gaps, beyondRoots)
	}
	for _, root := range candidates {
		if err := s.walk(root); err == nil {
			roots = append(roots, root)
		} else if !strings.Contains(err.Error(), "ORD not found") {
			s.recordGap(root, err)
		}
	}
	return roots
}

// walk lists a subtree with component.search, the one scan that sees writables. A list as long as
// the limit was cut short, so the children that it did not finish are walked one by one.
func (s *stationReader) walk(root string) error {
	if s.ignores(root) {
		return nil
	}
	result, err := s.callTool("component.search", map[string]any{"root": root, "limit": s.limit})
	if err != nil {
		return err
	}
	found := objects(result, "components")
	for _, item := range found {
		c := component{field(item, "ord"), field(item, "displayName"), field(item, "type")}
		if _, seen := s.byOrd[c.ord]; !seen && niagara.IsWithin(c.ord, root) && !s.ignores(c.ord) {
			c.typeName = c.typeName[strings.IndexByte(c.typeName, ':')+1:]
			s.byOrd[c.ord] = c
			s.components = append(s.components, c)
		}
	}
	if len(found) < s.limit {
		return nil
	}
	children, err := s.children(root)
	last := field(found[len(found)-1], "ord")
	unfinished := max(slices.IndexFunc(children, func(child string) bool { return niagara.IsWithin(last, child) }), 0)
	for _, child := range children[unfinished:] {
		if err := s.walk(child); err != nil {
			s.recordGap(child, err)
		}
	}
	return err
}

func (s *stationReader) ignores(ord string) bool {
	return slices.ContainsFunc(s.ignore, func(root string) bool { return niagara.IsWithin(ord, root) })
}

// children lists a component's children. Past the limit only component.slots has them all,
// among plain properties, from which they are told apart by trying to open them.
func (s *stationReader) children(ord string) (ords []string, err error) {
	result, err := s.callTool("component.children", map[string]any{"ord": ord, "limit": s.limit})
	listed, types := map[string]bool{}, map[string]bool{}
	for _, child := range objects(result, "children") {
		ords = append(ords, niagara.Child(ord, field(child, "name")))
		listed[field(child, "name")], types[field(child, "type")] = true, true
	}
	if len(ords) < s.limit {
		return ords, err
	}
	result, err = s.callTool("component.slots", map[string]any{"ord": ord})
	for _, slot := range objects(result, "slots") {
		if name := field(slot, "name"); name != "" && !listed[name] && (types[field(slot, "type")] || s.opens(niagara.Child(ord, name))) {
			ords = append(ords, niagara.Child(ord, name))
		}
	}
	return ords, err
}

func (s *stationReader) opens(ord string) bool {
	_, err := s.callTool("component.children", map[string]any{"ord": ord, "limit": 1})
	return err == nil
}

// slots is a component's properties as text. Nil stands for one that could not be read.
type slots map[string]string

func (s *stationReader) slots(ord string) slots {
	result, err := s.callTool("component.read", map[string]any{"ord": ord})
	summary, _ := result["summary"].(map[string]any)
	if fault := field(summary, "_error"); fault != "" {
		err = fmt.Errorf("its slots could not be read: %s", fault)
	}
	if err != nil {
		s.recordGap(ord, err)
		return nil
	}
	all := make(slots, len(summary))
	for name := range summary {
		all[name] = field(summary, name)
	}
	return all
}

// tags are the Haystack tags, whether nMCP or Niagara's own dictionary put them there.
func (all slots) tags() map[string]string {
	tags := map[string]string{}
	for name, text := range all {
		for _, prefix := range []string{"h4$3a", "hs$3a"} {
			if tag, ok := strings.CutPrefix(name, prefix); ok {
				tags[tag] = text
			}
		}
	}
	return tags
}

// wasSearched reports whether the place was searched, so that what is not listed there does not exist.
func (s *stationReader) wasSearched(ord string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return niagara.IsWithin(ord, root) }) && !s.ignores(ord) &&
		!slices.ContainsFunc(s.gaps, func(g Gap) bool { return g.Ord != niagara.Root && niagara.IsWithin(ord, g.Ord) })
}
