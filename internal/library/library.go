// Package library finds plans: in files, in the user's playbook folder and
// among the playbooks that come with nmcp.
package library

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nmcp/internal/config"
	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
	"nmcp/playbooks"
	"nmcp/steps"
)

// ErrNoPlaybook is matched by the error for a name that no playbook has.
var ErrNoPlaybook = errors.New("there is no playbook")

// Library reads plans.
type Library struct {
	Config func() (*config.Config, error)
	// Confined is set where plans come from a page: they read no local file
	// outside the playbooks folder, and only a playbook reads a secret.
	Confined bool
}

// Playbook is a plan that can be run by name.
type Playbook struct {
	Name   string
	Source steps.Source
	Plan   *steps.Plan
}

// BuiltIn reports whether the playbook ships with nmcp.
func (p Playbook) BuiltIn() bool { return strings.HasPrefix(p.Source.Name, steps.BuiltInPrefix) }

// Summary is a playbook as --json prints it.
type Summary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	BuiltIn     bool   `json:"built_in"`
	// Inputs holds the JSON Schema of each.
	Inputs value.Object `json:"inputs"`
	Plan   string       `json:"plan,omitempty"`
}

// Summary leaves out the plan's text.
func (p Playbook) Summary() Summary {
	summary := Summary{Name: p.Name, BuiltIn: p.BuiltIn(), Inputs: value.Object{}}
	if p.Plan != nil {
		summary.Description = p.Plan.Description
		for _, input := range p.Plan.Inputs {
			summary.Inputs[input.Name] = input.Schema.Document()
		}
	}
	return summary
}

// Folder is the configured playbook folder, or else the folder of that name in nmcp's own config folder.
func Folder(settings *config.Config) string {
	return cmp.Or(settings.Playbooks, filepath.Join(filepath.Dir(settings.DefaultFile), "playbooks"))
}

// PlanName is a file's name without its folder and extension.
func PlanName(file string) string {
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

// IsTestFile reports whether a file is named as a playbook's test.
func IsTestFile(name string) bool { return strings.HasSuffix(PlanName(name), ".test") }

// ReadSource reads a plan's file.
func ReadSource(path string) (steps.Source, error) {
	data, err := files.ReadYAML(path)
	if err != nil {
		return steps.Source{}, err
	}
	text, err := yamldoc.Decode(data)
	if err != nil {
		// The parser says where the fault is.
		text = string(data)
	}
	return steps.Source{Name: path, Text: text}, nil
}

// index maps each playbook's name to its file, or to "" if it is built in. The user's folder comes first.
func (l *Library) index() (map[string]string, error) {
	settings, err := l.Config()
	if err != nil {
		return nil, err
	}
	index := map[string]string{}
	err = fs.WalkDir(playbooks.Files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !IsTestFile(file) {
			index[strings.TrimSuffix(file, ".yaml")] = ""
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	folder := Folder(settings)
	entries, err := os.ReadDir(folder)
	if err != nil && settings.Playbooks != "" {
		return nil, invalid.Errorf("the playbooks folder in %s: %w", settings.File, err)
	}
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		isToolList := strings.HasSuffix(file, ".tools.json")
		if steps.IsPlanFile(file) && !IsTestFile(file) && !isToolList && !files.Same(file, settings.File) {
			index[PlanName(file)] = file
		}
	}
	return index, nil
}

// Source reads a file, or else the playbook of that name.
func (l *Library) Source(target string) (steps.Source, error) {
	info, err := os.Stat(target)
	if err == nil && !info.IsDir() || steps.IsPlanFile(target) {
		return ReadSource(target)
	}
	return l.PlaybookSource(target)
}

// PlaybookSource reads the playbook of that name, which is never taken for a path.
func (l *Library) PlaybookSource(name string) (steps.Source, error) {
	index, err := l.index()
	if err != nil {
		return steps.Source{}, err
	}
	file, exists := index[name]
	switch {
	case !exists:
		return steps.Source{}, invalid.Errorf("%w %q; %s", ErrNoPlaybook, name, diag.Suggest(name, slices.Collect(maps.Keys(index))))
	case file != "":
		return ReadSource(file)
	}
	text, err := playbooks.Files.ReadFile(name + ".yaml")
	return steps.Source{Name: steps.BuiltInPrefix + name, Text: string(text)}, err
}

// Playbook reads one playbook. Its plan is nil if it does not parse.
func (l *Library) Playbook(name string) (Playbook, error) {
	source, err := l.PlaybookSource(name)
	if err != nil {
		return Playbook{}, err
	}
	plan, _ := steps.Parse(source, l.Loader(map[string]steps.Source{}))
	return Playbook{name, source, plan}, nil
}

// Playbooks lists the playbooks by name, without the parts that they share.
func (l *Library) Playbooks(ctx context.Context) ([]Playbook, error) {
	index, err := l.index()
	if err != nil {
		return nil, err
	}
	var list []Playbook
	for _, name := range slices.Sorted(maps.Keys(index)) {
		if strings.HasPrefix(name, "parts/") {
			continue
		}
		playbook, err := l.Playbook(name)
		if err != nil || playbook.Plan == nil {
			notice.Warnf(ctx, "playbook %s is left out; `nmcp validate %s` says why", name, index[name])
			continue
		}
		list = append(list, playbook)
	}
	return list, nil
}

// Loader reads the playbooks that a plan uses, and notes each in used.
func (l *Library) Loader(used map[string]steps.Source) steps.Loader {
	return func(ref, from string) (source steps.Source, err error) {
		name, isFile := steps.Reference(ref, from)
		if source, loaded := used[name]; loaded {
			return source, nil
		}
		if isFile {
			source, err = l.usedFile(name)
		} else {
			source, err = l.PlaybookSource(ref)
		}
		if err == nil {
			used[name] = source
		}
		return source, err
	}
}
