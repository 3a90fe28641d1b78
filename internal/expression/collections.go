package expression

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"nmcp/internal/value"
)

var anOrder = param{kinds: kindString, parse: func(text string) (any, error) {
	if text != "asc" && text != "desc" {
		return nil, fmt.Errorf(`the order is "asc" or "desc", not %s`, quote(text))
	}
	return text, nil
}}

func elementType(args []Type) Type { return args[0].Element() }

var collectionFunctions = library{
	"len":     {params: []param{{kinds: kindList | kindObject | kindString}}, constantCost: true, result: returns(IntType), run: exprBuiltin("len")},
	"first":   {params: []param{aList}, constantCost: true, result: elementType, run: end(0)},
	"last":    {params: []param{aList}, constantCost: true, result: elementType, run: end(-1)},
	"get":     {params: []param{{kinds: kindList | kindObject | kindNull}, {kinds: kindOrdered | kindBool}}, constantCost: true, result: returns(AnyType), run: get},
	"take":    {params: []param{aList, anInt}, constantCost: true, result: firstType, run: exprBuiltin("take")},
	"reverse": {params: []param{aList}, result: firstType, run: exprBuiltin("reverse")},
	"uniq":    {params: []param{aList}, result: firstType, run: uniq},
	"concat":  {params: []param{aList}, variadic: true, result: func(args []Type) Type { return union(args...) }, run: concat},
	"flatten": {params: []param{aList}, result: func(args []Type) Type { return ListType(args[0].innermost()) }, run: flatten},
	"sort": {params: []param{{kinds: kindList, items: kindOrdered}, anOrder}, optional: 1, result: firstType,
		run: func(ev *evaluation, args []any) (any, error) {
			return ev.sorted(args[0].([]any), args[0].([]any), args[1:])
		}},

	"keys":      byKey(returns(ListType(StringType)), func(key string, _ any) any { return key }),
	"values":    byKey(func(args []Type) Type { return ListType(args[0].anyField()) }, func(_ string, field any) any { return field }),
	"toPairs":   byKey(returns(ListType(ListType(AnyType))), func(key string, field any) any { return []any{key, field} }),
	"fromPairs": {params: []param{{kinds: kindList, items: kindList}}, result: returns(MapType(AnyType)), run: fromPairs},
	"merge":     {params: []param{anObject, anObject}, variadic: true, result: func(args []Type) Type { return union(args...) }, run: merge},
}

func end(position int) operation {
	return func(ev *evaluation, args []any) (any, error) {
		if len(args[0].([]any)) == 0 {
			return nil, emptyList()
		}
		return index(ev, []any{args[0], position})
	}
}

func get(ev *evaluation, args []any) (any, error) {
	found, err := index(ev, args)
	if errors.Is(err, ErrMissing) {
		return nil, nil
	}
	return found, err
}

// uniq takes linear time, where expr's is quadratic on anything but text.
func uniq(ev *evaluation, args []any) (any, error) {
	kept, seen := []any{}, map[string]bool{}
	for _, item := range args[0].([]any) {
		data, err := ev.export(item)
		if err != nil {
			return nil, err
		}
		if key := value.JSON(data); !seen[key] {
			seen[key] = true
			kept = append(kept, item)
		}
	}
	return kept, ev.spend(8 * readSteps(args[0]))
}

func concat(ev *evaluation, args []any) (any, error) {
	all := []any{}
	for _, list := range args {
		if ev.memory+memorySize(all)+memorySize(list) > maxMemory {
			return nil, outOfMemory()
		}
		all = append(all, list.([]any)...)
	}
	return all, nil
}

func flatten(ev *evaluation, args []any) (any, error) {
	return ev.appendFlat([]any{}, args[0].([]any), 0)
}

func (ev *evaluation) appendFlat(flat, list []any, depth int) (_ []any, err error) {
	if depth > maxDepth {
		return nil, tooDeep()
	}
	if ev.memory+itemBytes*(len(flat)+len(list)) > maxMemory {
		return nil, outOfMemory()
	}
	for _, item := range list {
		inner, isList := item.([]any)
		if !isList {
			flat = append(flat, item)
			continue
		}
		flat, err = ev.appendFlat(flat, inner, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return flat, ev.spend(1 + len(list))
}

func sortingSteps(length int) int { return length * bits.Len(uint(length)) }

// sorted orders items by their keys, and keeps the order of equals.
func (ev *evaluation) sorted(items, keys, options []any) (any, error) {
	direction := 1
	if len(options) > 0 {
		order, err := anOrder.coerce("sortBy", options[0])
		if err != nil {
			return nil, err
		}
		if order == "desc" {
			direction = -1
		}
	}
	if err := ev.comparable(keys, bits.Len(uint(len(keys)))); err != nil {
		return nil, err
	}
	positions := indexes(len(items))
	slices.SortFunc(positions, func(i, j int) int {
		if order, _ := compare(keys[i], keys[j]); order != 0 {
			return direction * order
		}
		return i - j
	})
	return pick(items, positions), nil
}

// comparable makes sure that values have one order, and pays for comparing each so many times.
func (ev *evaluation) comparable(values []any, times int) error {
	for i, v := range values {
		if v == nil {
			return nullItem(i)
		}
		if _, ok := compare(values[0], v); !ok || parseStoredSteps(values[0], v) > 0 {
			return fmt.Errorf("%s and %s cannot be put in order", Describe(values[0]), Describe(v))
		}
		if err := ev.spend(times * (1 + readSteps(v))); err != nil {
			return err
		}
	}
	return nil
}

func indexes(length int) []int {
	positions := make([]int, length)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

func pick(items []any, positions []int) []any {
	picked := make([]any, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// byKey lists an object in the order of its keys.
func byKey(result func([]Type) Type, entry func(key string, field any) any) *function {
	return &function{params: []param{anObject}, result: result, run: func(ev *evaluation, args []any) (any, error) {
		object := args[0].(map[string]any)
		if err := ev.spend(sortingSteps(len(object))); err != nil {
			return nil, err
		}
		list := make([]any, 0, len(object))
		for _, key := range slices.Sorted(maps.Keys(object)) {
			list = append(list, entry(key, object[key]))
		}
		return list, ev.allocate(fieldBytes * len(list))
	}}
}

func fromPairs(ev *evaluation, args []any) (any, error) {
	var parts []any
	for i, item := range args[0].([]any) {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			return nil, fmt.Errorf("the value at index %d is not a [key, value] pair", i)
		}
		parts = append(parts, pair...)
	}
	return makeObject(ev, parts)
}

func merge(_ *evaluation, args []any) (any, error) {
	merged := map[string]any{}
	for _, object := range args {
		maps.Copy(merged, object.(map[string]any))
	}
	return merged, nil
}
