package steps

import "slices"

// Kind says what a step does. Its value is the YAML key that gives a step that kind.
type Kind string

// The kinds of step. They are part of a step's Key and Fingerprint, which are stored.
const (
	KindCall    Kind = "call"
	KindLet     Kind = "let"
	KindBlock   Kind = "steps" // a loop is a block with for_each
	KindUse     Kind = "use"
	KindWait    Kind = "wait"
	KindAsk     Kind = "ask"
	KindCheck   Kind = "check"
	KindRequire Kind = "require"
)

// kindSpec is the keys and traits of one kind of step.
type kindSpec struct {
	kind Kind
	// noun is what messages call such a step.
	noun string
	// keys are those that it takes besides commonKeys and the kind's own.
	keys []string
	// hasResult is set if later steps can read steps.ID.result.
	hasResult bool
	// recorded is set if the run must record the step, which rules it out in a
	// guard, a poll or a block with "record: outputs". For a call, see Step.MayWrite.
	recorded bool
}

var (
	commonKeys = []string{"id", "name", "if", "on_error"}
	loopKeys   = []string{"as", "key", "parallel", "stagger", "max_failures", "waves"}

	// kindSpecs is in the order in which messages list the kinds.
	kindSpecs = []kindSpec{
		{kind: KindCall, noun: "a call step", hasResult: true,
			keys: []string{"with", "server", "timeout", "retry", "returns", "poll", "temporary", "undo", "within"}},
		{kind: KindLet, noun: "a let step"},
		{kind: KindBlock, noun: "a block", hasResult: true,
			keys: append([]string{"for_each", "outputs", "server", "timeout", "guard", "poll", "record"}, loopKeys...)},
		{kind: KindUse, noun: "a use step", hasResult: true, keys: []string{"with", "server", "timeout", "guard", "poll"}},
		{kind: KindWait, noun: "a wait step", recorded: true},
		{kind: KindAsk, noun: "an ask step", hasResult: true, recorded: true, keys: []string{"answer", "by", "timeout", "unit", "plausible", "optional"}},
		{kind: KindCheck, noun: "a check step", hasResult: true, recorded: true, keys: []string{"inconclusive", "marginal", "finding", "evidence"}},
		{kind: KindRequire, noun: "a require step", keys: []string{"else", "finding", "reason", "ends"}},
	}
)

const kindHint = `a step has one of call, let, steps, use, wait, ask, check and require; a tool is called with "call: TOOL" and "with:"`

// spec is the kind's row in kindSpecs, or the zero row for an unknown kind.
func (k Kind) spec() kindSpec {
	for _, spec := range kindSpecs {
		if spec.kind == k {
			return spec
		}
	}
	return kindSpec{}
}

func isKindKey(key string) bool { return Kind(key).spec().kind != "" }

// stepKeys lists every key that some kind of step takes, sorted.
func stepKeys() []string {
	all := slices.Clone(commonKeys)
	for _, spec := range kindSpecs {
		all = append(all, string(spec.kind))
		all = append(all, spec.keys...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// kindOf is the kind whose key is written first, or "" if there is none.
func kindOf(keys fields) Kind {
	first := ""
	for _, spec := range kindSpecs {
		key := string(spec.kind)
		if keys.has(key) && (first == "" || writtenBefore(keys, key, first)) {
			first = key
		}
	}
	return Kind(first)
}
