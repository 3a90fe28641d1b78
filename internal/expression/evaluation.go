package expression

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"

	"nmcp/internal/value"
)

// The budgets of one evaluation. Both are counted, not measured, so a plan
// passes or fails alike on every machine.
const (
	maxSteps  = 30_000_000
	maxMemory = 256 << 20
	maxDepth  = 1000

	turnSteps    = 4  // one turn of a loop, apart from its predicate
	parsingSteps = 20 // reading a short text as a number or a time, or saying what is missing
	bytesPerStep = 16
	itemBytes    = 24
	fieldBytes   = 64
	objectBytes  = 272
)

// evaluation is the state of one Eval. The VM hands it to every operation.
type evaluation struct {
	Env
	machine       vm.VM
	steps, memory int
	// missing is set from when something is found missing until a ?? or ?. takes
	// it back. Operations do nothing meanwhile; the VM has no other way to unwind.
	missing  *evalError
	searched map[identity]bool // values known to hold no value.Later
	patterns map[string]pattern
	// unmarked is the last marked value that the running expression has read, if any.
	unmarked *unmarked
	// computedNull is the last part of it that put a null of its own making into a value.
	computedNull ast.Node
}

var evaluations = sync.Pool{New: func() any { return new(evaluation) }}

func begin(env Env) *evaluation {
	ev := evaluations.Get().(*evaluation)
	ev.Env = env
	ev.machine.MemoryBudget = math.MaxInt // the operations keep the account
	return ev
}

func (ev *evaluation) end() {
	const keptStack = 32
	stack := ev.machine.Stack[:0]
	if cap(stack) > keptStack {
		stack = nil
	}
	clear(stack[:cap(stack)])
	*ev = evaluation{machine: vm.VM{Stack: stack}}
	evaluations.Put(ev)
}

func (ev *evaluation) run(p *program) (any, error) {
	ev.unmarked, ev.computedNull = nil, nil
	// The VM turns a panic in an operation into an error.
	result, err := ev.machine.Run(p.code, ev)
	switch {
	case err != nil:
		return nil, ev.withoutMarkedValue(locate(p.tree, err))
	case ev.missing != nil:
		return nil, ev.withoutMarkedValue(ev.missing)
	case result == omitted{}:
		return nil, ErrOmitted
	}
	result, err = ev.export(result)
	if err != nil {
		return nil, locate(p.tree, err)
	}
	return ev.remark(result), nil
}

// export puts v into package value's representation.
func (ev *evaluation) export(v any) (any, error) {
	size, err := ev.chargeWalk(v, 0)
	if err != nil {
		return nil, err
	}
	if err := ev.allocate(size); err != nil {
		return nil, err
	}
	return value.NormalizeSharing(v, ev.isScope)
}

// isScope reports whether an object is one that the caller goes on to change, as the engine does its steps and variables.
func (ev *evaluation) isScope(object map[string]any) bool {
	address := reflect.ValueOf(object).UnsafePointer()
	for _, name := range [...]string{"steps", "vars"} {
		if scope, isObject := ev.Names[name].(map[string]any); isObject && reflect.ValueOf(scope).UnsafePointer() == address {
			return true
		}
	}
	return false
}

func (ev *evaluation) text(v any) (string, error) {
	data, err := ev.exportUnmarked(v)
	return value.Text(data), err
}

func limitf(format string, args ...any) error {
	return &evalError{kind: ErrLimit, reason: fmt.Sprintf(format, args...)}
}

func (ev *evaluation) spend(steps int) error {
	const stopCheck = 12 // look at Stop every 2^12 steps
	before := ev.steps
	ev.steps += steps
	if ev.steps > maxSteps {
		return limitf("more than the limit of %d million steps; in place of a search inside a loop, index the list with groupBy", maxSteps/1_000_000)
	}
	if before>>stopCheck != ev.steps>>stopCheck {
		select {
		case <-ev.Stop:
			return limitf("stopped before it finished")
		default:
		}
	}
	return nil
}

func (ev *evaluation) allocate(bytes int) error {
	ev.memory += bytes
	if ev.memory > maxMemory {
		return outOfMemory()
	}
	return nil
}

func outOfMemory() error {
	return limitf("more than the limit of %d MiB of memory; filter the data first, or split the work into steps", maxMemory>>20)
}

func tooDeep() error {
	return limitf("a value is nested deeper than the limit of %d levels", maxDepth)
}

// chargeWalk charges for a walk through all of v, and returns about its size as text.
// A value whose parts are shared can be far larger than the memory that it took.
func (ev *evaluation) chargeWalk(v any, depth int) (size int, err error) {
	if depth > maxDepth {
		return 0, tooDeep()
	}
	size = 8
	switch v := v.(type) {
	case string:
		size += len(v)
	case zone:
		return 0, errors.New("a time zone is not data; keep its name instead")
	case []any:
		for _, item := range v {
			part, err := ev.chargeWalk(item, depth+1)
			if err != nil {
				return 0, err
			}
			size += part
		}
	case map[string]any:
		for key, field := range v {
			part, err := ev.chargeWalk(field, depth+1)
			if err != nil {
				return 0, err
			}
			size += len(key) + part
		}
	}
	return size, ev.spend(1 + readSteps(v))
}

// readSteps is the steps that it takes to read the top level of v.
func readSteps(v any) int {
	switch v := v.(type) {
	case string:
		return len(v) / bytesPerStep
	case []any:
		return len(v)
	case map[string]any:
		steps := 4 * len(v)
		for key := range v {
			steps += len(key) / bytesPerStep
		}
		return steps
	}
	return 0
}

// memorySize is the memory that the top level of v takes.
func memorySize(v any) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case []any:
		return itemBytes * (1 + len(v))
	case map[string]any:
		return objectBytes + fieldBytes*len(v)
	}
	return 0
}

// truth is the value of a condition.
func truth(node ast.Node, v any) (bool, error) {
	switch v := v.(type) {
	case bool:
		return v, nil
	case nil:
		return false, nullAt(node)
	}
	return false, &evalError{at: node, reason: "a condition must be true or false, not " + Describe(v)}
}
