package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/steps"
)

var playbookName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

const saveRequest = "Make the last plan a playbook: set its name to %s, give it a description of one sentence, and turn the equipment, " +
	"values and durations that it spells out into inputs, each with a description and with today's value as its default. Change nothing that it does."

// Playbook is the model's rewrite of a plan, which is not stored until a person has seen how it differs.
type Playbook struct {
	Name, Text string
	// From is the ID of the plan that it was made from, and Before is that plan's text.
	From, Before string
}

// Difference gives the lines of a unified diff from the plan to the playbook.
func (p *Playbook) Difference() []string {
	withNewline := func(text string) []byte { return []byte(strings.TrimSuffix(text, "\n") + "\n") }
	_, hunks, changed := strings.Cut(string(diff.Diff("old", withNewline(p.Before), "new", withNewline(p.Text))), "+++ new\n")
	if !changed {
		return nil
	}
	return strings.Split(strings.TrimSuffix(hunks, "\n"), "\n")
}

// checkNewName says why a new playbook cannot have that name.
func (s *Service) checkNewName(name string) error {
	if !playbookName.MatchString(name) {
		return invalid.Errorf("%q cannot name a playbook; use small letters, digits and hyphens, as in stroke-dampers", name)
	}
	if _, err := s.Library.PlaybookSource(name); !errors.Is(err, library.ErrNoPlaybook) {
		return cmp.Or(err, invalid.Errorf("there is a playbook %s already; choose another name", name))
	}
	return nil
}

// DraftPlaybook has the model turn the last plan into a playbook with inputs, for
// SavePlaybook to store. With no playbook, the reply's Text says why not.
func (c *Conversation) DraftPlaybook(ctx context.Context, name string, message Message) (_ *Playbook, reply Reply, err error) {
	if err := c.service.checkNewName(name); err != nil {
		return nil, reply, err
	}
	d, err := c.drafter(ctx, fmt.Sprintf(saveRequest, name), message)
	if err != nil || d.last == nil {
		return nil, reply, cmp.Or(err, invalid.Errorf("there is no plan to save yet"))
	}
	d.revising, d.separate = true, true
	d.extraCheck = func(plan *steps.Plan) diag.List {
		if plan.Name == name && plan.Description != "" {
			return nil
		}
		return diag.WholeFile(d.source("").Name, "not-a-playbook", "", "the playbook needs name: %s and a description", name)
	}
	reply.Result, err = d.draft(ctx)
	reply.Text = cmp.Or(reply.Prose, reply.Remarks)
	c.Cost.Add(reply.Cost)
	if err != nil || reply.Plan == "" {
		return nil, reply, err
	}
	return &Playbook{Name: name, Text: reply.Plan, From: d.last.ID, Before: d.last.Plan}, reply, nil
}

// SavePlaybook puts a playbook in the playbooks folder. It overwrites nothing.
func (s *Service) SavePlaybook(playbook *Playbook) (file string, err error) {
	if err := s.checkNewName(playbook.Name); err != nil {
		return "", err
	}
	loaded, err := s.Config()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(library.Folder(loaded), 0o700); err != nil {
		return "", err
	}
	file = filepath.Join(library.Folder(loaded), playbook.Name+".yaml")
	return file, files.Replace(file, []byte(playbook.Text), 0o644)
}
