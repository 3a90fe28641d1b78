package playbooks_test

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"nmcp/engine"
	"nmcp/playbooks"
)

// code matches what an engineer should not meet in a result: a role's name, or a part of an expression.
var code = regexp.MustCompile(`[a-z]_(cmd|sp|temp|status|alarm|position|static)\b|\b(vars|steps|inputs)\.\w|\bnull\b[^}]|\{"`)

// siteKeys matches keys of the site file in parentheses, which may follow their words.
var siteKeys = regexp.MustCompile(`\([a-z_, ]+\)`)

// checkWording holds the results of a case to what a reader needs. It logs those that do not pass, for reading with -v.
func checkWording(t *testing.T, checks []engine.Check) {
	t.Helper()
	for _, check := range checks {
		// The engine words its own results, which have no criterion.
		if check.Criterion == "" {
			continue
		}
		for _, text := range []string{check.Name, check.Sentence(), check.Expected()} {
			if code.MatchString(siteKeys.ReplaceAllString(text, "")) {
				t.Errorf("%s has code in %q", check.Subject, text)
			}
		}
		if check.Verdict == engine.Pass {
			continue
		}
		t.Logf("%s: %s: %s", check.Subject, check.Verdict, check.Sentence())
		// The engine overrules a verdict that it did not see through, and gives its own reason.
		if check.Finding == "" && (check.Verdict != engine.Inconclusive || check.Reason == "") {
			t.Errorf("%s has no finding for %q", check.Subject, check.Sentence())
		}
	}
}

type stepText struct {
	Name, Check, Require, Inconclusive string
	Finding                            any
	Evidence                           map[string]any
	Steps                              []stepText
	Guard                              *stepText
}

func TestEveryCheckAndRequirementIsWorded(t *testing.T) {
	err := fs.WalkDir(playbooks.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".test.yaml") {
			return err
		}
		text, err := playbooks.Files.ReadFile(path)
		if err != nil {
			return err
		}
		var plan stepText
		err = yaml.Unmarshal(text, &plan)
		checkSteps(t, path, plan.Steps)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func checkSteps(t *testing.T, path string, list []stepText) {
	t.Helper()
	for _, step := range list {
		checkSteps(t, path, step.Steps)
		if step.Guard != nil {
			checkSteps(t, path, step.Guard.Steps)
		}
		if step.Check == "" && step.Require == "" {
			continue
		}
		if step.Name == "" || step.Finding == nil {
			t.Errorf("%s: %q needs a name and a finding", path, step.Check+step.Require)
		}
		if step.Check != "" && step.Evidence["expected"] == nil {
			t.Errorf("%s: %q does not say what is expected", path, step.Name)
		}
		byVerdict, isMapping := step.Finding.(map[string]any)
		if isMapping && step.Inconclusive != "" && byVerdict["inconclusive"] == nil {
			t.Errorf("%s: %q has no finding for an inconclusive result", path, step.Name)
		}
	}
}
