package engine

import "nmcp/steps"

// longText is the length from which a result's text is not stored without need.
const longText = 64 << 10

// keepText puts a reply's text into the end, which has its result and role already. A read
// whose text was left out is made again if an edit comes to need it. A write cannot be.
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
