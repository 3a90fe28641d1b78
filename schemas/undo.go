package schemas

import (
	"errors"
	"fmt"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// Found is what a profile knows of one target, besides the write's arguments.
type Found struct {
	// Before is the target's old value, and Result the whole read that showed it.
	Before, Result any
	// WriteResult is what the write itself gave, or value.Later.
	WriteResult any
	// Related holds the results of the profile's related reads, by name.
	Related map[string]any
	// Site is the site that is pinned with the run, if there is one.
	Site value.Object
	// Rollback is set if the write puts back what an earlier run found.
	Rollback bool
}

// names are what show, forbid, related and undo see. The probe is nil for a tool that has no state.
func (f Found) names(args object, p *Probe) object {
	names := object{"args": args, "site": object(f.Site), "related": f.Related, "result": f.WriteResult, "rollback": f.Rollback}
	if p != nil {
		names["before"] = f.Before
		names["found"] = f.Result
		names["item"] = p.Item.Value
		names["target"] = object(p.Call.Args)
	}
	return names
}

// Undo is the calls that restore one target.
type Undo struct {
	Calls []Call
	// Stages has an entry for each call but the last.
	Stages []Stage
}

// Stage is what to expect, and to wait for, between two calls of an undo.
type Stage struct {
	// Leaves is what the target then reads, if the profile says.
	Leaves value.Optional `json:"leaves,omitzero"`
	// Awaits must read its Becomes before the next call is sent.
	Awaits *Probe `json:"awaits,omitempty"`
	// Refresh is a read that has the server fetch afresh what Awaits looks at.
	Refresh *Call `json:"refresh,omitempty"`
	// RefreshOptional is set if a reading counts even when the refresh has failed.
	RefreshOptional bool `json:"refresh_optional,omitempty"`
}

// ErrUndoUndecided is an expression.ErrLater, for a call of which it is not yet known whether it can be undone.
var ErrUndoUndecided = fmt.Errorf("whether it applies is %w", expression.ErrLater)

// HasUndo reports whether any call to the tool can be undone. Undo says whether a given one can.
func (t *Tool) HasUndo() bool { return len(t.rules.undo) > 0 }

// UndoReadsSite reports whether a run that calls the tool needs the site file, if there is one.
func (t *Tool) UndoReadsSite() bool { return t.rules.readsSite }

// NamedRead is one of a profile's related reads.
type NamedRead struct {
	Name string
	Call Call
}

// Related lists the further reads that the undo of one target needs.
func (t *Tool) Related(args map[string]any, p *Probe, found Found) ([]NamedRead, error) {
	if len(t.rules.related) == 0 {
		return nil, nil
	}
	var reads []NamedRead
	names := found.names(args, p)
	for _, rule := range t.rules.related {
		applies, err := rule.read.applies(names)
		if err != nil {
			return nil, fmt.Errorf("the related read %s of %s: %w", rule.name, t.Name, err)
		}
		if !applies {
			continue
		}
		call, err := rule.read.resolveRead(t.Server, names)
		if err != nil {
			return nil, fmt.Errorf("the related read %s of %s: %w", rule.name, t.Name, err)
		}
		reads = append(reads, NamedRead{Name: rule.name, Call: call})
	}
	return reads, nil
}

// Fresh says how to get a current value of what the undo will write back: by
// the stage's Refresh, and then its Awaits. It is nil if the undo needs none.
func (t *Tool) Fresh(args map[string]any, p *Probe, found Found) (*Stage, error) {
	if p == nil {
		return nil, nil
	}
	names := found.names(args, p)
	for _, rule := range t.rules.undo {
		if rule.refresh == nil {
			continue
		}
		applies, err := rule.applies(names)
		if err != nil {
			return nil, fmt.Errorf("the undo of %s: %w", t.Name, err)
		}
		if applies {
			stage, err := rule.watch(t.Server, p, names)
			return &stage, err
		}
	}
	return nil, nil
}

// Undo gives the calls that put one target back, in order; none if nothing
// can. The probe is nil for a tool that has no state.
func (t *Tool) Undo(args map[string]any, p *Probe, found Found) (undo Undo, err error) {
	if len(t.rules.undo) == 0 || p == nil && t.rules.state != nil {
		return Undo{}, nil
	}
	names := found.names(args, p)
	var last callRule
	for _, rule := range t.rules.undo {
		call, applies, err := rule.undo(t.Server, names)
		if applies && err == nil && len(undo.Calls) > 0 {
			var stage Stage
			stage, err = last.stage(t.Server, undo.Calls[len(undo.Calls)-1], p, names)
			undo.Stages = append(undo.Stages, stage)
		}
		if err != nil {
			return Undo{}, fmt.Errorf("the undo of %s: %w", t.Name, err)
		}
		if applies {
			call.Args = MarkUndo(call.Args, args, found.Before)
			undo.Calls = append(undo.Calls, call)
			last = rule
		}
	}
	return undo, nil
}

func (c callRule) applies(names object) (bool, error) {
	if c.condition == nil {
		return true, nil
	}
	return c.condition.Bool(scope(names))
}

func (c callRule) undo(server *Server, names object) (call Call, applies bool, err error) {
	applies, err = c.applies(names)
	if errors.Is(err, expression.ErrLater) {
		err = ErrUndoUndecided
	}
	if err != nil || !applies {
		return Call{}, false, err
	}
	tool, err := server.need(c.tool)
	if err != nil {
		return Call{}, false, err
	}
	call, err = c.resolve(tool, names, (*expression.Template).Eval)
	return call, true, err
}

func (c callRule) stage(server *Server, call Call, target *Probe, names object) (Stage, error) {
	if target == nil {
		return Stage{}, nil
	}
	stage, err := c.watch(server, target, names)
	if err != nil {
		return Stage{}, err
	}
	probes, err := server.Tool(call.Tool).Probes(call.Args)
	if err != nil {
		return Stage{}, err
	}
	for _, probe := range probes {
		if probe.Target() == target.Target() {
			stage.Leaves = probe.Becomes
		}
	}
	if stage.Awaits != nil {
		first, err := stage.Awaits.Value(names["found"])
		if err != nil {
			return Stage{}, err
		}
		stage.Awaits.Becomes = value.Some(first)
	}
	return stage, nil
}

// watch builds the probe that reads until_back.
func (c callRule) watch(server *Server, target *Probe, names object) (Stage, error) {
	var stage Stage
	if c.untilBack != nil {
		stage.Awaits = &Probe{Call: target.read(), Expression: c.untilBack.String(), Tolerance: target.Tolerance, Secret: target.Secret}
	}
	if c.refresh != nil {
		call, err := c.refresh.resolveRead(server, names)
		if err != nil {
			return Stage{}, fmt.Errorf("refresh: %w", err)
		}
		stage.Refresh = &call
	}
	if c.refreshOptionalIf != nil {
		optional, err := c.refreshOptionalIf.Bool(scope(names))
		if err != nil {
			return Stage{}, fmt.Errorf("refresh: %w", err)
		}
		stage.RefreshOptional = optional
	}
	return stage, nil
}
