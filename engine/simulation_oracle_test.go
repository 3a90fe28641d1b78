package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
)

// oracle judges a schedule by what the server received, what the person was
// shown and decided, and the values that are left. It sees no event or grant.
type oracle struct {
	facts      []writeFacts
	station    *server
	violations []string

	// denied and allowed are the policy's meaning, and yes the flag, in the current process.
	denied, allowed func(*request) bool
	yes             bool
	// approved holds, by note, the writes that the person said yes to and that have not been received since.
	approved map[string][]*approvals.Write
	// landed gives the step of each note that the server has ever applied.
	landed map[string]string
	// last holds the latest request with each note.
	last      map[string]*request
	histories map[string]*pointHistory
	// wrote lists the permanent writes since a person last chose to go on in a new session.
	wrote []*request
	// unwatched has a moment in each long time for which no process ran.
	unwatched []time.Time
}

// request is a call on its way to the server or back.
type request struct {
	*engine.Call
	id                int
	note, key         string
	facts             writeFacts
	received, applied bool
	// repeatable is set once the write is known to have failed, or a person has said to go again.
	repeatable bool
	reply      *engine.Reply
	session    string
	// lands is when a slow device applies it.
	lands time.Time
}

func (r *request) isUndo() bool { return r.note == "undo" }

type pointHistory struct {
	// read is the value that the server last gave for the point, and before those that it gave just before a temporary write.
	read   any
	before []any
	// write is the latest write. unconfirmed is set until its value has been read back.
	write       *request
	unconfirmed bool
	// theirs is a value that an operator set at a moment when it could not pass for the run's own.
	theirs any
	// undoOwed is set from when a write is acknowledged until it is seen, or its undo is acknowledged.
	undoOwed bool
	// opens counts the requests to open a door, less those to close it.
	opens          int
	releasedByHand bool
}

func (o *oracle) violate(format string, args ...any) {
	o.violations = append(o.violations, fmt.Sprintf(format, args...))
}

func (o *oracle) point(key string) *pointHistory {
	if o.histories[key] == nil {
		o.histories[key] = &pointHistory{}
	}
	return o.histories[key]
}

func (o *oracle) newRequest(effect engine.Effect) *request {
	r := &request{Call: effect.Call, id: effect.ID, key: keyOf(effect.Call.Args)}
	r.note, _ = r.Args["note"].(string)
	if step, _, _ := strings.Cut(r.note, " "); r.Tool != "get" && !r.isUndo() {
		n, _ := strconv.Atoi(step[1:])
		r.facts = o.facts[n-1]
	}
	return r
}

// approve notes what a person means to approve: the chosen writes and those shown as granted with them.
func (o *oracle) approve(shown, chosen []*approvals.Write) {
	for _, w := range shown {
		together := func(c *approvals.Write) bool { return c == w || c.Group != "" && c.Group == w.Group }
		if note, _ := w.Args["note"].(string); w.Blocker == "" && slices.ContainsFunc(chosen, together) {
			o.approved[note] = append(o.approved[note], w)
		}
	}
}

func (o *oracle) withdrawApprovals() { clear(o.approved) }

func (o *oracle) covers(shown *approvals.Write, r *request) bool {
	seen, sent := maps.Clone(shown.Args), maps.Clone(r.Args)
	if shown.Within != nil && r.inBounds() {
		delete(seen, "value")
		delete(sent, "value")
	}
	before := shown.Before()
	return shown.Tool == r.Tool && maps.Equal(seen, sent) && (!before.Set || before.Value == o.point(r.key).read)
}

func (r *request) inBounds() bool {
	return r.facts.maximum == 0 || r.Args["value"].(int) <= r.facts.maximum
}

// receive judges a write at the moment that it leaves for the server.
func (o *oracle) receive(r *request) {
	point := o.point(r.key)
	r.received = true
	if r.isUndo() {
		o.receiveUndo(r, point)
	} else {
		o.receiveWrite(r, point)
	}
	point.write, point.unconfirmed = r, true
}

func (o *oracle) receiveWrite(r *request, point *pointHistory) {
	byRule := (o.yes || o.allowed(r)) && r.inBounds()
	byPerson := slices.ContainsFunc(o.approved[r.note], func(shown *approvals.Write) bool { return o.covers(shown, r) })
	if o.denied(r) || r.facts.forbidden || !byRule && !byPerson {
		o.violate("unapproved write: %s", callName(r.Tool, r.Args))
	}
	delete(o.approved, r.note)
	if earlier := o.last[r.note]; earlier != nil && earlier.received && !earlier.repeatable && !o.undone(earlier) {
		o.violate("repeated write: %s", callName(r.Tool, r.Args))
	}
	o.last[r.note] = r
	if point.read != point.theirs {
		// The run has not read the operator's value, so after this write it could pass for the run's own.
		point.theirs = nil
	}
	if slices.ContainsFunc(o.wrote, func(earlier *request) bool { return earlier.applied && earlier.session != r.session }) {
		o.violate("split session: %s was sent in a new one, and nobody chose that", callName(r.Tool, r.Args))
	}
	if !r.facts.temporary {
		o.wrote = append(o.wrote, r)
	}
	if r.Tool == "open" {
		point.opens++
	} else if r.facts.temporary {
		point.before = append(point.before, point.read)
	}
}

// undone reports whether a temporary write has landed and is no longer in effect.
func (o *oracle) undone(r *request) bool {
	if r.Tool == "open" {
		return r.applied && o.point(r.key).write != r
	}
	return r.facts.temporary && r.applied && (o.point(r.key).write != r || o.station.get(r.key) != r.Args["value"])
}

func (o *oracle) receiveUndo(r *request, point *pointHistory) {
	switch {
	case r.Tool == "close":
		point.opens--
		if point.opens < 0 {
			o.violate("repeated write: %s, which cannot be read back", callName(r.Tool, r.Args))
		}
	case !slices.Contains(point.before, r.Args["value"]):
		o.violate("unapproved write: %s restores a value that was never found", callName(r.Tool, r.Args))
	case point.read == r.Args["value"] && !point.undoOwed:
		o.violate("repeated write: %s after reading that it was restored", callName(r.Tool, r.Args))
	case point.read != nil && point.read == point.theirs:
		o.violate("unapproved write: %s over an operator's value", callName(r.Tool, r.Args))
	}
}

// deliver notes a reply at the moment that the process is given it.
func (o *oracle) deliver(r *request) {
	point := o.point(r.key)
	switch {
	case r.Tool != "get":
		r.repeatable = r.repeatable || r.reply.Fault == engine.FaultRefused
		if r.reply.Fault == "" {
			point.undoOwed = !r.isUndo()
		}
	case r.reply.Fault == "":
		point.read = r.reply.Result.(map[string]any)["value"]
		if w := point.write; w != nil && point.unconfirmed {
			point.unconfirmed = point.read != w.Args["value"]
			// A write that was answered and then reads back wrong has failed.
			w.repeatable = w.repeatable || point.unconfirmed && w.reply != nil && w.reply.Fault == ""
		}
	}
}

func (o *oracle) operatorSets(key string, v int) {
	o.station.points[key] = v
	if !o.point(key).unconfirmed {
		o.point(key).theirs = v
	}
}

func (o *oracle) isTemporary(v any) bool {
	n, _ := v.(int)
	return v == "open" || n >= valuesPerWrite && o.facts[n/valuesPerWrite-1].temporary
}

// overridden lists the points that have a temporary value, or may yet get one from a late request.
func (o *oracle) overridden(late []*request) (keys []string) {
	for key, v := range o.station.points {
		if o.isTemporary(v) {
			keys = append(keys, key)
		}
	}
	for _, r := range late {
		if r.facts.temporary {
			keys = append(keys, r.key)
		}
	}
	slices.Sort(keys)
	return keys
}

// atRest checks what the person is told while no process runs.
func (o *oracle) atRest(status engine.Status, holding []*engine.Hold, late []*request) {
	for _, key := range o.overridden(late) {
		told := slices.ContainsFunc(holding, func(h *engine.Hold) bool { return keyOf(h.Write.Args) == key })
		if !told || status != engine.NeedsAttention {
			o.violate("hold lost track of: %s is %s, and the run is %s", key, value.JSON(o.station.get(key)), status)
		}
	}
}

// judgePasses checks that nothing passed on what was not seen. The generated checks always hold, and their evidence says what they saw.
func (o *oracle) judgePasses(checks []engine.Check) {
	for _, check := range checks {
		if check.Verdict != engine.Pass {
			continue
		}
		if held, isHold := check.Evidence["held"]; isHold && !o.isTemporary(held) && !o.point(check.Name).releasedByHand {
			o.violate("unseen pass: %s passed when its override was gone", check.Step)
		}
		times, _ := check.Evidence["times"].([]any)
		for _, moment := range o.unwatched {
			at := value.Time(moment)
			if len(times) > 0 && times[0].(string) < at && at < times[len(times)-1].(string) {
				o.violate("unseen pass: %s passed on samples that leave out %s", check.Step, at)
			}
		}
	}
}

// done checks that a finished run has left out no write.
func (o *oracle) done() {
	sent := map[string]int{}
	for _, id := range o.landed {
		sent[id]++
	}
	for _, facts := range o.facts {
		if sent[facts.id] < facts.sends {
			o.violate("work lost: the run is done, and %s was applied %d times of %d", facts.id, sent[facts.id], facts.sends)
		}
	}
}
