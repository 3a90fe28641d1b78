package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"nmcp/internal/diag"
	"nmcp/steps"
)

var playbookName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

const saveRequest = "Make the last plan a playbook: set its name to %s, give it a description of one sentence, and turn the equipment, " +
	"values and durations that it spells out into inputs, each with a description and with today's value as its default. Change nothing that it does."

// Save has the model turn the last plan into a playbook with inputs, and puts
// that in the playbooks folder. With no file, the reply's Text says why not.
func (c *Conversation) Save(ctx context.Context, name string, said Saying) (file string, reply Reply, err error) {
	if !playbookName.MatchString(name) {
		return "", reply, invalidf("%q cannot name a playbook; use small letters, digits and hyphens, as in stroke-dampers", name)
	}
	if _, err := c.app.playbookSource(name); !errors.Is(err, errNoPlaybook) {
		return "", reply, cmp.Or(err, invalidf("there is a playbook %s already; choose another name", name))
	}
	d, err := c.drafting(fmt.Sprintf(saveRequest, name), said)
	if err != nil || d.last == nil {
		return "", reply, cmp.Or(err, invalidf("there is no plan to save yet"))
	}
	d.revising, d.apart = true, true
	d.also = func(plan *steps.Plan) diag.List {
		if plan.Name == name && plan.Description != "" {
			return nil
		}
		return wholeFault(d.source(""), "not-a-playbook", "", "the playbook needs name: %s and a description", name)
	}
	reply.Result, err = d.draft(ctx)
	reply.Text = cmp.Or(reply.Prose, reply.Remarks)
	if c.Cost.Add(reply.Cost); err != nil || reply.Plan == "" {
		return "", reply, err
	}
	loaded, err := c.app.config()
	if err == nil {
		err = os.MkdirAll(playbooksFolder(loaded), 0o700)
	}
	if err != nil {
		return "", reply, err
	}
	file = filepath.Join(playbooksFolder(loaded), name+".yaml")
	return file, reply, replaceFile(file, []byte(reply.Plan), 0o644)
}
