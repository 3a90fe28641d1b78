package web

import (
	"net/url"

	"nmcp/internal/building/trends"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/internal/runs"
	"nmcp/steps"
)

func playbooksPage(r request) (page, error) {
	playbooks, err := r.app.Library.Playbooks(r.Context())
	return page{Title: "Playbooks", Section: "/playbooks", Template: "playbooks", Data: playbooks}, err
}

// playbook reads the playbook that the address names, which has to parse.
func (r request) playbook() (library.Playbook, error) {
	playbook, err := r.app.Library.Playbook(r.PathValue("name"))
	if err == nil && playbook.Plan == nil {
		err = invalid.Errorf("playbook %s cannot be read; `nmcp validate %[1]s` says why", playbook.Name)
	}
	return playbook, err
}

func playbookPage(r request) (page, error) {
	playbook, err := r.playbook()
	if err != nil {
		return page{}, err
	}
	form := newInputsForm("/playbooks/"+url.PathEscape(playbook.Name), playbook.Plan.Inputs, nil)
	form.TakesExports = r.takesExports() && trends.ReadsHistories(playbook.Plan)
	form.Server = r.serverField()
	form.fillIn(r.URL.Query())
	return page{Title: playbook.Name, Section: "/playbooks", Template: "playbook", Data: struct {
		library.Playbook
		Form inputsForm
	}{playbook, form}}, nil
}

func startPlaybook(r request) (reply, error) {
	playbook, err := r.playbook()
	if err != nil {
		return reply{}, err
	}
	exports, err := r.uploadedExports()
	if err != nil {
		return reply{}, err
	}
	server, err := r.chosenServer()
	if err != nil {
		return reply{}, placeFaults(err, nil)
	}
	return r.startWith(runs.Target{Source: &playbook.Source, Server: server, Exports: exports}, playbook.Plan.Inputs)
}

func startDraft(r request) (reply, error) {
	run, err := r.app.Records.Show(r.Context(), r.id())
	if err != nil {
		return reply{}, err
	}
	return r.startWith(runs.Target{ID: run.ID}, r.app.Plans.Declared(run))
}

// startWith starts a target with the inputs of its form.
func (r request) startWith(target runs.Target, declared []steps.Input) (_ reply, err error) {
	target.Inputs, err = r.inputs(declared)
	if err != nil {
		return reply{}, placeFaults(err, declared)
	}
	target.ReadOnly = r.FormValue("read-only") != ""
	started, err := r.start(target)
	return started, placeFaults(err, declared)
}

// start stores a target, and runs it or, if the form says so, only lists its writes.
func (r request) start(target runs.Target) (reply, error) {
	prepare := r.app.Plans.Prepare
	if target.ID != "" {
		// A draft may be a model's.
		prepare = r.app.Chat.Prepare
	}
	id, err := prepare(r.Context(), target)
	if err != nil {
		return reply{}, err
	}
	// These stay with the run, since they say how its inputs were read.
	heard := r.heard.Take()
	for i, text := range heard {
		heard[i] = formWords.Replace(text)
	}
	r.notices.keep(id, heard)
	if r.FormValue("preview") == "" {
		return r.goOn(id)
	}
	run, err := r.app.Plans.Preview(r.Context(), runs.Target{ID: id})
	if err == nil && len(run.Writes) == 0 {
		r.notices.keep(id, append(heard, "No write is foreseen."))
	}
	return r.backToRun(id), err
}
