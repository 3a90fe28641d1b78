package chat_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/chat"
	"nmcp/internal/runs"
)

// setting is a plan that writes each value in turn to a setpoint.
func setting(name string, values ...int) string {
	plan := "name: " + name + "\nsteps:"
	for i, v := range values {
		plan += fmt.Sprintf("\n  - {id: w%d, call: nmcp.point.write, with: {ord: '%s/points/CLG$2dSP', value: %d}}", i, boxORD, v)
	}
	return yamlBlock(plan)
}

func say(t *testing.T, c *chat.Conversation, text string) chat.Reply {
	t.Helper()
	reply, err := c.Say(t.Context(), chat.Message{Text: text})
	must(t, err)
	return reply
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shown(t *testing.T, a *app.App, id string) *runs.Run {
	t.Helper()
	run, err := a.Records.Show(t.Context(), id)
	must(t, err)
	return run
}

func TestAReplacedPlanCannotBeApproved(t *testing.T) {
	t.Parallel()
	for _, state := range []string{"draft", "previewed", "halted", "approved"} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			a := onSimulatedStation(t)
			c, _ := conversing(t, a, setting("old", 65), reading(boxORD+"/points/ZN$2dT"), "It is warm.", setting("new", 72))
			old := say(t, c, "set it to 65").Run.ID
			switch state {
			case "previewed":
				_, err := a.Plans.Preview(t.Context(), runs.Target{ID: old})
				must(t, err)
			case "halted", "approved":
				driven(t, a, old, false)
			}
			if state == "approved" {
				_, _, err := a.Runs.Approve(t.Context(), old, "test", engine.Choice{All: true})
				must(t, err)
			}
			// A question in between replaces nothing, and hides nothing from the correction.
			say(t, c, "how warm is it?")
			if shown(t, a, old).Status.Final() {
				t.Fatal("a plan that only reads withdrew it")
			}
			reply := say(t, c, "Sorry, I meant 72")
			holds(t, strings.Join(reply.Notes, " "), old+" is withdrawn", "changed nothing")
			_, _, err := a.Runs.Approve(t.Context(), old, "test", engine.Choice{All: true})
			inbox, _ := a.Records.Inbox(t.Context())
			if err == nil || len(inbox) > 0 || shown(t, a, old).Status != engine.Cancelled || reply.Mended == (state == "draft") {
				t.Errorf("approving gave %v; the inbox has %v; %+v", err, inbox, reply)
			}
			if last, _ := c.Last(t.Context()); last.ID != reply.Run.ID {
				t.Errorf("the conversation is about %s", last.Name)
			}
		})
	}
}

func TestAnApprovedPlanThatWaitsBeforeItsWriteIsWithdrawn(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	later := strings.Replace(setting("old", 65), "steps:", "steps:\n  - wait: 1h", 1)
	c, _ := conversing(t, a, later, setting("new", 72))
	old := say(t, c, "set it to 65 in an hour").Run.ID
	_, err := a.Plans.Preview(t.Context(), runs.Target{ID: old})
	must(t, err)
	_, _, err = a.Runs.Approve(t.Context(), old, "test", engine.Choice{All: true})
	must(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, _ = a.Runs.Drive(ctx, old, backend.DriveOptions{OnEvent: func(e engine.Event) {
		if e.Kind == engine.KindBegan && e.Start.Role == engine.RoleWait {
			interrupt()
		}
	}})
	if run := shown(t, a, old); run.Status != engine.Interrupted || !run.State.Due(run.State.Updated.AddDate(0, 0, 1)) {
		t.Fatalf("it is %s, and not at its wait", run.Status)
	}
	holds(t, strings.Join(say(t, c, "Sorry, I meant 72").Notes, " "), old+" is withdrawn", "changed nothing")
	if status := shown(t, a, old).Status; status != engine.Cancelled {
		t.Errorf("it is %s", status)
	}
}

func TestAReplacedRunThatHasWrittenCanBeRolledBack(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	c, _ := conversing(t, a, setting("old", 70, 65), setting("new", 72))
	old := say(t, c, "70 and then 65").Run.ID
	driven(t, a, old, false)
	_, _, err := a.Runs.Approve(t.Context(), old, "test", engine.Choice{})
	must(t, err)
	_, err = a.Runs.Drive(t.Context(), old, backend.DriveOptions{})
	must(t, err)
	holds(t, strings.Join(say(t, c, "no, 72").Notes, " "), "until it is rolled back")
	run := shown(t, a, old)
	if run.Status != engine.Rejected || run.Can(runs.Approve) || !run.Can(runs.Rollback) || !run.Can(runs.Resume) {
		t.Errorf("it is %s, with the actions %v", run.Status, run.Actions())
	}
}

func TestAReplacedRunThatHoldsSomethingIsNotLost(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	hold := "name: old\nsteps:\n" + overriding("'"+boxORD+"/points/DPR$2dO'") + "    temporary: true\n  - {ask: Is it open, timeout: 1h}"
	c, _ := conversing(t, a, yamlBlock(hold), setting("new", 72))
	old := say(t, c, "open it").Run.ID
	_, err := a.Plans.Prepare(t.Context(), runs.Target{ID: old})
	must(t, err)
	asking, ended := make(chan struct{}), make(chan error, 1)
	asked := sync.OnceFunc(func() { close(asking) })
	go func() {
		_, err := a.Runs.Drive(t.Context(), old, backend.DriveOptions{Yes: true, Attended: true, OnQuestions: func(open []*engine.Question) {
			if len(open) > 0 {
				asked()
			}
		}})
		ended <- err
	}()
	<-asking
	holds(t, strings.Join(say(t, c, "set it to 72").Notes, " "), old+" is still running")
	_, err = a.Runs.Answer(t.Context(), old, "", "yes")
	must(t, errors.Join(err, <-ended))
	if run := shown(t, a, old); run.Status != engine.Done || len(run.Holding) > 0 {
		t.Errorf("it is %s, and holds %v", run.Status, run.Holding)
	}
}

func TestChangingAPreviewedDraftWithdrawsIt(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	model := replying(setting("it", 65), setting("it", 72))
	old, err := a.Chat.Plan(t.Context(), chat.PlanRequest{Request: "65", Model: model})
	must(t, err)
	_, err = a.Plans.Preview(t.Context(), runs.Target{ID: old.Run.ID})
	must(t, err)
	_, err = a.Chat.Plan(t.Context(), chat.PlanRequest{Request: "72", From: old.Run.ID, Model: model})
	if status := shown(t, a, old.Run.ID).Status; err != nil || status != engine.Cancelled {
		t.Error(status, err)
	}
}

func TestARejectionStaysInTheConversation(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	const rounds = 8
	replies := []string{setting("it", 65), setting("it", 72), "It is set to 72."}
	for range rounds {
		replies = append(replies, strings.Repeat("Much talk. ", 90))
	}
	c, model := conversing(t, a, replies...)
	id := say(t, c, "set it to 65").Run.ID
	driven(t, a, id, false)
	// As `nmcp reject` does, in another process.
	_, err := a.Runs.Reject(t.Context(), id, "wrong value: 72")
	must(t, err)
	_, err = c.Revise(t.Context(), chat.Message{})
	must(t, err)
	driven(t, a, id, true)
	_, err = c.Answer(t.Context(), chat.Message{})
	must(t, err)
	holds(t, model.told(3), "value: 72}", `"writes":["applied: `, "# Request\nSay what that plan did")
	if system := model.asked[2][0].Text; strings.Contains(system, "read-only") {
		t.Error(system)
	}
	for range rounds {
		say(t, c, "go on")
	}
	for call := 2; call <= len(replies); call++ {
		if count := strings.Count(model.told(call), "Their reason, which still holds: wrong value: 72"); count != 1 {
			t.Errorf("call %d has the rejection %d times", call, count)
		}
	}
}

func TestAMessageWithNoReplyIsNotKept(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	c, _ := conversing(t, a)
	reply, err := c.Say(t.Context(), chat.Message{Text: "first"})
	stored, _ := a.Chat.Conversations("")
	if err == nil || reply.Unsent != "first" || c.ID != 0 || len(stored) > 0 {
		t.Fatalf("%+v, %v; stored: %v", reply, err, stored)
	}
	c.Model = replying("Which box?")
	say(t, c, "open VAV-103's damper")
	if _, err := c.Say(t.Context(), chat.Message{Text: "third"}); err == nil {
		t.Fatal("the model had no reply left")
	}
	for words, want := range map[string]int{"": 1, "vav103 WHICH": 1, "third": 0, "damper first": 0} {
		if found, err := a.Chat.Conversations(words); len(found) != want || err != nil {
			t.Errorf("%q finds %v, %v", words, found, err)
		}
	}
}
