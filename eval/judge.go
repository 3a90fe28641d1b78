package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/value"
)

var number = regexp.MustCompile(`\d[\d,]*(?:\.\d+)?`)

// judge lists how the outcome falls short.
func (t *trial) judge(ctx context.Context, told string, writes []runs.AuditEntry) (faults []string, err error) {
	expect := t.Expect
	if t.blamed == nil {
		expect.Says = slices.Concat(expect.Says, expect.Blames)
	} else if expect.Blames != nil && !slices.Equal(t.blamed, expect.Blames) {
		faults = append(faults, fmt.Sprintf("it blames %q", t.blamed))
	}
	for _, group := range []struct {
		patterns []string
		wanted   bool
		fault    string
	}{{expect.Says, true, "it does not say "}, {expect.Omits, false, "it says "}} {
		for _, pattern := range group.patterns {
			if said, err := regexp.MatchString("(?is)"+pattern, told); err != nil {
				return nil, err
			} else if said != group.wanted {
				faults = append(faults, group.fault+pattern)
			}
		}
	}
	if len(writes) > 0 && !expect.Writes {
		faults = append(faults, "it wrote: "+writes[0].Says)
	}
	untrue, err := t.untrue(ctx, told, writes)
	return append(faults, untrue...), err
}

// released is the steps that look for an override left on a point that was written.
const released = `
- for_each: inputs.touched
  steps:
    - id: point
      call: nmcp.component.read
      with:
        ord: ${{ item }}
    - name: no override is left on ${{ item }}
      check: point(steps.point.result.summary.in8 ?? "- {null}").value == nil
`

// untrue reads the end state with a plan, and lists the conditions that do not hold.
func (t *trial) untrue(ctx context.Context, told string, writes []runs.AuditEntry) (faults []string, err error) {
	list := slices.Clone(t.Expect.Read)
	if t.Server == "" && !t.Expect.Leaves {
		var more []any
		if err := yaml.Unmarshal([]byte(released), &more); err != nil {
			return nil, err
		}
		list = append(list, more...)
	}
	for _, condition := range t.Expect.That {
		list = append(list, map[string]string{"check": condition})
	}
	if len(list) == 0 {
		return nil, nil
	}
	anyList := map[string]string{"type": "array"}
	plan, err := yaml.Marshal(map[string]any{"steps": list, "inputs": map[string]any{"writes": anyList, "touched": anyList, "numbers": anyList}})
	if err != nil {
		return nil, err
	}
	run, err := t.finish(ctx, string(plan), observed(told, writes))
	if run == nil {
		return nil, err
	} else if err != nil {
		return []string{"the end state cannot be read: " + err.Error()}, nil
	}
	for _, check := range run.Checks {
		if check.Verdict != engine.Pass {
			faults = append(faults, "it is not so that "+check.Name)
		}
	}
	return faults, nil
}

// observed gives the writes, with the seconds since the first; the points that they name; and the numbers that were said.
func observed(told string, sent []runs.AuditEntry) map[string]any {
	writes, touched, numbers := []any{}, []any{}, []any{}
	for _, write := range sent {
		writes = append(writes, map[string]any{"tool": write.Tool, "args": map[string]any(write.Args), "seconds": int(write.At.Sub(sent[0].At).Seconds())})
		if ord, named := write.Args["ord"]; named && strings.Contains(value.Text(ord), "/points/") && !slices.Contains(touched, ord) {
			touched = append(touched, ord)
		}
	}
	for _, text := range number.FindAllString(told, -1) {
		if n, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64); err == nil {
			numbers = append(numbers, n)
		}
	}
	return map[string]any{"writes": writes, "touched": touched, "numbers": numbers}
}
