package web

import (
	"slices"

	"nmcp/internal/invalid"
	"nmcp/schemas"
	"nmcp/steps"
)

// serverKey is the form's field for the server that a playbook runs on.
const serverKey = "server"

// serverField is nil unless there are several servers to choose from.
func (r request) serverField() *field {
	names, err := r.app.Records.Selected().Servers.Names(r.Context(), r.app.Records.Selection)
	if err != nil || len(names) < 2 {
		// A fault in the config is reported when the form is sent.
		return nil
	}
	f := &field{Name: "Server", Key: serverKey, Kind: "choice", Default: "whichever has the tools"}
	for _, name := range names {
		f.Choices = append(f.Choices, choice{verbatim(name), name})
	}
	return f
}

// chosenServer is the server that a form names, which has to be one of those that it offered, or "".
func (r request) chosenServer() (string, error) {
	server := r.PostFormValue(serverKey)
	if server == "" {
		return "", nil
	}
	names, err := r.app.Records.Selected().Servers.Names(r.Context(), r.app.Records.Selection)
	if err == nil && !slices.Contains(names, server) {
		err = invalid.Errorf("there is no server %q here; choose one with --server", server)
	}
	return server, err
}

// optionList is what one field is picked from.
type optionList struct {
	Options []steps.Option
	// Several is set if more than one may be picked.
	Several bool
}

// playbookOptions and draftOptions are actions, since reading a site connects to its station.
func playbookOptions(r request) (reply, error) {
	playbook, err := r.playbook()
	if err != nil {
		return reply{}, err
	}
	server, err := r.chosenServer()
	if err != nil {
		return reply{}, err
	}
	return r.options(playbook.Plan.Inputs, server)
}

func draftOptions(r request) (reply, error) {
	run, err := r.app.Records.Show(r.Context(), r.id())
	if err != nil {
		return reply{}, err
	}
	return r.options(r.app.Plans.Declared(run), run.State.Pinned.Server)
}

func (r request) options(declared []steps.Input, server string) (reply, error) {
	i := slices.IndexFunc(declared, func(input steps.Input) bool { return input.Name == r.FormValue("input") })
	if i < 0 {
		return reply{}, errNoPage
	}
	// With nothing typed yet, no equipment narrows the list.
	chosen, _ := schemas.SplitList(r.PostFormValue(fieldPrefix + "equipment"))
	options, err := r.app.Plans.Options(r.Context(), declared[i], server, chosen)
	return reply{template: "options", data: optionList{options, declared[i].Schema.IsPlainList()}}, err
}
