package expression

import (
	"reflect"
	"strings"
	"testing"

	"nmcp/internal/value"
)

func TestExpressionsComputeWithMarkedValues(t *testing.T) {
	line := "user=" + value.Text(value.Mark("ann"))
	env := Env{Names: map[string]any{"key": value.Mark("hush"), "pins": value.Mark([]any{7, 8}), "line": line, "user": "ann"}}
	for source, want := range map[string]any{
		`key == "hush" && len(key) == 4`:             true,
		`7 in pins && pins == [7, 8] && pins[1] > 7`: true,
		`any(pins, # == 8) && first(pins) == 7`:      true,
		`upper(key[1:])`:                             value.Mark("USH"),
		`map(pins, # + 1)`:                           value.Mark([]any{8, 9}),
		`line ?? ""`:                                 line,
		`user`:                                       "ann",
	} {
		got, err := mustCompile(t, source).Eval(env)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, %v", source, got, err)
		}
	}
	if _, err := mustCompile(t, "number(key)").Eval(env); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("the error is %v", err)
	}
}
