package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/chat"
	"nmcp/internal/runs"
	"nmcp/internal/view"
	"nmcp/planner"
)

// planning does as a person would in nmcp chat who approves all, and has one failure repaired.
var planning = contestant{"nmcp", func(ctx context.Context, t *trial) (string, error) {
	conversation, err := t.Chat.Converse(0)
	if err == nil {
		conversation.Model, err = t.tape.planner()
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", errSetUp, err)
	}
	defer func() { t.cost = conversation.Cost }()
	// A plan that fails as it runs counts as one more repair.
	failed := func(run *runs.Run) bool {
		if run == nil || run.Status != engine.Failed {
			return false
		}
		conversation.Cost.Repairs++
		return true
	}
	said := chat.Message{Text: t.Request, Drive: func(ctx context.Context, id string) (*runs.Run, error) {
		run, err := t.drive(ctx, runs.Target{ID: id})
		failed(run)
		return run, err
	}}
	reply, err := conversation.Say(ctx, said)
	var told strings.Builder
	for repaired := false; err == nil; repaired = true {
		told.WriteString(reply.Text + "\n")
		if reply.Run == nil {
			break
		}
		if reply.Ran {
			t.noteVerdicts(reply.Run)
			break
		}
		var run *runs.Run
		run, err = t.drive(ctx, runs.Target{ID: reply.Run.ID, Inputs: t.tableFor(reply)})
		if err != nil {
			break
		}
		t.noteVerdicts(run)
		view.Run(view.NewPrinter(&told), run)
		if repaired || !failed(run) {
			break
		}
		said.Text = ""
		reply, err = conversation.Revise(ctx, said)
	}
	return told.String(), err
}}

// tableFor gives the case's file to a plan that asks for a table.
func (t *trial) tableFor(reply chat.Reply) (inputs runs.Inputs) {
	for _, input := range reply.Needs {
		if input.Table && t.Table != "" {
			inputs.Uploads = map[string]runs.Upload{input.Name: {Name: "table.csv", Data: []byte(t.Table)}}
		}
	}
	return inputs
}

func (t *trial) noteVerdicts(run *runs.Run) {
	if len(run.Checks) == 0 {
		return
	}
	t.blamed = []string{}
	for _, check := range run.Checks {
		if check.Verdict == engine.Fail && check.Subject != "" {
			t.blamed = append(t.blamed, check.Subject)
		}
	}
	t.blamed = slices.Compact(slices.Sorted(slices.Values(t.blamed)))
}

// taped is a planner's model that goes through a tape.
type taped struct {
	*tape
	model planner.Model
}

func (t *tape) planner() (planner.Model, error) {
	if t.replay != "" {
		return taped{tape: t}, nil
	}
	settings, err := modelSettings()
	if err != nil {
		return nil, err
	}
	model, err := planner.Open(settings)
	return taped{t, model}, err
}

func (t taped) Complete(ctx context.Context, messages []planner.Message, stream func(string)) (planner.Reply, error) {
	var prompt strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&prompt, "===== %s =====\n%s\n", message.Role, message.Text)
	}
	return t.exchange(prompt.String(), func() (planner.Reply, error) { return t.model.Complete(ctx, messages, stream) })
}
