package library

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/steps"
)

// Two kinds of author are limited in what their plans may read. A page is
// Confined. An assistant can read its run at any time, so its limits go with the
// run (Pinned.Assistant) and bind whoever resumes or edits it.

// ErrNotAPlan keeps from an assistant other YAML that shares the playbooks' folder, such as a config with a password.
var ErrNotAPlan = errors.New("that file is not a plan; a person can see why with `nmcp validate`")

var errUsesFile = errors.New("a run that an assistant started reads no file; use a playbook by its name")

// usedFile reads a file that a plan uses. Diagnostics quote their file, so a
// confined plan could otherwise show the lines of any, such as the config's keys.
func (l *Library) usedFile(path string) (steps.Source, error) {
	if !l.Confined {
		return ReadSource(path)
	}
	settings, err := l.Config()
	if err != nil {
		return steps.Source{}, err
	}
	if !isWithin(Folder(settings), path) || files.Same(path, settings.File) {
		return steps.Source{}, invalid.Errorf("a plan here may use no file outside the playbooks folder; move it there and use it by name, or start the plan with `nmcp run`")
	}
	return ReadSource(path)
}

func isWithin(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

// MayReadSecrets keeps a confined plan from sending any variable that it likes to a server.
func (l *Library) MayReadSecrets(ctx context.Context, source steps.Source) error {
	if !l.Confined {
		return nil
	}
	playbooks, err := l.Playbooks(ctx)
	if err != nil {
		return err
	}
	for _, playbook := range playbooks {
		if playbook.Source == source {
			return nil
		}
	}
	return invalid.Errorf("only an unchanged playbook may read a secret from the environment here; start this plan with `nmcp run`")
}

// Parse reads the plan of pinned, within an assistant's limits if it is one's.
func (l *Library) Parse(pinned *engine.Pinned, load steps.Loader) (*steps.Plan, diag.List) {
	if !pinned.Assistant {
		return steps.Parse(pinned.Source, load)
	}
	plan, faults := steps.Parse(pinned.Source, l.playbooksOnly(pinned, load))
	if plan == nil || len(plan.Secrets()) == 0 {
		return plan, faults
	}
	return nil, append(faults, diag.WholeFile(pinned.Source.Name, "bad-secret", "leave out the secret input, or have a person start the plan",
		"a run that an assistant started reads no environment variable, and this one asks for %s", strings.Join(plan.Secrets(), ", "))...)
}

// playbooksOnly loads playbooks by name, and the files in their folder that they use in turn.
func (l *Library) playbooksOnly(pinned *engine.Pinned, load steps.Loader) steps.Loader {
	return func(ref, from string) (steps.Source, error) {
		name, isFile := steps.Reference(ref, from)
		if _, admitted := pinned.Used[name]; admitted {
			return load(ref, from)
		}
		if isFile && (!l.amongPlaybooks(from) || !l.amongPlaybooks(name)) {
			return steps.Source{}, errUsesFile
		}
		source, err := load(ref, from)
		if err == nil && !IsPlan(source) {
			delete(pinned.Used, name)
			return steps.Source{}, ErrNotAPlan
		}
		return source, err
	}
}

func (l *Library) amongPlaybooks(file string) bool {
	settings, err := l.Config()
	return err == nil && settings.Playbooks != "" && steps.IsPlanFile(file) && isWithin(settings.Playbooks, file)
}

// IsPlan tells a playbook from other YAML.
func IsPlan(source steps.Source) bool {
	plan, _ := steps.Parse(source, steps.PinnedLoader(nil))
	return plan != nil && len(plan.Body.Steps) > 0
}
