package value

import (
	"fmt"
	"testing"
)

func TestAsRows(t *testing.T) {
	for document, want := range map[string]string{
		`[{"temp": 72.5, "name": "A", "flags": ["ok", "held"]}, {"name": "B", "temp": null}]`: `["name" "flags" "temp"] [["A" "ok, held" "72.5"] ["B" "" ""]]`,
		`{"B": {"low": 1}, "A": {"low": 2, "of": {"x": 1}}}`:                                  `["" "low" "of"] [["A" "2" "x: 1"] ["B" "1" ""]]`,
		`{"b": 1, "a": "x"}`: `[] [["a" "x"] ["b" "1"]]`,
		`[{"a": [[1]]}]`:     "",
		`[{"a": "x\ny"}]`:    "",
		`[{"a": 1}, 2]`:      "",
		`[]`:                 "",
		`{}`:                 "",
	} {
		v, err := Decode([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if rows := AsRows(v); rows != nil {
			got = fmt.Sprintf("%q %q", rows.Header, rows.Cells)
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", document, got, want)
		}
	}
}
