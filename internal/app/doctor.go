package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"nmcp/internal/building/niagara"
	"nmcp/internal/config"
	"nmcp/internal/servers"
	"nmcp/planner"
)

// Health is how a finding of the doctor's stands.
type Health string

// The kinds of finding.
const (
	Healthy Health = "ok"
	Odd     Health = "warning"
	Broken  Health = "error"
)

// Finding is the result of one check. Errors carry their own cure in Text.
type Finding struct {
	Check  string `json:"check"`
	Health Health `json:"status"`
	Text   string `json:"message"`
	Mend   string `json:"hint,omitempty"`
}

// Doctor checks the config, each server, the model and the database. It sends no write.
// The error is the config's, if that is what is wrong.
func (a *App) Doctor(ctx context.Context) ([]Finding, error) {
	loaded, err := a.config()
	if err != nil {
		return append([]Finding{{"config", Broken, err.Error(), ""}}, a.examineDatabase()...), err
	}
	findings := []Finding{{"config", Healthy, cmp.Or(loaded.File, "there is no file; one would go in "+loaded.DefaultFile), ""}}
	onTemporal := a.elsewhere(a.options.Simulated)
	if onTemporal {
		findings = append(findings, a.examineSites(ctx)...)
	}
	if onTemporal && a.policyIsIdle() {
		findings = append(findings, Finding{"policy", Broken, idlePolicy, ""})
	}
	// Only a worker needs servers of its own.
	if !onTemporal || len(loaded.Servers) > 0 {
		findings = append(findings, a.examineServers(ctx, loaded)...)
	}
	findings = append(findings, examineModel(ctx, loaded.LLM))
	return append(findings, a.examineDatabase()...), nil
}

func (a *App) examineSites(ctx context.Context) (findings []Finding) {
	sites, err := a.directory(ctx)
	if err != nil {
		return []Finding{{"temporal", Broken, err.Error(), ""}}
	}
	for _, site := range slices.Sorted(maps.Keys(sites)) {
		finding := Finding{"site " + site, Healthy, "a worker serves " + strings.Join(sites[site], ", "), ""}
		if !a.attended(site) {
			finding.Health, finding.Text, finding.Mend = Broken, "no worker has been heard from lately", "start `nmcp worker` there or, if the site is retired, end the workflow nmcp/site/"+site
		}
		findings = append(findings, finding)
	}
	return findings
}

func (a *App) examineServers(ctx context.Context, loaded *config.Config) (findings []Finding) {
	w, names, err := a.here()
	if err != nil {
		return []Finding{{"servers", Broken, err.Error(), ""}}
	}
	opened := w.pool.OpenAll(ctx, names)
	for _, name := range names {
		if err := opened.Down[name]; err != nil {
			findings = append(findings, Finding{"server " + name, Broken, err.Error(), ""})
		}
	}
	for _, open := range opened.Up {
		check := "server " + open.Name
		details := w.pool.Details(open.Name)
		findings = append(findings, Finding{check, Healthy, fmt.Sprintf("%s %s over %s, protocol %s, %d tools",
			open.Product, open.Version, details.Transport, details.Protocol, len(open.Tools)), ""})
		for _, problem := range open.Problems {
			findings = append(findings, Finding{check, Odd, problem, ""})
		}
		if open.Tool(stationInfo) != nil {
			findings = append(findings, a.examineStation(ctx, w, open, loaded)...)
		}
	}
	return findings
}

func (a *App) examineStation(ctx context.Context, w *world, open *servers.Open, loaded *config.Config) (findings []Finding) {
	add := func(health Health, text, mend string) {
		findings = append(findings, Finding{"station " + open.Name, health, text, mend})
	}
	result, err := w.reading(open)(ctx, stationInfo, map[string]any{})
	if err != nil {
		add(Broken, err.Error(), "")
		return findings
	}
	info, _ := result.(map[string]any)
	add(Healthy, fmt.Sprintf("%s, Niagara %v", open.Binding.Identity, info["niagaraVersion"]), "")
	var major, minor int
	if _, err := fmt.Sscanf(fmt.Sprint(info["niagaraVersion"]), "%d.%d", &major, &minor); err == nil && (major > 4 || major == 4 && minor >= 13) {
		add(Odd, "Tridium's licence restricts AI use from Niagara 4.13", "ask Tridium or the station's owner what the licence allows")
	}
	for _, server := range loaded.Servers {
		if server.Name == open.Name && server.StationName != "" && server.StationName != info["stationName"] {
			add(Odd, fmt.Sprintf("the settings call it %s, but it calls itself %v", server.StationName, info["stationName"]), "make sure that this is the right station")
		}
	}
	if info["readOnly"] == true {
		add(Odd, "it is in read-only mode, so every write is refused", niagara.AllowWrites)
	} else {
		add(Healthy, "it is in write mode", "")
	}
	if roots, err := w.pool.AllowedRoots(ctx, open.Name); err == nil && len(roots) > 0 {
		add(Healthy, "tools may reach "+strings.Join(roots, ", "), "")
	}
	switch found, err := a.siteOf(ctx, w, open, a.options.SiteFile); {
	case err != nil:
		add(Broken, err.Error(), "")
	case found == nil:
		add(Odd, "it has no site file, which the commissioning playbooks need", "run `nmcp site discover`")
	}
	if len(loaded.Policy) == 0 && !w.simulated {
		add(Odd, "there is no policy, so an approval can allow anything", "`nmcp init --starter-policy` adds one that denies restarts, emergency actions and safety points")
	}
	return findings
}

// examineModel asks the model for one word, since nothing less shows that the key and the model's name work.
func examineModel(ctx context.Context, llm config.LLM) Finding {
	model, err := planner.Open(llm)
	if errors.Is(err, planner.ErrNoModel) {
		return Finding{"model", Odd, err.Error(), "only plan and chat need one"}
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		_, err = model.Complete(ctx, []planner.Message{{Role: "user", Text: "Reply with the one word: ready"}}, nil)
	}
	if err != nil {
		return Finding{"model", Broken, err.Error(), ""}
	}
	return Finding{"model", Healthy, strings.TrimSpace(llm.Provider+" "+llm.Model) + " answers", ""}
}

func (a *App) examineDatabase() []Finding {
	store, err := a.store()
	if err != nil {
		return []Finding{{"database", Broken, err.Error(), ""}}
	}
	path, version, err := store.Check()
	if err == nil {
		_, _, err = store.VerifyAudit()
	}
	if err != nil {
		return []Finding{{"database", Broken, err.Error(), ""}}
	}
	findings := []Finding{{"database", Healthy, fmt.Sprintf("%s, format %d, audit trail intact", path, version), ""}}
	abandoned, _ := a.Abandoned()
	for _, run := range abandoned {
		findings = append(findings, Finding{"holds", Broken, "run " + run.ID + " has left something overridden", "run `nmcp resume " + run.ID + "`"})
	}
	return findings
}
