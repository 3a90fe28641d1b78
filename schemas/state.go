package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/expression"
	"nmcp/internal/secret"
	"nmcp/internal/value"
)

// Call is a resolved call to a tool of the same server.
type Call struct {
	Tool string       `json:"tool"`
	Args value.Object `json:"args"`
}

// Probes says how to read each thing that a call changes: none if the profile
// gives no state. It raises expression.ErrLater if a target is known later.
func (t *Tool) Probes(args map[string]any) ([]Probe, error) {
	state := t.rules.state
	if state == nil {
		return nil, nil
	}
	scopes, err := state.scopes(args)
	if err != nil {
		return nil, fmt.Errorf("the state of %s: %w", t.Name, err)
	}
	var probes []Probe
	positions := map[string]int{}
	for _, names := range scopes {
		probe, err := state.probe(t.Server, names)
		if err != nil {
			return nil, fmt.Errorf("the state of %s: %w", t.Name, err)
		}
		probe.Args = argumentsRead(args, state.value, t.rules.refuseIf)
		probe.Secret = t.writesSecret(args, probe)
		probe.Call.Args = secret.Needing(probe.Call.Args, probe.Becomes.Value)
		if probe.Awaiting != nil {
			// Any argument may become a part of the new value.
			probe.Call.Args = secret.Needing(probe.Call.Args, args)
		}
		// Of two changes to one target, only the last can be read back.
		target := probe.Target()
		if position, seen := positions[target]; seen {
			probes[position] = probe
			continue
		}
		positions[target] = len(probes)
		probes = append(probes, probe)
	}
	return probes, nil
}

// scopes gives the names that a state's expressions see, for each of its targets.
func (s *stateRule) scopes(args object) ([]object, error) {
	if s.forEach == nil {
		return []object{{"args": args}}, nil
	}
	items, err := s.forEach.Eval(scope(object{"args": args}))
	if err != nil {
		return nil, err
	}
	if !aList.fits(items) {
		return nil, fmt.Errorf("for_each must give a list, not %s", describe(items))
	}
	var scopes []object
	for _, item := range asList(items) {
		scopes = append(scopes, object{"args": args, "item": item})
	}
	return scopes, nil
}

func (s *stateRule) probe(server *Server, names object) (Probe, error) {
	call, err := s.read.resolveRead(server, names)
	if err != nil {
		return Probe{}, err
	}
	if value.HasLater(selectors(s.value, names)) {
		return Probe{}, expression.ErrLater
	}
	probe := Probe{Call: call, Expression: s.value.String(), Tolerance: s.tolerance, Within: s.within}
	if item, ok := names["item"]; ok {
		probe.Item = value.Some(item)
	}
	if s.absentIf != nil {
		probe.AbsentIf = s.absentIf.String()
	}
	if s.becomes != nil && readsBefore(s.becomes) {
		probe.Awaiting = &Prediction{becomes: s.becomes, names: names}
	} else if s.becomes != nil {
		becomes, err := s.becomes.Eval(scope(names))
		if errors.Is(err, expression.ErrLater) {
			becomes, err = value.Later{}, nil
		}
		if err != nil {
			return Probe{}, err
		}
		probe.Becomes = value.Some(becomes)
	}
	return probe, nil
}

func readsBefore(e *expression.Expr) bool {
	return slices.ContainsFunc(e.Paths(), func(path []string) bool { return path[0] == "before" })
}

// argumentsRead keeps only what the expressions need, since every probe of a call is stored.
func argumentsRead(args object, expressions ...*expression.Expr) (kept value.Object) {
	for _, e := range expressions {
		if e == nil {
			continue
		}
		for _, path := range e.Paths() {
			if path[0] != "args" {
				continue
			}
			if len(path) == 1 {
				return maps.Clone(args)
			}
			if v, given := args[path[1]]; given {
				if kept == nil {
					kept = value.Object{}
				}
				kept[path[1]] = v
			}
		}
	}
	return kept
}

// resolveRead is resolve for a call that is made without a grant.
func (c callRule) resolveRead(server *Server, names object) (Call, error) {
	reader, err := server.reader(c.tool)
	if err != nil {
		return Call{}, err
	}
	call, err := c.resolve(reader, names, (*expression.Template).Arguments)
	if err != nil {
		return Call{}, err
	}
	if reader.IsWrite(call.Args) {
		return Call{}, notARead(reader)
	}
	return call, nil
}

// resolve works out a call's arguments, and validates them before anything is sent.
func (c callRule) resolve(t *Tool, names object, eval func(*expression.Template, expression.Env) (any, error)) (Call, error) {
	args, err := eval(c.with(t.Input), scope(names))
	if err != nil {
		return Call{}, err
	}
	marked := t.MarkArguments(asObject(args))
	if violations := t.CheckArguments(marked); len(violations) > 0 {
		return Call{}, fmt.Errorf("%s would be called wrongly: %s", t.Name, joinViolations(violations))
	}
	return Call{Tool: t.Name, Args: marked}, nil
}

// FinalRefusal ends the reason of a forbid rule that would refuse the same run again.
const FinalRefusal = "This run cannot go on as it is"

// HasForbid reports whether the profile forbids any call to the tool.
func (t *Tool) HasForbid() bool { return len(t.rules.forbid) > 0 }

// Forbids gives the reason why the profile never lets this call be sent, or "".
// The found Result is nil if the target could not be read.
func (t *Tool) Forbids(args map[string]any, p *Probe, found Found) (string, error) {
	if !t.HasForbid() {
		return "", nil
	}
	names := scope(found.names(args, p))
	var undecided error
	for _, rule := range t.rules.forbid {
		if p == nil && t.rules.state != nil && rule.seesState {
			// The call has no target, or none that is known yet.
			continue
		}
		forbidden, err := rule.condition.Bool(names)
		if errors.Is(err, expression.ErrLater) {
			// A later rule may forbid it already.
			undecided = err
			continue
		}
		if err != nil {
			return "", fmt.Errorf("the forbid of %s: %w", t.Name, err)
		}
		if forbidden {
			reason, err := rule.reason.Eval(names)
			text := cmp.Or(strings.TrimSpace(asText(reason)), rule.condition.String())
			if rule.final {
				text += ". " + FinalRefusal
			}
			return text, err
		}
	}
	return "", undecided
}

// Refuses reports whether refuse_if forbids a temporary write, given the result of the probe's call.
func (t *Tool) Refuses(p Probe, found any) (bool, error) {
	if t.rules.refuseIf == nil {
		return false, nil
	}
	before, err := p.Value(found)
	if err != nil {
		return false, err
	}
	names := p.names(found)
	names["found"], names["before"] = found, before
	refuses, err := t.rules.refuseIf.Bool(scope(names))
	if err != nil {
		return false, fmt.Errorf("the refuse_if of %s: %w", t.Name, err)
	}
	return refuses, nil
}
