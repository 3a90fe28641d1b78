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

// allChildren is inOrder with a copy of each packed item among them.
func (r *record) allChildren() iter.Seq[*record] {
	if len(r.packed) == 0 {
		return slices.Values(r.inOrder())
	}
	type place struct {
		sequence int
		address  string
		// child is nil for a packed item.
		child *record
	}
	places := make([]place, 0, len(r.children)+len(r.packed))
	for _, child := range r.children {
		places = append(places, place{child.sequence, child.address, child})
	}
	for address, packed := range r.packed {
		places = append(places, place{decodeSequence(packed), address, nil})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.sequence, b.sequence) })
	return func(yield func(*record) bool) {
		for _, p := range places {
			if p.child == nil {
				p.child = decodeRecord(p.address, r.packed[p.address])
			}
			if !yield(p.child) {
				return
			}
		}
	}
}

// all is the whole tree, packed items too, in the order of walk.
func (r *record) all() iter.Seq[*record] {
	return func(yield func(*record) bool) { r.yieldAll(yield) }
}

func (r *record) yieldAll(yield func(*record) bool) bool {
	if !yield(r) {
		return false
	}
	for child := range r.allChildren() {
		if !child.yieldAll(yield) {
			return false
		}
	}
	return true
}
