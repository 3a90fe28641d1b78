package value

import (
	"reflect"
	"testing"
)

func TestMarksComeOffAndChangeNoDigest(t *testing.T) {
	plain := map[string]any{"text": `a"b`, "number": 1.5, "line": `key="a"b" 7`, "list": []any{true, nil, ""}}
	marked := Mark(Mark(plain)).(map[string]any)
	marked["line"] = `key="` + Text(Mark(`a"b`)) + `" ` + Text(Mark(7))
	if !reflect.DeepEqual(Unmark(marked), plain) || !reflect.DeepEqual(marked["list"], plain["list"]) {
		t.Errorf("got %v from %v", Unmark(marked), marked)
	}
	if Digest(marked) != Digest(plain) || Digest(Mark(7)) == Digest(Mark("7")) {
		t.Error("a digest depends on marks, or not on what they hold")
	}
}
