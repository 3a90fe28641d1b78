package web

import (
	"errors"
	"strings"

	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/setup"
)

// settingsNotices stands where a run's ID would, for what is left to say after a change of settings.
const settingsNotices = "settings"

type settings struct {
	setup.Settings
	// Server is the one in the form, if it is not for a new one.
	Server    setup.ServerSettings
	Simulated bool
	Providers []string
	Starter   string
	Notices   []string
	// Broken is what is wrong with the config.
	Broken error
}

func settingsPage(r request) (page, error) {
	s := settings{Simulated: r.app.Records.Selection.Simulated, Providers: config.ProviderNames(), Starter: config.StarterPolicy, Notices: r.notices.of(settingsNotices)}
	// What was true of a change is not true for ever.
	r.notices.keep(settingsNotices, nil)
	s.Settings, s.Broken = r.app.Setup.Settings()
	s.Server = s.Settings.Server(r.FormValue("server"))
	return page{Title: "Settings", Section: "/settings", Template: "settings", Data: s}, nil
}

func helpPage(r request) (page, error) {
	return page{Title: "Help", Section: "/help", Template: "help", Data: r.app.Records.Version}, nil
}

func (r request) word(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }

// changed ends a change of settings, or asks in its form for the confirmation that it needs.
func (r request) changed(done string, outcome setup.Outcome, err error) (reply, error) {
	if unconfirmed, asks := errors.AsType[*setup.Unconfirmed](err); asks {
		return reply{template: "confirm-losses", data: struct {
			*setup.Unconfirmed
			// Fingerprint was confirmed in the reply that this one replaces.
			Fingerprint string
		}{unconfirmed, r.word("fingerprint")}}, nil
	}
	if err != nil {
		return reply{}, err
	}
	if outcome.Unsaved != "" {
		done = outcome.Unsaved + " The other settings are in the config."
	}
	r.notices.keep(settingsNotices, append([]string{done}, outcome.Notes...))
	return goTo("/settings"), nil
}

func changeServer(r request) (reply, error) {
	outcome, err := r.app.Setup.ChangeServer(r.Context(), setup.ServerChange{
		Name: r.word("name"), URL: r.word("url"), Username: r.word("username"), Agent: r.word("agent"), Secret: r.PostFormValue("secret"),
		Fingerprint: r.word("fingerprint"), Replace: r.word("replace") != "", Confirmed: r.word("confirmed"),
	})
	if untrusted, asks := errors.AsType[*connect.CertificateError](err); asks {
		return reply{template: "confirm-certificate", data: untrusted}, nil
	}
	return r.changed("Saved the server "+r.word("name")+".", outcome, err)
}

func renameServer(r request) (reply, error) {
	outcome, err := r.app.Setup.RenameServer(r.Context(), r.PostFormValue("server"), r.word("name"), r.word("confirmed"))
	return r.changed("Renamed "+r.word("server")+" to "+r.word("name")+".", outcome, err)
}

func removeServer(r request) (reply, error) {
	outcome, err := r.app.Setup.RemoveServer(r.Context(), r.PostFormValue("server"), r.word("confirmed"))
	return r.changed("Removed the server "+r.word("server")+".", outcome, err)
}

func changeModel(r request) (reply, error) {
	outcome, err := r.app.Setup.ChangeModel(setup.ModelChange{
		Provider: r.word("provider"), Model: r.word("model"), BaseURL: r.word("base-url"), Key: r.word("key"), Confirmed: r.word("confirmed"),
	})
	return r.changed("Saved the model.", outcome, err)
}

func addPolicy(r request) (reply, error) {
	return r.changed("Saved the starter policy.", setup.Outcome{}, r.app.Setup.AddStarterPolicy())
}

func reloadConfig(r request) (reply, error) {
	r.app.Setup.Reload()
	return goTo("/settings"), nil
}

func examine(r request) (reply, error) {
	findings, _ := r.app.Doctor.Examine(r.Context()) // A broken config is one of the findings.
	return reply{template: "findings", data: r.app.Records.Flags.AddToFindings(findings)}, nil
}
