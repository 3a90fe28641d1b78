package planner

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"nmcp/internal/config"
	"nmcp/internal/diag"
	"nmcp/schemas"
	"nmcp/steps"
)

const (
	goodPlan = "steps:\n  - call: read_file\n    with: {path: a.txt}\n"
	badPlan  = "steps:\n  - call: read_file\n    with: {pth: a.txt}\n"
	cutShort = "cut:"
)

func fenced(plan string) string { return "Reads it.\n```yaml\n" + plan + "```" }

func catalogOf(product string, tools ...string) *schemas.Catalog {
	listing := schemas.Listing{Name: "main", Product: product}
	for _, tool := range tools {
		listing.Tools = append(listing.Tools, json.RawMessage(tool))
	}
	return &schemas.Catalog{Servers: []*schemas.Server{schemas.NewServer(listing)}}
}

// draft runs Draft against a scripted server, and also returns each request's last message.
func draft(t *testing.T, progress func(Progress), replies ...string) (Result, []string, error) {
	t.Helper()
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Messages []struct{ Content string } }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || len(body.Messages) > 4 {
			t.Errorf("%d messages, %v", len(body.Messages), err)
		}
		asked = append(asked, body.Messages[len(body.Messages)-1].Content)
		reply, cut := strings.CutPrefix(replies[min(len(asked), len(replies))-1], cutShort)
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q},"finish_reason":%q}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`,
			reply, map[bool]string{true: "length", false: "stop"}[cut])
	}))
	defer server.Close()
	model, err := Open(config.LLM{Provider: "openai", Model: "m", BaseURL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	catalog := catalogOf("files", `{"name":"read_file","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","properties":{"path":{"type":"string"}}}}`)
	result, err := Draft(t.Context(), model, Request{Text: "read a.txt", Catalog: catalog, Progress: progress, Validate: func(yaml string) (diag.List, error) {
		plan, faults := steps.Parse(steps.Source{Name: "draft", Text: yaml}, nil)
		if plan == nil {
			return faults, nil
		}
		return plan.Check(catalog), nil
	}})
	return result, asked, err
}

func TestADraftIsRepairedFromItsDiagnostics(t *testing.T) {
	var events []string
	got, asked, err := draft(t, func(p Progress) {
		switch {
		case p.Call > 0:
			events = append(events, fmt.Sprint("call ", p.Call))
		case p.Writing:
			events = append(events, "writing")
		case p.Faults != nil:
			events = append(events, fmt.Sprint(len(p.Faults), " faults"))
		default:
			events = append(events, strings.TrimSpace(p.Text))
		}
	}, fenced(badPlan), fenced(goodPlan))
	if err != nil || got.Plan != goodPlan || got.Remarks != "Reads it." || got.Prose != "" || got.Calls != 2 || got.Usage != (Usage{Input: 200, Output: 20}) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if !strings.Contains(asked[1], "line 3") || !strings.Contains(asked[1], `did you mean "path"`) {
		t.Error(asked[1])
	}
	if fmt.Sprint(events) != "[call 1 Reads it. writing 1 faults call 2 Reads it. writing]" {
		t.Error(events)
	}
}

func TestRepairsEndAndKeepTheLastDraft(t *testing.T) {
	got, asked, err := draft(t, nil, fenced("steps: [\n"), fenced(badPlan))
	if !errors.Is(err, ErrInvalid) || len(asked) != 4 || got.Plan != badPlan || !got.Diagnostics.Invalid() {
		t.Errorf("got %+v after %d calls, %v", got, len(asked), err)
	}
}

func TestProseIsNoPlan(t *testing.T) {
	got, _, err := draft(t, nil, fenced(badPlan), "<think>"+fenced(goodPlan)+"</think>Which file?")
	if err != nil || got.Plan != "" || got.Prose != "Which file?" || got.Diagnostics != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAReplyCutShortIsNoPlanEvenIfValid(t *testing.T) {
	got, _, err := draft(t, nil, cutShort+fenced(goodPlan))
	if !strings.Contains(fmt.Sprint(err), "cut short") || got.Plan != "" || got.Usage.Output != 10 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOpenWithNoModel(t *testing.T) {
	if model, err := Open(config.LLM{}); model != nil || !errors.Is(err, ErrNoModel) {
		t.Error(model, err)
	}
}
