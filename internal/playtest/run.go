package playtest

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/internal/table"
	"nmcp/playbooks"
	"nmcp/steps"
)

const testSuffix = ".test.yaml"

// Runner runs playbooks' tests.
type Runner struct {
	Library *library.Library
	// NewServices opens throw-away services in a folder of their own.
	NewServices func(BenchOptions) *Services
	Version     string
}

// TestCase is one case of a playbook's test.
type TestCase struct {
	Case
	Playbook library.Playbook
}

// TestResult is what came of a case.
type TestResult struct {
	Playbook string    `json:"playbook"`
	Case     string    `json:"case"`
	File     string    `json:"file"`
	Line     int       `json:"line"`
	Passed   bool      `json:"passed"`
	Runs     int       `json:"runs"`
	Kills    int       `json:"kills"`
	Seconds  float64   `json:"seconds"`
	Problems []Problem `json:"problems"`
	// Checks holds the verdicts of all its runs.
	Checks []engine.Check `json:"-"`
}

// TestCases reads the tests of files, folders and playbooks by name. With no
// target it reads those of the user's playbook folder, or else the built-in ones.
func (r *Runner) TestCases(targets []string) (cases []TestCase, err error) {
	found, err := r.testedPlaybooks(targets)
	if err != nil {
		return nil, err
	}
	var faults diag.List
	for _, source := range found {
		read, err := r.casesOf(source)
		placed, isPlaced := errors.AsType[diag.List](err)
		if err != nil && !isPlaced {
			return nil, err
		}
		cases = append(cases, read...)
		faults = append(faults, placed...)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return cases, nil
}

func (r *Runner) testedPlaybooks(targets []string) (sources []steps.Source, err error) {
	loaded, err := r.Library.Config()
	if err != nil {
		return nil, err
	}
	switch {
	case len(targets) > 0:
	case loaded.Playbooks != "" || files.IsFolder(library.Folder(loaded)):
		targets = []string{library.Folder(loaded)}
	default:
		tests, _ := fs.Glob(playbooks.Files, "*"+testSuffix) // The pattern is well formed.
		for _, test := range tests {
			source, err := r.Library.PlaybookSource(strings.TrimSuffix(test, testSuffix))
			if err != nil {
				return nil, err
			}
			sources = append(sources, source)
		}
	}
	for _, target := range targets {
		names, err := playbooksAt(target)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			source, err := r.Library.Source(name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources, nil
}

// playbooksAt names the playbook that a target means, or all in a folder that have a test.
func playbooksAt(target string) (names []string, err error) {
	if !files.IsFolder(target) {
		return []string{playbookOfTest(target)}, nil
	}
	err = filepath.WalkDir(target, func(file string, _ fs.DirEntry, err error) error {
		if playbook := playbookOfTest(file); playbook != file {
			names = append(names, playbook)
		}
		return err
	})
	if err == nil && len(names) == 0 {
		return nil, invalid.Errorf("%s has no tests; a playbook NAME.yaml is tested by NAME%s beside it", target, testSuffix)
	}
	return names, invalid.Wrap(err)
}

// playbookOfTest is the playbook beside a test; any other name stays as it is.
func playbookOfTest(file string) string {
	if !steps.IsPlanFile(file) || !library.IsTestFile(file) {
		return file
	}
	extension := filepath.Ext(file)
	return strings.TrimSuffix(file, ".test"+extension) + extension
}

func (r *Runner) casesOf(source steps.Source) (cases []TestCase, err error) {
	plan, faults := steps.Parse(source, r.Library.Loader(map[string]steps.Source{}))
	if plan == nil || faults.Invalid() {
		return nil, faults.Sorted()
	}
	playbook := library.Playbook{Name: strings.TrimPrefix(source.Name, steps.BuiltInPrefix), Source: source, Plan: plan}
	open, testName := Opener(openBuiltIn), playbook.Name+testSuffix
	if !playbook.BuiltIn() {
		playbook.Name = library.PlanName(source.Name)
		open, testName = openBeside(source.Name), playbook.Name+".test"+filepath.Ext(source.Name)
	}
	test, err := open(testName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, invalid.Errorf("%s has no test; write %s beside it", source.Name, testName)
	}
	if err != nil {
		return nil, err
	}
	read, err := Parse(test, plan, open)
	for _, c := range read {
		cases = append(cases, TestCase{c, playbook})
	}
	return cases, err
}

func openBuiltIn(name string) (File, error) {
	name = path.Clean(name)
	data, err := playbooks.Files.ReadFile(name)
	if err != nil {
		data, err = playbooks.TestData.ReadFile(name)
	}
	return File{Name: name, Data: data}, err
}

func openBeside(playbook string) Opener {
	return func(name string) (File, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(playbook), name)
		}
		data, err := files.ReadUpTo(name, table.MaxSize)
		return File{Name: name, Data: data}, err
	}
}

// RunTests runs cases side by side, and hands over their results in order.
func (r *Runner) RunTests(ctx context.Context, cases []TestCase, handle func(TestResult)) error {
	ctx, stop := context.WithCancelCause(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop(nil)
	queue, results := make(chan int, len(cases)), make([]chan TestResult, len(cases))
	for i := range cases {
		results[i] = make(chan TestResult, 1)
		queue <- i
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := range queue {
				result, err := r.RunTest(ctx, cases[i])
				if err != nil {
					stop(err)
					return
				}
				results[i] <- result
			}
		})
	}
	for _, next := range results {
		select {
		case result := <-next:
			handle(result)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// RunTest runs a case with each of its seeds, up to the first that fails. The
// error is for a case that could not be run.
func (r *Runner) RunTest(ctx context.Context, c TestCase) (TestResult, error) {
	began := time.Now()
	result := TestResult{Playbook: c.Playbook.Name, Case: c.Name, File: c.File, Line: c.Line, Problems: []Problem{}}
	for i := 0; i < c.Seeds && len(result.Problems) == 0; i++ {
		commits, err := r.trial(ctx, c, &result, 0)
		if err == nil && c.Kills > 0 && len(result.Problems) == 0 {
			_, err = r.trial(ctx, c, &result, commits)
		}
		if err != nil {
			return result, err
		}
		c.Scenario.Seed++
	}
	result.Passed, result.Seconds = len(result.Problems) == 0, time.Since(began).Round(time.Millisecond).Seconds()
	return result, nil
}
