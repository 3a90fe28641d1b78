package engine

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// A loop may have 100,000 items, and records and decoded results take about ten
// times the memory of their bytes. So an item that has ended with nothing to report
// is packed into a string, in its loop's record, and its own records are dropped.
//
// A search for verdicts, warnings, grants or questions can pass over packed items.
// Whatever else looks into a finished item uses findRecord or record.all, which give
// copies. State.record unpacks what an event is about.

// packItem packs the record if it is an item that has ended with nothing to report.
func packItem(s *State, item *record) {
	// Neither a preview's state nor a draft one, as a guard has, lasts long. They may hold values that are known later.
	if s.isFork || s.Status == Draft || !isItem(item.address) || item.end.Status != StepDone || !item.packable() {
		return
	}
	loop := s.records[parentAddress(item.address)]
	if loop.packed == nil {
		loop.packed = map[string]string{}
	}
	loop.packed[item.address] = encodeRecord(item)
	loop.removeChild(item)
	item.walk(func(r *record) { delete(s.records, r.address) })
}

// packable reports whether every step in the tree has ended, and left only what encodeRecord keeps.
func (r *record) packable() bool {
	end := r.end
	switch {
	case end == nil, end.Status != StepDone && end.Status != StepSkipped:
		return false
	case end.Check != nil, end.Met != nil, end.Error != "", end.Truncated, end.Unchanged, end.Role == RoleTemporary:
		return false
	}
	return r.hasOnlyEncodedFields() && !slices.ContainsFunc(r.children, func(child *record) bool { return !child.packable() })
}

// unpackItem gives the loop's item at an address its records back, if it is packed.
func unpackItem(s *State, loop *record, address string) {
	packed, isPacked := loop.packed[address]
	if !isPacked {
		return
	}
	delete(loop.packed, address)
	item := decodeRecord(address, packed)
	loop.addChild(item)
	item.walk(func(r *record) { s.records[r.address] = r })
}

// unpackAll unpacks every item in the tree, for a change that reaches into them.
func unpackAll(s *State, r *record) {
	if r.packed != nil {
		for _, address := range slices.Sorted(maps.Keys(r.packed)) {
			unpackItem(s, r, address)
		}
		children := r.inOrder()
		r.children, r.packed = nil, nil
		for _, child := range children {
			r.addChild(child)
		}
	}
	for _, child := range r.children {
		unpackAll(s, child)
	}
}

// findRecord is the record at an address, or nil. It is a copy if it lies in a packed item.
func findRecord(s *State, address string) *record {
	if r := s.records[address]; r != nil || address == "" {
		return r
	}
	parent := findRecord(s, parentAddress(address))
	if parent == nil {
		return nil
	}
	if packed, isPacked := parent.packed[address]; isPacked {
		return decodeRecord(address, packed)
	}
	if parent == s.records[parent.address] {
		return nil
	}
	for _, child := range parent.children {
		if child.address == address {
			return child
		}
	}
	return nil
}

// childRef is one of a record's children, or one of its packed items.
type childRef struct {
	sequence int
	address  string
	// unpacked is nil for a packed item.
	unpacked *record
}

// childRefs is inOrder with the packed items among them.
func (r *record) childRefs() []childRef {
	refs := make([]childRef, 0, len(r.children)+len(r.packed))
	for _, child := range r.inOrder() {
		refs = append(refs, childRef{child.sequence, child.address, child})
	}
	if len(r.packed) == 0 {
		return refs
	}
	for address, packed := range r.packed {
		refs = append(refs, childRef{decodeSequence(packed), address, nil})
	}
	slices.SortFunc(refs, func(a, b childRef) int { return cmp.Compare(a.sequence, b.sequence) })
	return refs
}

// child gives a copy for a packed item.
func (r *record) child(ref childRef) *record {
	if ref.unpacked != nil {
		return ref.unpacked
	}
	return decodeRecord(ref.address, r.packed[ref.address])
}

// all is the whole tree, packed items too, in the order of walk.
func (r *record) all() iter.Seq[*record] {
	return func(yield func(*record) bool) { r.yieldAll(yield) }
}

func (r *record) yieldAll(yield func(*record) bool) bool {
	if !yield(r) {
		return false
	}
	for _, ref := range r.childRefs() {
		if !r.child(ref).yieldAll(yield) {
			return false
		}
	}
	return true
}
