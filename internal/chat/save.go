package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/steps"
)

var playbookName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

const saveRequest = "Make the last plan a playbook: set its name to %s, give it a description of one sentence, and turn the equipment, " +
	"values and durations that it spells out into inputs, each with a description and with today's value as its default. Change nothing that it does."

// Save has the model turn the last plan into a playbook with inputs, and puts
// that in the playbooks folder. With no file, the reply's Text says why not.
func (c *Conversation) Save(ctx context.Context, name string, message Message) (file string, reply Reply, err error) {
	if !playbookName.MatchString(name) {
		return "", reply, invalid.Errorf("%q cannot name a playbook; use small letters, digits and hyphens, as in stroke-dampers", name)
	}
	if _, err := c.service.Library.PlaybookSource(name); !errors.Is(err, library.ErrNoPlaybook) {
		return "", reply, cmp.Or(err, invalid.Errorf("there is a playbook %s already; choose another name", name))
	}
	d, err := c.drafter(ctx, fmt.Sprintf(saveRequest, name), message)
	if err != nil || d.last == nil {
		return "", reply, cmp.Or(err, invalid.Errorf("there is no plan to save yet"))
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
		return "", reply, err
	}
	loaded, err := c.service.Config()
	if err == nil {
		err = os.MkdirAll(library.Folder(loaded), 0o700)
	}
	if err != nil {
		return "", reply, err
	}
	file = filepath.Join(library.Folder(loaded), name+".yaml")
	return file, reply, files.Replace(file, []byte(reply.Plan), 0o644)
}
