package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/config"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
	"nmcp/steps"
)

const (
	allowAll = "policy: [{match: 'true', action: allow}]\n"
	warmLab  = "steps: [{call: set_setpoint, with: {zone: lab, value: 72}}]\n"
)

func wantWrites(t *testing.T, server *testserver.Server, want int) {
	t.Helper()
	if calls := server.Calls("set_setpoint"); len(calls) != want {
		t.Fatalf("the server got %v, want %d writes", calls, want)
	}
}

// approveOnPage presses "Approve all", and waits for the run to finish.
func (b *bench) approveOnPage(run *runs.Run) {
	b.t.Helper()
	b.post("/runs/"+run.ID+"/approve", "which", "all", "shown", run.State.Preview.Digest()).next()
	b.await(run.ID, engine.Done)
}

func TestAFormsWriteWaitsUnderAnAllowRule(t *testing.T) {
	b, server := withThermostat(t, allowAll)
	id := b.post("/tool?server=hvac&name=set_setpoint", fieldPrefix+"zone", "lab", fieldPrefix+"value", "66").run()
	run := b.await(id, engine.AwaitingApproval)
	wantWrites(t, server, 0)
	b.approveOnPage(run)
	wantWrites(t, server, 1)
}

func TestAModelsWriteWaitsUnderAnAllowRule(t *testing.T) {
	for _, button := range []string{"start", "resume"} {
		t.Run(button, func(t *testing.T) {
			model := testserver.StartModel(t, fenced("This warms the lab.", warmLab))
			b, server := withThermostat(t, allowAll+modelConfig(model))
			id := b.draftInChat("warm the lab")
			b.post("/runs/" + id + "/" + button).next()
			run := b.await(id, engine.AwaitingApproval)
			wantWrites(t, server, 0)
			b.approveOnPage(run)
			wantWrites(t, server, 1)
		})
	}
}

func TestAModelsWriteWaitsThoughATerminalStartedItsRun(t *testing.T) {
	b, server := withThermostat(t, allowAll)
	plan := strings.Replace(warmLab, "[", "[{ask: Ready}, ", 1)
	id, err := b.terminal.Plans.SaveDraft(runs.Draft{Source: steps.Source{Name: "draft", Text: plan}, Request: "warm the lab"})
	must(t, err)
	_, err = b.terminal.Runs.Drive(t.Context(), id, backend.DriveOptions{})
	must(t, err)
	_, err = b.terminal.Runs.Answer(t.Context(), id, "", "true")
	must(t, err)
	b.post("/runs/" + id + "/resume").next()
	b.await(id, engine.AwaitingApproval)
	wantWrites(t, server, 0)
}

func TestARollbackWaitsUnderAnAllowRule(t *testing.T) {
	b, server := withThermostat(t, allowAll)
	id := b.runInTerminal(warmLab, false)
	b.await(b.post("/runs/"+id+"/rollback").run(), engine.AwaitingApproval)
	wantWrites(t, server, 1)
}

func TestAPlaybooksWriteGoesOutUnderAnAllowRule(t *testing.T) {
	b, server := withThermostat(t, allowAll+"playbooks: playbooks\n")
	b.write("playbooks/warm.yaml", warmLab)
	b.await(b.post("/playbooks/warm").run(), engine.Done)
	wantWrites(t, server, 1)
}

// draftInChat returns the ID of the plan that the model wrote.
func (b *bench) draftInChat(message string) string {
	b.t.Helper()
	address, err := url.Parse(b.post("/chat", "message", message).next())
	must(b.t, err)
	id, err := strconv.ParseInt(address.Query().Get("c"), 10, 64)
	must(b.t, err)
	eventually(b.t, func() string { return "the model's reply" }, func() bool { return !b.turns.of(id).Busy })
	conversation, err := b.terminal.Chat.Converse(id)
	must(b.t, err)
	draft, err := conversation.Last(b.t.Context())
	must(b.t, err)
	return draft.ID
}

func TestASimulatedWorkbenchDecidesNothingAboutARealRun(t *testing.T) {
	server := testserver.Start(t, config.HTTP, testserver.Options{})
	b := startBench(t, true, fmt.Sprintf("mcpServers: {hvac: {url: %q, profile: thermostat.yaml}}", server.Config.URL))
	real := app.New(app.Options{Home: b.home})
	defer real.Close()
	id, err := real.Plans.Prepare(t.Context(), runs.Target{Source: &steps.Source{Name: "plan.yaml", Text: warmLab}})
	must(t, err)
	run, err := real.Runs.Drive(t.Context(), id, backend.DriveOptions{})
	must(t, err)

	for _, action := range []string{"approve", "reject", "cancel"} {
		b.post("/runs/"+id+"/"+action, "which", "all", "shown", run.State.Preview.Digest()).want(http.StatusBadRequest, "--sim")
		again, err := real.Runs.Drive(t.Context(), id, backend.DriveOptions{})
		if err != nil || again.Status != engine.AwaitingApproval {
			t.Fatalf("after a refused %s, the run is %+v, %v", action, again, err)
		}
		wantWrites(t, server, 0)
	}
}

func TestWarningsReachThePage(t *testing.T) {
	t.Run("of the page's own work", func(t *testing.T) {
		b, _ := withThermostat(t, "playbooks: playbooks\n")
		b.write("playbooks/broken.yaml", "steps: [")
		b.get("/playbooks").want(http.StatusOK, "playbook broken is left out")
	})
	t.Run("of the config", func(t *testing.T) {
		b, _ := withThermostat(t, "  other: {command: other, autoApprove: [all]}\n")
		b.get("/servers").want(http.StatusOK, "autoApprove")
	})
	t.Run("of a run that awaits approval", func(t *testing.T) {
		b, _ := withThermostat(t, "")
		id := b.runInTerminal(strings.Replace(warmLab, "[", `[{let: {n: "${{ number('x' + run.id) }}"}, on_error: continue}, `, 1), false)
		b.get("/runs/"+id).want(http.StatusOK, "failed, and the run went on")
		b.get("/inbox").want(http.StatusOK, "failed, and the run went on")
	})
	t.Run("of an action", func(t *testing.T) {
		b, _ := withThermostat(t, "")
		source := steps.Source{Name: "plan.yaml", Text: "steps: [{let: {room: 072}}]"}
		id, err := b.terminal.Plans.Prepare(t.Context(), runs.Target{Source: &source})
		must(t, err)
		next := b.post("/runs/" + id + "/resume").next()
		b.get(next).want(http.StatusOK, "072 is read as the number")
	})
}
