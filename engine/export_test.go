package engine

import "testing"

// KeepShortLists has lists of a few writes treated as long ones until the test ends.
func KeepShortLists(t *testing.T) {
	long, fresh := longList, freshWrites
	longList, freshWrites = 1, 1
	t.Cleanup(func() { longList, freshWrites = long, fresh })
}
