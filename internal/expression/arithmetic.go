package expression

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"time"

	"nmcp/internal/value"
)

var (
	errOverflow     = errors.New("the result does not fit in a 64-bit integer")
	errDivideByZero = errors.New("division by zero")
)

// arithmetic is one operator on each form of number.
type arithmetic struct {
	small   func(a, b int) int // cannot overflow on 32-bit operands
	whole   func(z, a, b *big.Int) *big.Int
	float   func(a, b float64) float64
	divides bool
}

var (
	addition       = arithmetic{small: func(a, b int) int { return a + b }, whole: (*big.Int).Add, float: func(a, b float64) float64 { return a + b }}
	subtraction    = arithmetic{small: func(a, b int) int { return a - b }, whole: (*big.Int).Sub, float: func(a, b float64) float64 { return a - b }}
	multiplication = arithmetic{small: func(a, b int) int { return a * b }, whole: (*big.Int).Mul, float: func(a, b float64) float64 { return a * b }}
	quotient       = arithmetic{small: func(a, b int) int { return a / b }, whole: (*big.Int).Quo, float: func(a, b float64) float64 { return a / b }, divides: true}
	remainder      = arithmetic{small: func(a, b int) int { return a % b }, whole: (*big.Int).Rem, float: math.Mod, divides: true}
)

func (op arithmetic) apply(a, b any) (any, error) {
	x, y, ok := floats(a, b)
	switch {
	case !ok:
		return nil, errOperands
	case op.divides && y == 0:
		return nil, errDivideByZero
	case kindOf(a) != kindInt || kindOf(b) != kindInt:
		return finite(op.float(x, y))
	case max(math.Abs(x), math.Abs(y)) <= math.MaxInt32:
		return op.small(a.(int), b.(int)), nil
	}
	return fromBig(op.whole(new(big.Int), toBig(a), toBig(b)))
}

func floats(a, b any) (x, y float64, ok bool) {
	x, first := value.Float(a)
	y, second := value.Float(b)
	return x, y, first && second
}

func toBig(integer any) *big.Int {
	if large, ok := integer.(uint64); ok {
		return new(big.Int).SetUint64(large)
	}
	return big.NewInt(int64(integer.(int)))
}

func fromBig(integer *big.Int) (any, error) {
	switch {
	case integer.IsInt64():
		return int(integer.Int64()), nil
	case integer.IsUint64():
		return integer.Uint64(), nil
	}
	return nil, errOverflow
}

// intIfWhole makes an integer of a whole float, so that 4 / 2 can index a list.
func intIfWhole(number float64) any {
	if number == math.Trunc(number) && math.Abs(number) <= 1<<53 {
		return int(number)
	}
	return number
}

func finite(number float64) (any, error) {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, errors.New("the result is not a finite number")
	}
	return intIfWhole(number), nil
}

func compareNumbers(a, b any) int {
	x, y, _ := floats(a, b)
	if x != y || math.Abs(x) < 1<<53 {
		return cmp.Compare(x, y)
	}
	return exact(a).Cmp(exact(b))
}

func exact(number any) *big.Float {
	if float, ok := number.(float64); ok {
		return big.NewFloat(float)
	}
	return new(big.Float).SetInt(toBig(number))
}

func sign(symbol string, v any) (any, error) {
	switch {
	case kindOf(v)&(kindNumber|kindDuration) == 0:
		return nil, &Diagnostic{Message: fmt.Sprintf("%s does not apply to %s", symbol, Describe(v)), Hint: kindHint(kindNumber, kindOf(v))}
	case symbol == "+":
		return v, nil
	}
	return multiply(v, -1)
}

func add(a, b any) (any, error) {
	if (kindOf(a)|kindOf(b))&(kindTime|kindDuration) == 0 {
		return addition.apply(a, b)
	}
	a, b = parseStored(a), parseStored(b)
	if kindOf(b) == kindTime {
		a, b = b, a
	}
	length, ok := b.(time.Duration)
	if !ok {
		return nil, errOperands
	}
	switch a := a.(type) {
	case time.Time:
		return storable(a.Add(length))
	case time.Duration:
		return nanoseconds(addition.apply(int(a), int(length)))
	}
	return nil, errOperands
}

func subtract(a, b any) (any, error) {
	if kindOf(a)&kindNumber != 0 {
		return subtraction.apply(a, b)
	}
	a, b = parseStored(a), parseStored(b)
	if length, ok := b.(time.Duration); ok {
		return add(a, -length)
	}
	later, earlier, ok := both[time.Time](a, b)
	if !ok {
		return nil, errOperands
	}
	length := later.Sub(earlier)
	if !earlier.Add(length).Equal(later) {
		return nil, errLongDuration
	}
	return length, nil
}

func multiply(a, b any) (any, error) {
	if kindOf(b) == kindDuration {
		a, b = b, a
	}
	if length, ok := a.(time.Duration); ok {
		return nanoseconds(multiplication.apply(int(length), b))
	}
	return multiplication.apply(a, b)
}

func divide(a, b any) (any, error) {
	if (kindOf(a)|kindOf(b))&kindDuration != 0 {
		if x, y, ok := both[time.Duration](parseStored(a), parseStored(b)); ok {
			return divide(int(x), int(y))
		}
		if length, ok := a.(time.Duration); ok {
			return nanoseconds(divide(int(length), b))
		}
	}
	rest, err := remainder.apply(a, b)
	switch {
	case err != nil:
		return nil, err
	case rest == 0:
		return quotient.apply(a, b)
	}
	x, y, _ := floats(a, b)
	return finite(x / y)
}

func power(a, b any) (any, error) {
	x, y, ok := floats(a, b)
	switch {
	case !ok:
		return nil, errOperands
	case kindOf(a) != kindInt || kindOf(b) != kindInt || y < 0:
		return finite(math.Pow(x, y))
	case math.Abs(x) > 1 && y > 64:
		return nil, errOverflow
	}
	return fromBig(new(big.Int).Exp(toBig(a), toBig(b), nil))
}

func absolute(_ *evaluation, args []any) (any, error) {
	zero, _ := multiply(args[0], 0)
	if order, _ := compare(args[0], zero); order < 0 {
		return multiply(args[0], -1)
	}
	return args[0], nil
}

// rounding leaves an integer alone, where expr's would pass it through a float.
func rounding(to func(float64) float64) operation {
	return func(_ *evaluation, args []any) (any, error) {
		if number, ok := args[0].(float64); ok {
			return finite(to(number))
		}
		return args[0], nil
	}
}

// round rounds the number as it is written, halves away from zero, so 1.005 goes to 1.01.
func round(ev *evaluation, args []any) (any, error) {
	digits := 0
	if len(args) > 1 {
		digits = args[1].(int)
		if digits < 0 || digits > 15 {
			return nil, fmt.Errorf("round keeps 0 to 15 decimals, not %d", digits)
		}
	}
	written, _ := new(big.Rat).SetString(value.Text(args[0]))
	rounded, err := value.Decode([]byte(written.FloatString(digits)))
	if kindOf(args[0]) == kindInt {
		rounded = args[0]
	}
	return rounded, cmp.Or(err, ev.spend(20))
}

func integer(ev *evaluation, args []any) (any, error) {
	number, err := toNumber(ev, args)
	if err != nil {
		return nil, err
	}
	whole, _ := exact(number).Int(nil)
	return fromBig(whole)
}

func clamp(_ *evaluation, args []any) (any, error) {
	number, low, high := args[0], args[1], args[2]
	switch {
	case compareNumbers(low, high) > 0:
		return nil, fmt.Errorf("the lower bound %s is above the upper, %s", value.Text(low), value.Text(high))
	case compareNumbers(number, low) < 0:
		return low, nil
	case compareNumbers(number, high) > 0:
		return high, nil
	}
	return number, nil
}

func shiftLeft(_ *evaluation, args []any) (any, error) {
	places := args[1].(int)
	if places < 0 {
		return nil, errors.New("a shift cannot be negative")
	}
	return fromBig(new(big.Int).Lsh(toBig(args[0]), uint(min(places, 65))))
}

func squareRoot(_ *evaluation, args []any) (any, error) {
	number, _ := value.Float(args[0])
	return finite(math.Sqrt(number))
}
