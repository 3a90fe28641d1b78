package engine

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"nmcp/internal/value"
)

// This encoding lives only in memory, so it may change freely. The usual fields
// are written without their names, and whatever else an end has as JSON.

// hasOnlyEncodedFields reports whether encodeRecord would lose nothing of the record itself.
func (r *record) hasOnlyEncodedFields() bool {
	rest := *r
	rest.address, rest.index = "", 0
	rest.children, rest.packed = nil, nil
	rest.sequence, rest.drive = 0, 0
	rest.began, rest.ended = time.Time{}, time.Time{}
	rest.start, rest.end = nil, nil
	return reflect.ValueOf(&rest).Elem().IsZero()
}

// encodeRecord encodes a packable tree, without its own address.
func encodeRecord(r *record) string {
	e := encoder{data: make([]byte, 0, 256)}
	e.record(r)
	return string(e.data)
}

func decodeRecord(address, data string) *record {
	d := decoder{data: data}
	return d.record(address)
}

func decodeSequence(data string) int {
	d := decoder{data: data}
	return d.int()
}

// mustUnmarshal is for JSON that this process has written.
func mustUnmarshal(text string, into any) {
	if err := json.Unmarshal([]byte(text), into); err != nil {
		panic(fmt.Sprintf("engine: %v", err))
	}
}

type encoder struct {
	data []byte
	// last is the time from which the next is counted.
	last time.Time
}

func (e *encoder) record(r *record) {
	e.int(r.sequence)
	e.int(r.drive)
	e.time(r.began)
	e.time(r.ended)
	e.json(r.start, r.start != nil)
	e.end(*r.end)
	e.int(len(r.children))
	for _, child := range r.children {
		e.text(child.address[len(r.address):])
		e.record(child)
	}
	e.int(len(r.packed))
	if len(r.packed) == 0 {
		return
	}
	for _, address := range slices.Sorted(maps.Keys(r.packed)) {
		e.text(address[len(r.address):])
		e.text(r.packed[address])
	}
}

// end clears each field of its copy that it has written.
func (e *encoder) end(end End) {
	for _, field := range textFields(&end) {
		e.text(*field)
		*field = ""
	}
	e.time(end.Began)
	end.Began = time.Time{}
	e.json(end.Result.Value, end.Result.Set)
	end.Result = value.Optional{}
	digest, err := hex.DecodeString(end.Fingerprint)
	if err != nil {
		digest = nil
	} else {
		end.Fingerprint = ""
	}
	e.text(string(digest))
	e.json(&end, !reflect.ValueOf(&end).Elem().IsZero())
}

func textFields(end *End) [4]*string {
	return [...]*string{(*string)(&end.Status), (*string)(&end.Role), &end.Label, &end.Text}
}

func (e *encoder) int(n int) { e.data = binary.AppendVarint(e.data, int64(n)) }

func (e *encoder) text(text string) {
	e.int(len(text))
	e.data = append(e.data, text...)
}

func (e *encoder) json(v any, present bool) {
	if present {
		e.text(value.JSON(v))
	} else {
		e.text("")
	}
}

// time writes -1 for the zero time, and otherwise nanoseconds, and the seconds since the last time.
func (e *encoder) time(t time.Time) {
	if t.IsZero() {
		e.int(-1)
		return
	}
	e.int(t.Nanosecond())
	e.int(int(t.Unix() - e.last.Unix()))
	e.last = t
}

type decoder struct {
	data string
	last time.Time
}

func (d *decoder) record(address string) *record {
	r := &record{address: address}
	r.sequence = d.int()
	r.drive = d.int()
	r.began = d.time()
	r.ended = d.time()
	if start := d.text(); start != "" {
		mustUnmarshal(start, &r.start)
	}
	r.end = d.end()
	for range d.int() {
		r.addChild(d.record(address + d.text()))
	}
	for range d.int() {
		if r.packed == nil {
			r.packed = map[string]string{}
		}
		item := address + d.text()
		r.packed[item] = d.text()
	}
	return r
}

func (d *decoder) end() *End {
	end := &End{}
	for _, field := range textFields(end) {
		*field = d.text()
	}
	end.Began = d.time()
	if result := d.text(); result != "" {
		if err := end.Result.UnmarshalJSON([]byte(result)); err != nil {
			panic(fmt.Sprintf("engine: %v", err))
		}
	}
	end.Fingerprint = hex.EncodeToString([]byte(d.text()))
	if rest := d.text(); rest != "" {
		// The status is never left out of JSON, so rest has an empty one.
		status := end.Status
		mustUnmarshal(rest, end)
		end.Status = status
	}
	return end
}

func (d *decoder) int() int {
	n, size := binary.Varint([]byte(d.data[:min(len(d.data), binary.MaxVarintLen64)]))
	d.data = d.data[size:]
	return int(n)
}

func (d *decoder) text() string {
	length := d.int()
	text := d.data[:length]
	d.data = d.data[length:]
	return text
}

func (d *decoder) time() time.Time {
	nanoseconds := d.int()
	if nanoseconds < 0 {
		return time.Time{}
	}
	d.last = time.Unix(d.last.Unix()+int64(d.int()), int64(nanoseconds)).UTC()
	return d.last
}
