package value

import (
	"reflect"
	"slices"
	"testing"
)

func isShared(a, b any) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

func TestReuseKeepsTheValue(t *testing.T) {
	texts := []string{`null`, `1`, `"1"`, `[]`, `{}`, `[null]`, `{"a":null}`, `{"b":null}`, `[{"a":1},{"a":2}]`, `[{"a":1},{"a":3},4]`, `{"a":[1],"b":2}`, `{"a":[1]}`}
	for _, before := range texts {
		for _, after := range texts {
			earlier, _ := Decode([]byte(before))
			next, _ := Decode([]byte(after))
			if got := JSON(Reuse(earlier, next)); got != after || JSON(earlier) != before || JSON(next) != after {
				t.Errorf("%s after %s became %s", after, before, got)
			}
		}
	}
	earlier := []any{map[string]any{"a": 1}, 1}
	if got := Reuse(earlier, []any{map[string]any{"a": 1}, 2}).([]any); !isShared(got[0], earlier[0]) {
		t.Error("a record that has not changed is kept twice")
	}
}

func TestOnlyLongNormalListsAreShared(t *testing.T) {
	for _, c := range []struct {
		element any
		shared  bool
	}{{map[string]any{"a": 1.5}, true}, {2.0, false}, {"\xff", false}, {[]any(nil), false}, {map[string]any{"changes": true}, false}} {
		list := slices.Repeat([]any{c.element}, longList)
		got, err := NormalizeSharing(list, func(object map[string]any) bool { return object["changes"] == true })
		want, _ := Normalize(list)
		if err != nil || !reflect.DeepEqual(got, want) || isShared(got, list) != c.shared {
			t.Errorf("%#v: shared is %v, with error %v", c.element, isShared(got, list), err)
		}
	}
}
