package engine_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

var update = flag.Bool("update", false, "rewrite the output in testdata/scenarios")

// TestScenarios replays transcripts. testdata/README.md describes their form.
func TestScenarios(t *testing.T) { replayAll(t, "testdata/scenarios/*.txt") }

func TestScenariosOfLongLists(t *testing.T) {
	engine.KeepShortLists(t)
	replayAll(t, "testdata/scenarios/long/*.txt")
}

func replayAll(t *testing.T, pattern string) {
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := replay(t, string(want))
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := gocmp.Diff(string(want), got); diff != "" {
				t.Errorf("the transcript differs (-recorded +now); if that is right, use -update:\n%s", diff)
			}
		})
	}
}

// scenario plays the commands of a transcript.
type scenario struct {
	*world
	t         *testing.T
	out       strings.Builder
	playbooks map[string]string
	catalog   *schemas.Catalog
	script
}

// replay keeps a transcript's commands and comments, and writes its output afresh.
func replay(t *testing.T, transcript string) string {
	s := &scenario{t: t, playbooks: map[string]string{}}
	lines := strings.Split(strings.TrimSuffix(transcript, "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		command, isCommand := strings.CutPrefix(lines[i], "> ")
		if isCommand || lines[i] == "" || lines[i][0] == '#' {
			s.say("%s", lines[i])
		}
		if !isCommand {
			continue
		}
		body := ""
		for ; i+1 < len(lines) && strings.HasPrefix(lines[i+1], "  "); i++ {
			s.say("%s", lines[i+1])
			body += lines[i+1][2:] + "\n"
		}
		s.do(command, body)
	}
	return s.out.String()
}

func (s *scenario) do(command, body string) {
	verb, rest, _ := strings.Cut(command, " ")
	for _, set := range []func(verb, rest, body string) (bool, error){s.arrange, s.act, s.look} {
		if known, err := set(verb, rest, body); known {
			if err != nil {
				s.say("refused: %s", strings.ReplaceAll(err.Error(), "\n", " | "))
			}
			return
		}
	}
	s.t.Fatalf("unknown command %q", command)
}

func (s *scenario) must(err error) {
	if err != nil {
		s.t.Fatalf("%v\nafter:\n%s", err, s.out.String()[max(0, s.out.Len()-1500):])
	}
}

func (s *scenario) data(text string) any {
	v, err := value.Decode([]byte(text))
	s.must(err)
	return v
}

func (s *scenario) duration(text string) time.Duration {
	d, err := expression.Duration(text)
	s.must(err)
	return d
}

// arrange has the commands that set the scene.
func (s *scenario) arrange(verb, rest, body string) (bool, error) {
	first, others, _ := strings.Cut(rest, " ")
	switch verb {
	case "playbook":
		s.playbooks[rest] = body
	case "plan":
		s.begin(rest, body)
	case "policy":
		match, err := expression.Compile(others)
		s.must(err)
		s.policy = append(s.policy, approvals.Rule{Action: approvals.Action(first), Match: match})
	case "point":
		s.points[first] = s.data(others)
	case "lock":
		s.locked[rest] = true
	case "clock":
		s.now = s.now.Add(s.duration(rest))
	case "stateful":
		s.stateful = true
	case "reconnect":
		s.session++
	case "sleep":
		s.sleep(s.live, s.duration(rest))
	case "change":
		s.change(rest)
	default:
		return s.prepare(verb, rest), nil
	}
	return true, nil
}

func (s *scenario) begin(options, text string) {
	s.catalog, s.script = usualCatalog(), script{}
	plan, err := compile(text, s.playbooks, s.catalog)
	s.must(err)
	pinned := pin(text)
	options, pinned.ReadOnly = strings.CutPrefix(options, "read-only")
	options, pinned.Confirm = strings.CutPrefix(options, "confirm")
	pinned.Site = value.Object{"timezone": "a"}
	pinned.Inputs, err = plan.CheckInputs(s.data(cmp.Or(options, "{}")).(map[string]any))
	s.must(err)
	s.world = newWorld(plan, pinned)
}

// change makes the server another one, or gives it another profile or other schemas.
func (s *scenario) change(what string) {
	switch what {
	case "identity":
		s.identity = "site 2"
	case "profile":
		s.catalog = newCatalog("# edited\n", "")
	case "schema":
		s.catalog = newCatalog("", `, "extra": {}`)
	}
	var err error
	s.plan, err = compile(s.load().Pinned.Source.Text, s.playbooks, s.catalog)
	s.must(err)
}

// act has the commands that a person gives.
func (s *scenario) act(verb, rest, body string) (known bool, err error) {
	first, others, _ := strings.Cut(rest, " ")
	var events []engine.Event
	switch verb {
	case "drive", "restore":
		s.resume(rest == "yes", verb == "drive", s.run)
		s.report()
	case "preview":
		s.run(s.start(engine.ModePreview, false))
		s.report()
	case "approve":
		events, err = s.person().Approve(s.load(), s.choice(rest))
		s.sayGranted(events)
	case "reject":
		events, err = s.person().Reject(s.load(), rest)
	case "cancel":
		events, err = s.person().Cancel(s.load())
	case "answer":
		events, err = s.person().Answer(s.load(), others, first)
	case "settle":
		err = s.settle(others, engine.Outcome(first))
		if err == nil {
			s.report()
		}
	case "edit":
		err = s.edit(rest, body, "")
	case "from":
		err = s.edit(others, body, first)
	default:
		return false, nil
	}
	if stored := s.commit(events); s.live != nil {
		s.live.next.Events = append(s.live.next.Events, stored...)
	}
	return true, err
}

func (s *scenario) choice(what string) engine.Choice {
	switch what {
	case "all":
		return engine.Choice{All: true}
	case "as-first-shown":
		first := s.log[slices.IndexFunc(s.log, func(e engine.Event) bool { return e.Preview != nil })]
		return engine.Choice{All: true, Shown: first.Preview.Digest()}
	}
	return engine.Choice{Step: what}
}

// edit takes a whole new text, "OLD => NEW", or new inputs as JSON.
func (s *scenario) edit(change, body, from string) error {
	pinned := *s.load().Pinned
	if old, replacement, found := strings.Cut(change, " => "); found {
		if !strings.Contains(pinned.Source.Text, old) {
			s.must(fmt.Errorf("the plan has no %q", old))
		}
		body = strings.Replace(pinned.Source.Text, old, replacement, 1)
	} else if change != "" {
		pinned.Inputs = s.data(change).(map[string]any)
	}
	pinned.Source.Text = cmp.Or(body, pinned.Source.Text)
	plan, err := compile(pinned.Source.Text, s.playbooks, s.catalog)
	s.must(err)
	revision, err := s.revise(plan, &pinned, from)
	if err == nil {
		s.say("kept %v, again %v", revision.Kept, revision.Again)
	}
	return err
}
