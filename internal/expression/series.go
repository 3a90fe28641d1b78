package expression

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"nmcp/internal/value"
)

var (
	numbers    = param{kinds: kindNumber | kindList, items: kindNumber | kindList}
	magnitudes = param{kinds: kindOrdered | kindList, items: kindOrdered | kindList}
	anAxis     = param{kinds: kindList, items: kindNumber | kindTime | kindString}
)

var seriesFunctions = library{
	"min":    {params: []param{magnitudes}, variadic: true, result: extremeType, run: extreme(-1)},
	"max":    {params: []param{magnitudes}, variadic: true, result: extremeType, run: extreme(1)},
	"mean":   {params: []param{numbers}, variadic: true, result: returns(NumberType), run: average("mean")},
	"median": {params: []param{numbers}, variadic: true, result: returns(NumberType), run: average("median")},

	"spread":      {params: []param{aSeries}, result: returns(NumberType), run: spread},
	"variance":    {params: []param{aSeries}, result: returns(NumberType), run: variance},
	"stddev":      {params: []param{aSeries}, result: returns(NumberType), run: stddev},
	"percentile":  {params: []param{aSeries, aNumber}, result: returns(NumberType), run: percentile},
	"slope":       {params: []param{anAxis, aSeries}, optional: 1, result: returns(NumberType), run: slope},
	"correlation": {params: []param{aSeries, aSeries}, result: returns(NumberType), run: correlation},
	"diffs":       {params: []param{aSeries}, result: returns(ListType(NumberType)), run: diffs},
	"reversals":   {params: []param{aSeries, aNumber}, optional: 1, result: returns(IntType), run: reversals},
	"sample":      {params: []param{aList, anInt, {kinds: kindString | kindNumber}}, result: firstType, run: sample},
}

func notNumber(i int, v any) error {
	return &Diagnostic{Message: fmt.Sprintf("the value at index %d is %s, not a number", i, Describe(v)), Hint: kindHint(kindNumber, kindOf(v))}
}

// series reads a list of at least so many numbers.
func series(list any, least int) ([]float64, error) {
	items := list.([]any)
	numbers := make([]float64, len(items))
	for i, item := range items {
		var ok bool
		numbers[i], ok = value.Float(item)
		if item == nil {
			return nil, nullItem(i)
		} else if !ok {
			return nil, notNumber(i, item)
		}
	}
	switch {
	case len(items) == 0:
		return nil, emptyList()
	case len(items) < least:
		return nil, Missingf("it takes at least %d values", least)
	}
	return numbers, nil
}

func extremeType(args []Type) Type {
	var candidates []Type
	for _, arg := range args {
		candidates = append(candidates, arg.innermost())
	}
	if all := union(candidates...); all.kinds()&kindString == 0 {
		return all.only(kindOrdered)
	}
	return AnyType // text may be a stored time
}

func extreme(direction int) operation {
	return func(ev *evaluation, args []any) (any, error) {
		values, err := ev.appendFlat(nil, args, 0)
		if err != nil {
			return nil, err
		}
		if len(values) == 0 {
			return nil, emptyList()
		}
		for i, v := range values {
			values[i] = parseStored(v)
			if kindOf(values[i]) == kindString {
				return nil, notNumber(i, v)
			}
			if err := ev.spend(parseStoredSteps(v, values[i])); err != nil {
				return nil, err
			}
		}
		if err := ev.comparable(values, 1); err != nil {
			return nil, err
		}
		return slices.MaxFunc(values, func(a, b any) int {
			order, _ := compare(a, b)
			return direction * order
		}), nil
	}
}

// average is expr's mean or median, which would give 0 for an empty list.
func average(name string) operation {
	statistic := exprBuiltin(name)
	return func(ev *evaluation, args []any) (any, error) {
		values, err := ev.appendFlat(nil, args, 0)
		if err != nil {
			return nil, err
		}
		numbers, err := series(values, 1)
		err = cmp.Or(err, ev.spend(2*len(values)))
		if err != nil {
			return nil, err
		}
		return statistic(ev, []any{numbers})
	}
}

func spread(_ *evaluation, args []any) (any, error) {
	if _, err := series(args[0], 1); err != nil {
		return nil, err
	}
	items := args[0].([]any)
	return subtraction.apply(slices.MaxFunc(items, compareNumbers), slices.MinFunc(items, compareNumbers))
}

// comoment is the sum of the products of two series' distances from their
// means. Measuring from the first value makes it exactly 0 for a flat series.
func comoment(xs, ys []float64) float64 {
	var meanX, meanY, total float64
	for i := range xs {
		meanX += xs[i] - xs[0]
		meanY += ys[i] - ys[0]
	}
	meanX, meanY = meanX/float64(len(xs)), meanY/float64(len(ys))
	for i := range xs {
		// The conversion forbids a fused multiply-add, which would differ between processors.
		total += float64((xs[i] - xs[0] - meanX) * (ys[i] - ys[0] - meanY))
	}
	return total
}

func variance(_ *evaluation, args []any) (any, error) {
	xs, err := series(args[0], 2)
	if err != nil {
		return nil, err
	}
	return finite(comoment(xs, xs) / float64(len(xs)-1))
}

func stddev(ev *evaluation, args []any) (any, error) {
	squared, err := variance(ev, args)
	if err != nil {
		return nil, err
	}
	return squareRoot(ev, []any{squared})
}

func percentile(ev *evaluation, args []any) (any, error) {
	percent, _ := value.Float(args[1])
	if percent < 0 || percent > 100 {
		return nil, fmt.Errorf("a percentile is from 0 to 100, not %s", value.Text(args[1]))
	}
	xs, err := series(args[0], 1)
	err = cmp.Or(err, ev.spend(2*len(xs)))
	if err != nil {
		return nil, err
	}
	slices.Sort(xs)
	rank := percent * float64(len(xs)-1) / 100
	below, above := xs[int(math.Floor(rank))], xs[int(math.Ceil(rank))]
	return finite(below + float64((above-below)*(rank-math.Floor(rank))))
}

func paired(a, b any) (xs, ys []float64, err error) {
	if x, y, _ := both[[]any](a, b); len(x) != len(y) {
		return nil, nil, fmt.Errorf("the lists have %d and %d values; they must pair up", len(x), len(y))
	}
	xs, xErr := series(a, 2)
	ys, yErr := series(b, 2)
	return xs, ys, cmp.Or(xErr, yErr)
}

// elapsed turns a list of times into seconds from the first, and leaves other lists alone.
func elapsed(axis []any) []any {
	seconds := make([]any, len(axis))
	var start time.Time
	for i, item := range axis {
		moment, ok := parseStored(item).(time.Time)
		if !ok {
			return axis
		}
		if i == 0 {
			start = moment
		}
		seconds[i] = moment.Sub(start).Seconds()
	}
	return seconds
}

func slope(_ *evaluation, args []any) (any, error) {
	values := args[len(args)-1].([]any)
	axis := toAnyList(indexes(len(values)))
	if len(args) > 1 {
		axis = elapsed(args[0].([]any))
	}
	xs, ys, err := paired(axis, values)
	if err != nil {
		return nil, err
	}
	run := comoment(xs, xs)
	if run == 0 {
		return nil, Missingf("the first list does not vary")
	}
	return finite(comoment(xs, ys) / run)
}

func correlation(_ *evaluation, args []any) (any, error) {
	xs, ys, err := paired(args[0], args[1])
	if err != nil {
		return nil, err
	}
	scale := math.Sqrt(comoment(xs, xs) * comoment(ys, ys))
	if scale == 0 {
		return nil, Missingf("one of the lists does not vary")
	}
	return finite(max(-1, min(1, comoment(xs, ys)/scale)))
}

func diffs(_ *evaluation, args []any) (any, error) {
	_, err := series(args[0], 1)
	if err != nil {
		return nil, err
	}
	items := args[0].([]any)
	changes := make([]any, len(items)-1)
	for i := range changes {
		changes[i], err = subtraction.apply(items[i+1], items[i])
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// reversals counts the turns that come back by more than a deadband.
func reversals(_ *evaluation, args []any) (any, error) {
	xs, err := series(args[0], 1)
	if err != nil {
		return nil, err
	}
	var deadband float64
	if len(args) > 1 {
		deadband, _ = value.Float(args[1])
		if deadband < 0 {
			return nil, fmt.Errorf("the deadband %s is negative", value.Text(args[1]))
		}
	}
	legs, direction, low, high := 0, 0, xs[0], xs[0]
	for _, x := range xs {
		low, high = min(low, x), max(high, x)
		switch {
		case direction <= 0 && x-low > deadband:
			legs++
			direction = 1
			high = x
		case direction >= 0 && high-x > deadband:
			legs++
			direction = -1
			low = x
		}
	}
	return max(0, legs-1), nil
}

// sample ranks items by a digest of seed and content, so the choice survives a list in a new order.
func sample(ev *evaluation, args []any) (any, error) {
	items, size := args[0].([]any), args[1].(int)
	if size < 0 {
		return nil, fmt.Errorf("a sample cannot have %d items", size)
	}
	if err := ev.spend(2*sortingSteps(len(items)) + len(items)*readSteps(args[2])); err != nil {
		return nil, err
	}
	ranks := make([]string, len(items))
	for i, item := range items {
		data, err := ev.export(item)
		if err != nil {
			return nil, err
		}
		ranks[i] = value.Digest(value.Text(args[2]), data)
	}
	positions := indexes(len(items))
	slices.SortFunc(positions, func(i, j int) int { return cmp.Or(cmp.Compare(ranks[i], ranks[j]), i-j) })
	positions = positions[:min(size, len(positions))]
	slices.Sort(positions)
	return pick(items, positions), nil
}
