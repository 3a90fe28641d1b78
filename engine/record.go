package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
)

// record is what is known of one step or loop item. Records form a tree that
// mirrors their addresses, and does not depend on the plan's text.
type record struct {
	address  string
	children []*record
	// packed holds, by address, the items of a loop that are not among its children; see packItem.
	packed map[string]string
	// index is the record's place among its parent's children.
	index int
	// sequence orders records by when the run first reached them.
	sequence     int
	began, ended time.Time
	start        *Start
	end          *End
	samples      []any
	answer       value.Optional
	grant        *approvals.Grant
	// grantExpired is set if its last grant was lost because the run lay idle.
	grantExpired bool
	// held counts the temporary writes that this block has had to restore.
	held int
	// partly is set if the last write of this step was sent and failed.
	partly bool
	// drive is State.drives when the step began.
	drive int
	// sampled is the time of a poll's last sample, and gap says why it missed rounds, if it did.
	sampled time.Time
	gap     string
	// unseen says why verdicts that read the step are inconclusive, as are those inside it from the step at unseenFrom onwards.
	unseen, unseenFrom string
}

func sample(at time.Time, result any) any {
	return map[string]any{"at": value.Time(at), "result": result}
}

// lastResult is that of a poll's last sample, or nil.
func (r *record) lastResult() any {
	if len(r.samples) == 0 {
		return nil
	}
	return r.samples[len(r.samples)-1].(map[string]any)["result"]
}

// record finds or adds the record at an address.
func (s *State) record(address string) *record {
	if r := s.records[address]; r != nil {
		return r
	}
	parent := s.record(parentAddress(address))
	unpackItem(s, parent, address)
	r := s.records[address]
	if r == nil {
		r = &record{address: address}
		s.records[address] = r
		parent.addChild(r)
	}
	return r
}

func (r *record) addChild(child *record) {
	child.index = len(r.children)
	r.children = append(r.children, child)
}

// removeChild moves the last child into the gap. Their order is in their sequence numbers.
func (r *record) removeChild(child *record) {
	last := len(r.children) - 1
	moved := r.children[last]
	moved.index = child.index
	r.children[child.index] = moved
	r.children = slices.Delete(r.children, last, last+1)
}

// assignSequence gives a record and its ancestors their sequence numbers, if they have none.
func (s *State) assignSequence(r *record) {
	for r.sequence == 0 && r.address != "" {
		s.sequence++
		r.sequence = s.sequence
		r = s.records[parentAddress(r.address)]
	}
}

// reopen makes a step run again. A block keeps what its steps did.
func (s *State) reopen(r *record) {
	s.bytes -= r.ownSize()
	r.start, r.end = nil, nil
	r.samples, r.answer = nil, value.Optional{}
	r.sampled, r.gap = time.Time{}, ""
	if len(r.children) == 0 && len(r.packed) == 0 {
		r.began, r.unseen = time.Time{}, ""
	}
	delete(s.questions, r.address)
}

// forget reopens a whole tree, apart from the records to keep.
func (s *State) forget(r *record, keep func(*record) bool) {
	if keep(r) {
		return
	}
	if r.packed != nil {
		unpackAll(s, r)
	}
	s.reopen(r)
	r.began, r.held = time.Time{}, 0
	r.unseen = ""
	for _, child := range r.children {
		s.forget(child, keep)
	}
}

// started is when the first step of a loop item began.
func (r *record) started() time.Time {
	started := r.began
	for _, child := range r.children {
		if !child.began.IsZero() && child.began.Before(started) {
			started = child.began
		}
	}
	return started
}

func (r *record) wrotePermanently() bool { return r.end.final() && r.end.Role == RoleWrite }

// wrote reports whether a write in the tree went through.
func (r *record) wrote() bool {
	for inner := range r.all() {
		if inner.end.Wrote() {
			return true
		}
	}
	return false
}

// sealed reports whether a finished block is kept whatever is edited. It ran under
// a temporary write or a guard, so steps added later would not see the same conditions.
func (r *record) sealed() bool {
	return r.end.final() && r.end.Role == RoleBlock && (r.held > 0 || r.end.Guarded || r.end.Check != nil)
}

// reopenComputed drops what an edited plan has to work out again, and leaves
// the calls, waits and answers for the walk to match.
func (r *record) reopenComputed() {
	if r.sealed() {
		return
	}
	if r.end != nil && slices.Contains([]Role{"", RoleBlock, RoleLoop}, r.end.Role) {
		r.end = nil
	}
	for _, child := range r.children {
		child.reopenComputed()
	}
}

func (r *record) voidGrants() {
	r.grant = nil
	for _, child := range r.children {
		child.voidGrants()
	}
}

func (r *record) expireGrants() {
	r.walk(func(inner *record) { inner.grantExpired = inner.grantExpired || inner.grant != nil })
	r.voidGrants()
}

// walk visits the tree, parents first, in the order that the run took. It passes over packed items.
func (r *record) walk(visit func(*record)) {
	visit(r)
	for _, child := range r.inOrder() {
		child.walk(visit)
	}
}

// inOrder is the children in the order that the run reached them.
func (r *record) inOrder() []*record {
	bySequence := func(a, b *record) int { return cmp.Compare(a.sequence, b.sequence) }
	if slices.IsSortedFunc(r.children, bySequence) {
		return r.children
	}
	return slices.SortedStableFunc(slices.Values(r.children), bySequence)
}

// worst is the worst verdict in the tree, or "" if it has none.
func (r *record) worst() Verdict {
	var worst Verdict
	if r.end != nil && r.end.Check != nil {
		worst = r.end.Check.Verdict
	}
	for _, child := range r.children {
		if verdict := child.worst(); verdict.worseThan(worst) {
			worst = verdict
		}
	}
	return worst
}

func (r *record) copyInto(records map[string]*record) *record {
	clone := *r
	clone.samples = slices.Clip(r.samples)
	clone.packed = maps.Clone(r.packed)
	clone.children = make([]*record, len(r.children))
	for i, child := range r.children {
		clone.children[i] = child.copyInto(records)
	}
	records[r.address] = &clone
	return &clone
}
