package engine

import (
	"fmt"

	"nmcp/steps"
)

// longText is the length from which a result's text is not stored without need.
const longText = 64 << 10

// keepText puts a reply's text into the end, which has its result and role already. A read
// whose text was left out is made again if an edit comes to need it; see protectBaselines. A write cannot be.
func (e *End) keepText(text string, step *steps.Step) {
	switch {
	case len(text) < longText:
		e.Text = text
	case e.Result.Value == text:
		e.TextIsResult = true
	case e.Role == RoleRead && !step.TextRead():
		e.TextOmitted = true
	default:
		e.Text = text
	}
}

func (e *End) text() string {
	if text, isText := e.Result.Value.(string); isText && e.TextIsResult {
		return text
	}
	return e.Text
}

// noteLacksText tells a comparison that a read would be made again for its text.
func (p *previewer) noteLacksText(read *record) {
	if !p.comparing() {
		return
	}
	if first := p.comparison.lacksText; first == nil || read.sequence < first.sequence {
		p.comparison.lacksText = read
	}
}

// protectBaselines refuses an edit that would repeat a read for its text after a write or a wait.
// The new result would replace what was there before, which the plan may compare with or write back.
func protectBaselines(revised *State, seen *comparison) error {
	read := seen.lacksText
	if read == nil {
		return nil
	}
	for r := range revised.records[""].all() {
		isChange := r.end.Wrote() || r.partly || r.end.final() && r.end.Role == RoleWait || revised.unresolved[r.address] != nil
		if isChange && r.sequence > read.sequence {
			return fmt.Errorf("the edit uses the text of %s, which was too long to be stored unused, and reading it again would lose its result from before %s; "+
				"use its result, add a new read, or go again from there with --from %q", read.address, r.address, Path(read.address))
		}
	}
	return nil
}
