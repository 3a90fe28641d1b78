package expression

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/expr-lang/expr/builtin"

	"nmcp/internal/value"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func decode(t testing.TB, text string) any {
	t.Helper()
	v, err := value.Decode([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

type example struct{ source, want string }

func readExamples(t testing.TB, path string) []example {
	t.Helper()
	var examples []example
	for line := range strings.SplitSeq(readFile(t, path), "\n") {
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		source, want, ok := strings.Cut(line, " ==> ")
		if !ok {
			t.Fatalf("%s: no ==> in %q", path, line)
		}
		examples = append(examples, example{source, want})
	}
	return examples
}

// preview is the scope of the examples, with some values known later.
func preview(t testing.TB) Env {
	t.Helper()
	names := decode(t, readFile(t, "testdata/scope.json")).(map[string]any)
	names["later"] = value.Later{}
	names["part"] = map[string]any{"status": "done", "result": value.Later{}}
	names["partial"] = []any{1, value.Later{}, map[string]any{"a": 2, "b": value.Later{}}}
	return Env{Names: names, Now: time.Date(2026, 3, 2, 9, 0, 0, 400_000, time.UTC)}
}

func mustCompile(t testing.TB, source string) *Expr {
	t.Helper()
	e, err := Compile(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return e
}

func errorKind(err error) string {
	switch {
	case errors.Is(err, ErrMissing):
		return "missing"
	case errors.Is(err, ErrLater):
		return "later"
	case errors.Is(err, ErrLimit):
		return "limit"
	}
	return "error"
}

// expect compares an outcome with JSON, or with a kind of error and part of its message.
func expect(t *testing.T, source string, got any, err error, want string) {
	t.Helper()
	kind, words, _ := strings.Cut(want, ": ")
	switch {
	case slices.Contains([]string{"missing", "later", "limit", "error"}, kind):
		if err == nil || errorKind(err) != kind || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s\n got %v, %s: %v\nwant %s", source, got, errorKind(err), err, want)
		}
	case err != nil || !reflect.DeepEqual(got, decode(t, want)):
		t.Errorf("%s\n got %s, %v\nwant %s", source, value.JSON(got), err, want)
	}
}

func TestEval(t *testing.T) {
	env := preview(t)
	for _, e := range readExamples(t, "testdata/eval.txt") {
		got, err := mustCompile(t, e.source).Eval(env)
		expect(t, e.source, got, err, e.want)
	}
	if !reflect.DeepEqual(env.Names, preview(t).Names) {
		t.Error("evaluation changed the scope")
	}
}

func TestReference(t *testing.T) {
	page := readFile(t, "../../docs/expressions.md")
	rows := regexp.MustCompile("(?m)^\\|.*\\| `([^`]+)` \\| (?:`([^`]+)`|(missing|error)) \\|$").FindAllStringSubmatch(page, -1)
	var sources string
	for _, row := range rows {
		source := strings.ReplaceAll(row[1], `\|`, "|")
		sources += source + "\n"
		e := mustCompile(t, source)
		got, err := e.Eval(Env{Now: preview(t).Now})
		expect(t, source, got, err, row[2]+row[3])
		if _, faults := e.Check(nil); err == nil && len(faults) > 0 {
			t.Errorf("%s works, but Check says %v", source, faults)
		}
	}
	for name := range currentLanguage().functions {
		if !strings.Contains(page, "`"+name+"`") && !strings.Contains(page, "`"+name+"(") {
			t.Errorf("the reference leaves out %s", name)
		}
		if _, exprBuiltin := builtin.Index[name]; !exprBuiltin && name[0] != '.' && !strings.Contains(sources, name+"(") {
			t.Errorf("the reference has no example of %s", name)
		}
	}
	for _, u := range units {
		if !strings.Contains(page, "`"+u.String()+"`") {
			t.Errorf("the reference leaves out the unit %s", u)
		}
	}
}

func TestEveryBuiltinIsDeclared(t *testing.T) {
	for _, name := range builtin.Names {
		if _, isLoop := loops[name]; !isLoop && currentLanguage().functions[name] == nil {
			t.Errorf("expr's %s is not available", name)
		}
	}
}

func TestBool(t *testing.T) {
	for _, e := range []example{
		{"${{ count == 3 }}\n", "true"},
		{"count > 3", "false"},
		{`"true"`, `error: must be true or false, not the text "true"`},
		{"count", "error: not an integer"},
		{"steps.skipped.result?.ok", "missing: is null"},
	} {
		got, err := mustCompile(t, e.source).Bool(preview(t))
		expect(t, e.source, got, err, e.want)
	}
}

func TestNowIsKnownLaterWithoutAClock(t *testing.T) {
	got, err := mustCompile(t, "now() ?? 1").Eval(Env{})
	expect(t, "now()", got, err, "later: now() is known later")
}

func TestLocalZoneIsIgnored(t *testing.T) {
	chicago, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = chicago
	env := Env{Now: preview(t).Now.In(chicago)}
	for _, e := range []example{
		{"now().Hour()", "9"},
		{`date("2026-01-01T12:00:00-06:00").Add("200d").Hour()`, "12"},
		{"fromUnixMilli(0).Hour()", "0"},
	} {
		got, err := mustCompile(t, e.source).Eval(env)
		expect(t, e.source, got, err, e.want)
	}
}

func TestOtherGoValuesInScope(t *testing.T) {
	env := Env{Names: map[string]any{"args": value.Object{"n": int64(2), "tags": []string{"a"}}}}
	got, err := mustCompile(t, "[args.n + 1, args.tags[0]]").Eval(env)
	expect(t, "args", got, err, `[3,"a"]`)
}

func TestPanicIsAnError(t *testing.T) {
	got, err := mustCompile(t, "x").Eval(Env{Names: map[string]any{"x": panicking{}}})
	expect(t, "x", got, err, "error: broken")
}

type panicking struct{}

func (panicking) MarshalJSON() ([]byte, error) { panic("broken") }

func TestPaths(t *testing.T) {
	for source, want := range map[string]string{
		`steps.flow.result.value > steps["flow"]?.result.value`: "[[steps flow result value]]",
		"result.values[args.key].x + rows[0].id":                "[[result values] [args key] [rows]]",
		"let a = args.x; a.y + map(rows, .id + b.c)[0]":         "[[args x] [rows] [b c]]",
		"(let a = 1; a) + a.b":                                  "[[a b]]",
		"now() - run.started.UTC() != null":                     "[[now()] [run started]]",
		"(a.b ?? c).d":                                          "[[a b] [c]]",
	} {
		if got := fmt.Sprint(mustCompile(t, source).Paths()); got != want {
			t.Errorf("%s reads %s, want %s", source, got, want)
		}
	}
}

func TestDuration(t *testing.T) {
	for _, c := range []struct {
		given any
		want  string
	}{
		{"90s", `"1m30s"`}, {"1h30m", `"1h30m0s"`}, {"14d", `"336h0m0s"`}, {"0.5d", `"12h0m0s"`}, {"1d30m", `"24h30m0s"`}, {"0s", `"0s"`},
		{time.Second, `"1s"`}, {30, "error: write 30s"}, {"1.5", "error: write 1.5s"}, {"-1s", "error: negative"},
		{"", "error: not a duration"}, {"1d5", "error: not a duration"}, {"5 minutes", "error: such as"}, {nil, "error: not null"},
	} {
		got, err := Duration(c.given)
		expect(t, fmt.Sprint(c.given), got.String(), err, c.want)
	}
}

func manyRows(count int) Env {
	rows := make([]any, count)
	for i := range rows {
		rows[i] = map[string]any{"id": fmt.Sprint("VAV-", i), "n": i, "raw": fmt.Sprint(i%100, ".50 °F {ok} @ 8")}
	}
	return Env{Names: map[string]any{"rows": rows}}
}

// honestWork is what the budgets must allow on 100,000 rows. Each is true.
var honestWork = []string{
	`(rows | filter(.id matches "^VAV" && .n < len(rows)) | map(({id: .id, f: number(.raw)})) | sortBy(.f) | map(.f) | mean()) == 50`,
	`let byID = groupBy(rows, .id); all(rows, byID[.id][0].n == .n && (.absent ?? true))`,
	`len(uniq(rows)) == len(split(join(map(rows, .id), ","), ",")) && len(sample(map(rows, .n), 7, 1)) == 7`,
}

// The race detector makes the full size slow, so this runs a twentieth of it
// on less than a twentieth of each budget. BenchmarkHonestWork runs all of it.
func TestBudgetsAllowHonestWork(t *testing.T) {
	env := manyRows(5000)
	for _, source := range honestWork {
		ev := begin(env)
		ev.steps, ev.memory = maxSteps-maxSteps/25, maxMemory-maxMemory/25
		got, err := ev.run(mustCompile(t, source).program)
		expect(t, source, got, err, "true")
	}
}

func TestStop(t *testing.T) {
	stop := make(chan struct{})
	close(stop)
	got, err := mustCompile(t, "let l = 1..1000; all(l, all(l, all(l, true)))").Eval(Env{Stop: stop})
	expect(t, "a long loop", got, err, "limit: stopped")
}

// Each of these is short, and would run for years or fill any memory.
func TestRunawaysMeetTheStepLimit(t *testing.T) {
	const doubled = "let a = reduce(1..60, [#acc, #acc], []); "
	for _, source := range []string{
		"let l = 1..1000; all(l, all(l, all(l, true)))",
		"let l = 1..10000; count(l, -1 in l)",
		doubled + "a", doubled + "a == a", doubled + "toJSON(a)", doubled + "flatten(a)", doubled + "uniq([a])", doubled + "max(a)",
	} {
		ev := begin(Env{})
		ev.steps = maxSteps - 100_000 // spares the test the rest
		got, err := ev.run(mustCompile(t, source).program)
		expect(t, source, got, err, "limit: million steps")
	}
}

func TestOversizedSourcesAreRefused(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("1+", 20_000) + "1",
		strings.Repeat("(", 100_000),
		strings.Repeat("0<(", 60) + "1" + strings.Repeat(")<2", 60),
		`"` + strings.Repeat("x", maxSource) + `"`,
	} {
		var fault *Diagnostic
		if _, err := Compile(source); !errors.As(err, &fault) {
			t.Errorf("%.20s: got %v, want a fault", source, err)
		}
	}
}

func TestIndexingDoesNotCopyTheScope(t *testing.T) {
	env, e := manyRows(5000), mustCompile(t, "rows[4000].n")
	if allocations := testing.AllocsPerRun(100, func() { _, _ = e.Eval(env) }); allocations > 10 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for n := range 8 {
		e := mustCompile(t, "sum(1..n, .absent ?? #)")
		group.Go(func() {
			got, err := e.Eval(Env{Names: map[string]any{"n": n}})
			if got != n*(n+1)/2 || err != nil {
				t.Errorf("n = %d: got %v, %v", n, got, err)
			}
		})
	}
	group.Wait()
}

func BenchmarkEval(b *testing.B) {
	for name, source := range map[string]string{
		"path":      "steps.flow.result.value",
		"condition": "number(steps.flow.result.value) >= inputs.min_flow",
		"fallback":  "steps.skipped.result.value ?? 0",
	} {
		b.Run(name, func(b *testing.B) {
			env, e := preview(b), mustCompile(b, source)
			for b.Loop() {
				if _, err := e.Eval(env); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkHonestWork(b *testing.B) {
	env := manyRows(100_000)
	for i, source := range honestWork {
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			for b.Loop() {
				if holds, err := mustCompile(b, source).Bool(env); !holds {
					b.Fatal(source, err)
				}
			}
		})
	}
}
