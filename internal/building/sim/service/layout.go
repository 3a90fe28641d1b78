package service

import (
	"fmt"
	"slices"
	"strings"

	"nmcp/internal/building/sim/framework"
)

const annotationSlot = "wsAnnotation"

func wiresheetLayout(c *call) (object, *refusal) {
	root, refused := c.resolve(bare(c.text("rootOrd", "")), "layout node discovery failed")
	if refused != nil {
		return nil, refused
	}
	dryRun, nodes := c.flag("dryRun", true), layoutNodes(c, root)
	result := object{"rootOrd", root.Ord, "dryRun", dryRun, "mode", "rules-v1", "componentCount", len(nodes)}
	if len(nodes) == 0 {
		return append(result, "changed", 0, "unchanged", 0, "moves", list{}), nil
	}
	links, _ := c.args["links"].([]any)
	layers, rows := layerByLinks(nodes, links), map[int]int{}
	var moves list
	changed := 0
	for _, node := range nodes {
		layer := layers[node.Ord]
		to := fmt.Sprintf("%d,%d,%d,%d",
			c.integer("originX", 1)+layer*c.integer("spacingX", 24), c.integer("originY", 1)+rows[layer]*c.integer("spacingY", 4),
			c.integer("width", 20), c.integer("height", 2))
		rows[layer]++
		from, _ := node.Get(annotationSlot)
		status := object{"status", "unchanged"}
		if from.Value != to {
			changed++
			status = object{"status", "planned"}
			if !dryRun {
				node.Set(annotationSlot, "WsAnnotation", to)
				status = object{"status", "applied", "reason", ""}
			}
		}
		moves = append(moves, append(object{
			"ord", node.Ord, "name", node.Name, "type", node.ShortType(), "isComment", strings.HasSuffix(node.Type, "TextBlock"),
			"layer", layer, "from", orNull(from.Value), "to", to,
		}, status...))
	}
	result = append(result, "linkCount", len(links), "changed", changed, "unchanged", len(nodes)-changed, "failed", 0, "moves", moves)
	if len(links) == 0 {
		result = append(result, "warning", "No links supplied; used deterministic name-based layering.")
	}
	return result, nil
}

// layoutNodes are the components that the call names, or else the root's children.
func layoutNodes(c *call, root *framework.Component) (nodes []*framework.Component) {
	named, _ := c.args["components"].([]any)
	for _, entry := range named {
		fields, _ := entry.(map[string]any)
		if node := c.find(bare(text(fields["ord"]))); node != nil && allowed(node.Ord) {
			nodes = append(nodes, node)
		}
	}
	if len(named) == 0 {
		nodes = slices.Clone(root.Children)
	}
	slices.SortFunc(nodes, func(a, b *framework.Component) int { return strings.Compare(a.Name, b.Name) })
	return nodes
}

// layerByLinks puts each component to the right of its sources. It sees only the links passed in.
func layerByLinks(nodes []*framework.Component, links []any) map[string]int {
	owner := func(v any) string {
		ord := endpoint(text(v), "out")
		return strings.TrimSuffix(ord, "/"+lastName(ord))
	}
	layers := map[string]int{}
	for range nodes { // as many passes as the longest chain, which also ends a loop of links
		for _, entry := range links {
			link, _ := entry.(map[string]any)
			from, to := owner(link["from"]), owner(link["to"])
			layers[to] = min(max(layers[to], layers[from]+1), len(nodes)-1)
		}
	}
	return layers
}
