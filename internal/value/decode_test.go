package value

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// FuzzDecode holds Decode to encoding/json, with which stored values were read.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		` {"b": [1, -2.5e3, 1e-7, 1e21, 0.000001, -0.0, true, false, null], "a": {}, "a": [[]]} `,
		`"\"\\\/\b\f\n\r\t\u0000\u001F\u007f<&>\u2028\u2029\ufffd"`,
		`["\ud83d\uDE00", "\ud83d", "\ud83dx", "\ude00\ud83d\ude00", "\ud83d\u0041", "\ud83d\n"]`,
		"{\"\xff\xfe\": \"é\xe2\x82\"}", "18446744073709551615", "[1e999]", "{} }", "",
		"[" + strings.Repeat(`{"k\n":"v","":1},`, 200) + "0]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Decode(data)
		if err != nil {
			if json.Valid(data) && !strings.Contains(err.Error(), "out of range") {
				t.Fatal(err)
			}
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		var want any
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if want, err := Normalize(want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v, %v", got, want, err)
		}
	})
}
