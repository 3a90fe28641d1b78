package steps

import (
	"cmp"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
)

var findingVerdicts = []string{"fail", "marginal", "inconclusive"}

// Finding words what a check found, for each verdict but a pass. Any of its texts may be nil.
type Finding struct {
	Fail         *expression.Template
	Marginal     *expression.Template
	Inconclusive *expression.Template
	// Missing is for a check that lacks a value. Only a text that was written
	// for "inconclusive" serves, as any other would claim what was not seen.
	Missing *expression.Template
}

// finding reads a check's finding: one text, or a text for each verdict.
func (p parser) finding(n *yaml.Node) Finding {
	if n == nil || n.Kind != yaml.MappingNode {
		text := p.text(n, "finding")
		return Finding{Fail: text, Marginal: text, Inconclusive: text}
	}
	var finding Finding
	for _, entry := range p.Entries(n, "finding") {
		switch verdict := entry.Key.Value; verdict {
		case "fail":
			finding.Fail = p.text(entry.Value, verdict)
		case "marginal":
			finding.Marginal = p.text(entry.Value, verdict)
		case "inconclusive":
			finding.Inconclusive = p.text(entry.Value, verdict)
		default:
			p.Errorf(entry.Key, "unknown-key", diag.Suggest(verdict, findingVerdicts), "finding has no key %q", verdict)
		}
	}
	finding.Marginal = cmp.Or(finding.Marginal, finding.Fail)
	finding.Missing = finding.Inconclusive
	return finding
}

// finding checks the expressions in a check's finding.
func (c checker) finding(n *yaml.Node, in view) {
	if n == nil || n.Kind != yaml.MappingNode {
		c.freeText(n, in)
		return
	}
	for _, entry := range c.Entries(n, "finding") {
		c.freeText(entry.Value, in)
	}
}
