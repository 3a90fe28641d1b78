package engine

import (
	"cmp"

	"nmcp/internal/expression"
	"nmcp/steps"
)

// Sentence is what to show for a result. Only a pass reads as the check's name. Any other
// verdict reads as what was found, or else plainly denies the name. It stands in for Reason too.
func (c Check) Sentence() string {
	if c.Verdict == Pass {
		return c.Name
	}
	if c.Finding != "" {
		return c.Finding
	}
	switch c.Verdict {
	case Skipped:
		return cmp.Or(c.Reason, "Skipped, because this is not true: "+c.Name)
	case Deferred:
		return cmp.Or(c.Reason, "Put off, because this is not true: "+c.Name)
	case Aborted:
		return "Stopped: " + cmp.Or(c.Reason, "this was no longer true: "+c.Name)
	case Inconclusive:
		return c.denial("Not confirmed: ")
	case Marginal:
		return c.denial("Not quite true: ")
	}
	return c.denial("Not true: ")
}

func (c Check) denial(prefix string) string {
	if c.Reason == "" {
		return prefix + c.Name
	}
	return prefix + c.Name + " (" + c.Reason + ")"
}

// Expected is the criterion in words: the evidence of that name, or else the check's name.
func (c Check) Expected() string {
	expected, _ := c.Evidence["expected"].(string)
	return cmp.Or(expected, c.Name)
}

// overrule makes the verdict inconclusive. The plan's finding goes, since it words another verdict.
func (c *Check) overrule(why string) {
	c.Verdict = Inconclusive
	c.Reason = why
	c.Finding = ""
}

// explain gives a requirement that is false the plan's words for that.
func (c *Check) explain(spec *steps.Require, env expression.Env) {
	c.Finding = evalText(spec.Finding, env, "")
	c.Reason = evalText(spec.Reason, env, c.Finding)
}
