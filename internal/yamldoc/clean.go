package yamldoc

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// nodeWeight is what a node costs, beside its text, when an alias repeats it.
const nodeWeight = 16

// extent is the size of a tree with its aliases written out.
type extent struct{ weight, height int }

// cleaner resolves aliases and merge keys in one pass, and checks each node once.
type cleaner struct {
	*Doc
	anchored map[*yaml.Node]extent
	repeated int
}

func (d *Doc) clean() bool {
	c := cleaner{Doc: d, anchored: map[*yaml.Node]extent{}}
	_, ok := c.visit(&d.Root, 1)
	return ok
}

func (d *Doc) tooDeep(at *yaml.Node) {
	d.Errorf(at, "too-deep", "flatten it", "the file is nested more than %d levels deep", MaxDepth)
}

func (c *cleaner) visit(slot **yaml.Node, depth int) (extent, bool) {
	n := *slot
	if depth > MaxDepth {
		c.tooDeep(n)
		return extent{}, false
	}
	if n.Kind == yaml.AliasNode {
		*slot = n.Alias
		return c.repeat(n, depth)
	}
	c.checkDamage(n)
	size := extent{weight: nodeWeight + len(n.Value), height: 1}
	for i := range n.Content {
		child, ok := c.visit(&n.Content[i], depth+1)
		if !ok {
			return extent{}, false
		}
		size = extent{size.weight + child.weight, max(size.height, child.height+1)}
	}
	if n.Kind == yaml.MappingNode {
		c.resolveKeys(n)
	}
	if n.Anchor != "" {
		c.anchored[n] = size
	}
	return size, true
}

func (c *cleaner) repeat(alias *yaml.Node, depth int) (extent, bool) {
	size, finished := c.anchored[alias.Alias]
	c.repeated += size.weight
	switch {
	case !finished:
		c.Errorf(alias, "yaml-alias", "write the value out", "*%s stands inside the value that it names", alias.Value)
	case c.repeated > MaxSize:
		c.Errorf(alias, "yaml-alias", "use fewer aliases", "aliases expand to more than %d MiB", MaxSize>>20)
	case depth+size.height-1 > MaxDepth:
		c.tooDeep(alias)
	default:
		return size, true
	}
	return extent{}, false
}

// resolveKeys leaves a mapping with one scalar key for each entry. Merged
// entries take the place of their << key, and yield to the mapping's own.
func (c *cleaner) resolveKeys(n *yaml.Node) {
	first := map[string]*yaml.Node{}
	var own []Entry
	for _, entry := range entries(n) {
		switch earlier := first[entry.Key.Value]; {
		case entry.Key.Kind != yaml.ScalarNode:
			c.Errorf(entry.Key, "wrong-type", "an expression is written ${{ x }}; quote text that starts with { or [", "a key must be text")
		case earlier != nil:
			c.Errorf(entry.Key, "duplicate-key", fmt.Sprintf("keep this one or the one on line %d; a new list item starts with a dash", earlier.Line),
				"key %q is given twice", entry.Key.Value)
		default:
			first[entry.Key.Value] = entry.Key
			own = append(own, entry)
		}
	}
	n.Content = nil
	for _, entry := range own {
		if entry.Key.Tag != "!!merge" {
			n.Content = append(n.Content, entry.Key, entry.Value)
			continue
		}
		for _, merged := range c.merged(entry) {
			if first[merged.Key.Value] == nil {
				first[merged.Key.Value] = merged.Key
				n.Content = append(n.Content, merged.Key, merged.Value)
			}
		}
	}
}

func (c *cleaner) merged(merge Entry) (all []Entry) {
	sources := []*yaml.Node{merge.Value}
	if merge.Value.Kind == yaml.SequenceNode {
		sources = merge.Value.Content
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			c.Errorf(merge.Key, "yaml-alias", "write <<: *name, where &name marks a mapping", "<< merges mappings, not %s", describe(source))
			continue
		}
		all = append(all, entries(source)...)
	}
	return all
}
