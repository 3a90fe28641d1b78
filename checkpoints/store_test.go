package checkpoints

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// open opens the store in dir. A second store on the same dir stands for another process.
func open(t *testing.T, dir string) *Store {
	t.Helper()
	store, err := Open(dir)
	check(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v; want one with %q", err, text)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v; want %#v", what, got, want)
	}
}

func execSQL(t *testing.T, s *Store, statements string) {
	t.Helper()
	_, err := s.db.Exec(statements)
	check(t, err)
}

func pinned() engine.Event {
	return engine.Event{Kind: engine.KindPinned, At: noon, Pinned: &engine.Pinned{Name: "Test the fans"}}
}

func resumed() engine.Event {
	return engine.Event{Kind: engine.KindResumed, At: noon, Servers: map[string]engine.Binding{"station": {Identity: "Tower"}}}
}

func stopped(status engine.Status) engine.Event {
	return engine.Event{Kind: engine.KindStopped, At: noon.Add(time.Minute), Status: status}
}

func cancelled() engine.Event { return engine.Event{Kind: engine.KindCancelled, At: noon, By: "ana"} }

// intended is the intent to write to a target, in a step of the same name.
func intended(target string) engine.Event {
	write := &approvals.Write{Step: target, Server: "station", Tool: "set", Args: value.Object{"to": 1},
		Says: "Set " + target, Changes: []approvals.Change{{Target: target}}}
	return engine.Event{Kind: engine.KindIntended, At: noon, Step: target,
		Intent: &engine.Intent{Write: write, Grant: &approvals.Grant{By: "ana", How: approvals.ByYes}}}
}

func applied(target string) engine.Event {
	return engine.Event{Kind: engine.KindResolved, At: noon, Step: target, Outcome: engine.Applied}
}

func create(t *testing.T, s *Store) *Run {
	t.Helper()
	run, err := s.Create(pinned())
	check(t, err)
	return run
}

func load(t *testing.T, s *Store, id string) *Run {
	t.Helper()
	run, err := s.Load(id)
	check(t, err)
	return run
}

// apply does what the engine does before a driver commits.
func apply(run *Run, events ...engine.Event) []engine.Event {
	for i, event := range events {
		events[i] = run.State.Annotate(event)
		run.State.Apply(event)
	}
	return events
}

func drive(t *testing.T, run *Run, events ...engine.Event) (news []engine.Event) {
	t.Helper()
	news, err := run.Commit(apply(run, events...))
	check(t, err)
	return news
}

// finished stores a run that made one write, and so has two audit entries.
func finished(t *testing.T, s *Store) *Run {
	t.Helper()
	run := create(t, s)
	drive(t, run, resumed(), intended("fan"))
	drive(t, run, applied("fan"))
	drive(t, run, stopped(engine.Done))
	return run
}

func record(run *Run, events ...engine.Event) error {
	return run.Record(func(*engine.State) ([]engine.Event, error) { return events, nil })
}

func kinds(events []engine.Event) string {
	var names []string
	for _, event := range events {
		names = append(names, string(event.Kind))
	}
	return strings.Join(names, " ")
}

func history(t *testing.T, s *Store, id string) string {
	t.Helper()
	var events []engine.Event
	_, err := s.History(id, func(event engine.Event) { events = append(events, event) })
	check(t, err)
	return kinds(events)
}

func TestACommittedRunLoadsInAnotherProcess(t *testing.T) {
	dir := t.TempDir()
	run := create(t, open(t, dir))
	id := run.State.ID
	result := value.Some(map[string]any{"count": 1<<53 + 1, "note": "<two>\nlines"})
	drive(t, run, resumed(), engine.Event{Kind: engine.KindEnded, At: noon, Step: "read", End: &engine.End{Status: engine.StepDone, Result: result}})
	drive(t, run, stopped(engine.Done))

	other := open(t, dir)
	equal(t, "history", history(t, other, id), "pinned resumed ended stopped")
	equal(t, "steps", load(t, other, id).State.Steps(), run.State.Steps())
	runs, err := other.Runs(0)
	check(t, err)
	equal(t, "runs", runs, []Summary{{ID: id, Name: "Test the fans", Status: engine.Done, Created: noon, Updated: noon.Add(time.Minute)}})
}

func TestListsFollowTheStatus(t *testing.T) {
	s := open(t, t.TempDir())
	draft, running, done := create(t, s), create(t, s), finished(t, s)
	drive(t, running, resumed())

	unfinished, err := s.Unfinished()
	check(t, err)
	if len(unfinished) != 1 || unfinished[0].ID != running.State.ID {
		t.Errorf("unfinished: got %v; want only %s", unfinished, running.State.ID)
	}
	newest, err := s.Runs(1)
	check(t, err)
	if len(newest) != 1 || newest[0].ID != done.State.ID {
		t.Errorf("newest: got %v; want only %s", newest, done.State.ID)
	}
	for run, want := range map[*Run]bool{draft: false, running: true, done: true} {
		started, err := s.Started(run.State.ID)
		check(t, err)
		equal(t, "started when "+string(run.State.Status), started, want)
	}
}

func TestFindTakesAnUnambiguousPrefix(t *testing.T) {
	s := open(t, t.TempDir())
	execSQL(t, s, "INSERT INTO runs VALUES ('abc23456', '', '', 0, 0, 0), ('abd23456', '', '', 0, 0, 0)")
	id, err := s.Find(" ABC ")
	check(t, err)
	equal(t, "ID", id, "abc23456")
	for prefix, want := range map[string]error{"ab": ErrAmbiguous, "abe": ErrNoRun, "": ErrNoRun, "a%": ErrNoRun} {
		if _, err := s.Find(prefix); !errors.Is(err, want) {
			t.Errorf("Find(%q): got %v; want %v", prefix, err, want)
		}
	}
}

func TestTheDriverLearnsOnceOfWhatOthersRecord(t *testing.T) {
	dir := t.TempDir()
	s, other := open(t, dir), open(t, dir)
	run := create(t, s)
	drive(t, run, resumed())
	person := load(t, other, run.State.ID)
	news := func() string {
		events, err := run.News()
		check(t, err)
		return kinds(events)
	}

	check(t, record(person, engine.Event{Kind: engine.KindRejected, At: noon}))
	finished(t, other)
	equal(t, "news", news(), "rejected")
	equal(t, "news again", news(), "")

	check(t, record(person, cancelled()))
	equal(t, "news at a commit", kinds(drive(t, run, intended("fan"))), "cancelled")
	equal(t, "news after it", news(), "")
	equal(t, "history", history(t, s, run.State.ID), "pinned resumed rejected cancelled intended")
}

func TestRecordDecidesOnTheLatestState(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	run := create(t, s)
	stale := load(t, open(t, dir), run.State.ID)
	drive(t, run, resumed(), stopped(engine.Done))

	err := stale.Record(func(state *engine.State) ([]engine.Event, error) {
		return []engine.Event{cancelled()}, fmt.Errorf("the run is %s", state.Status)
	})
	wantError(t, err, "the run is done")
	equal(t, "history after a refusal", history(t, s, run.State.ID), "pinned resumed stopped")
}

func TestAFailedCommitStoresNothingAndCanBeRepeated(t *testing.T) {
	s := open(t, t.TempDir())
	run := create(t, s)
	// The audit entry is the last thing that a commit writes.
	execSQL(t, s, "CREATE TRIGGER no_room BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END")
	events := apply(run, resumed(), intended("fan"))
	_, err := run.Commit(events)
	wantError(t, err, "free some disk space")
	equal(t, "unsaved", run.Unsaved(), true)
	equal(t, "history", history(t, s, run.State.ID), "pinned")
	started, err := s.Started(run.State.ID)
	check(t, err)
	equal(t, "started", started, false)

	execSQL(t, s, "DROP TRIGGER no_room")
	_, err = run.Commit(events)
	check(t, err)
	equal(t, "unsaved", run.Unsaved(), false)
	equal(t, "history", history(t, s, run.State.ID), "pinned resumed intended")
	equal(t, "audit entries", verified(t, s), 1)
}

func TestADamagedOrNewerDatabaseIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	run := finished(t, s)
	execSQL(t, s, "UPDATE commits SET events = substr(events, 1, 20) WHERE seq = 2")
	_, err := s.Load(run.State.ID)
	wantError(t, err, "commit 2 of run "+run.State.ID+" is malformed")

	execSQL(t, s, "PRAGMA user_version = 99")
	_, err = Open(dir)
	wantError(t, err, "upgrade nmcp")
}

func TestOneProcessAtATimeClaimsARun(t *testing.T) {
	dir := t.TempDir()
	s, other := open(t, dir), open(t, dir)
	claim, err := s.Claim("abc23456")
	check(t, err)
	equal(t, "driven", other.Driven("abc23456"), true)
	equal(t, "another run driven", other.Driven("abd23456"), false)
	_, err = other.Claim("abc23456")
	wantError(t, err, "(pid ")
	equal(t, "matches ErrDriven", errors.Is(err, ErrDriven), true)

	claim.Release()
	equal(t, "driven after release", other.Driven("abc23456"), false)
	claim, err = other.Claim("abc23456")
	check(t, err)
	claim.Release()
}

func reserve(run *Run, targets ...string) error {
	return run.Reserve(&engine.Reservation{Targets: targets, Keep: true})
}

func TestOneRunAtATimeReservesATarget(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	first, second := create(t, s), create(t, open(t, dir))
	check(t, reserve(first, "fan"))
	check(t, reserve(first, "fan"))
	wantError(t, reserve(second, "pump", "fan"), "run "+first.State.ID+" holds")
	wantError(t, second.Reserve(&engine.Reservation{Targets: []string{"fan"}}), "holds")
	check(t, second.Reserve(&engine.Reservation{Targets: []string{"valve"}}))
	holders, err := s.Holders()
	check(t, err)
	equal(t, "holders after a refusal and a mere check", holders, []string{first.State.ID})

	check(t, second.Free([]string{"fan"}))
	wantError(t, reserve(second, "fan"), "holds")
	check(t, first.Free([]string{"fan"}))
	check(t, reserve(second, "fan"))
}

func TestFreeUnheldKeepsWhatTheLogShowsAsHeld(t *testing.T) {
	s := open(t, t.TempDir())
	crashed, other := create(t, s), create(t, s)
	check(t, reserve(crashed, "fan", "pump"))
	override := intended("fan")
	override.Intent.Write.Temporary = true
	drive(t, crashed, resumed(), override)

	check(t, load(t, s, crashed.State.ID).FreeUnheld())
	check(t, reserve(other, "pump"))
	wantError(t, reserve(other, "fan"), "holds")
}

func TestAMirrorCopiesEachEventOnce(t *testing.T) {
	const id = "abc23456"
	dir := t.TempDir()
	s := open(t, dir)
	remote := []engine.Event{pinned(), resumed(), intended("fan"), applied("fan"), stopped(engine.Done)}
	// A position here has one x for each event that has been copied.
	copyUpTo := func(run *Run, n int) string {
		news, err := run.Mirror(func(position string) ([]engine.Event, string, error) {
			return remote[len(position):n], strings.Repeat("x", n), nil
		})
		check(t, err)
		return kinds(news)
	}
	first, second := load(t, s, id), load(t, open(t, dir), id)
	equal(t, "first copy", copyUpTo(first, 3), "pinned resumed intended")
	_, err := first.Mirror(func(string) ([]engine.Event, string, error) { return remote[3:], "xxxxx", errors.New("no answer") })
	wantError(t, err, "no answer")
	equal(t, "another process's copy", copyUpTo(second, 5), "pinned resumed intended resolved stopped")
	equal(t, "catching up", copyUpTo(first, 5), "resolved stopped")
	equal(t, "history", history(t, s, id), kinds(remote))
	equal(t, "trail", actions(t, s, id), "sent applied")

	equal(t, "pruned", prune(t, s, id), []string{id})
	position, err := s.Position(id)
	check(t, err)
	equal(t, "position after pruning", position, "xxxxx")
}

func prune(t *testing.T, s *Store, ids ...string) []string {
	t.Helper()
	pruned, err := s.Prune(ids)
	check(t, err)
	return pruned
}

func TestPruneDeletesOnlyFinishedRunsThatHoldNothing(t *testing.T) {
	s := open(t, t.TempDir())
	draft, failed, holding, done := create(t, s), create(t, s), finished(t, s), finished(t, s)
	drive(t, failed, resumed(), stopped(engine.Failed))
	check(t, reserve(holding, "fan"))
	id := done.State.ID

	equal(t, "pruned", prune(t, s, draft.State.ID, failed.State.ID, holding.State.ID, id), []string{id})
	equal(t, "its history", history(t, s, id), "")
	equal(t, "another's history", history(t, s, failed.State.ID), "pinned resumed stopped")
	_, err := s.Find(id)
	equal(t, "matches ErrNoRun", errors.Is(err, ErrNoRun), true)
	_, err = s.FindAudited(id)
	check(t, err)
	equal(t, "its trail", actions(t, s, id), "sent applied")
	equal(t, "audit entries", verified(t, s), 4)
}

func TestPruningTheNewestRunHidesNoNewsFromADriver(t *testing.T) {
	s := open(t, t.TempDir())
	done, live := create(t, s), create(t, s)
	drive(t, live, resumed())
	drive(t, done, resumed(), stopped(engine.Done))
	// Recording nothing moves the driver's place in the log to the other run's commit.
	check(t, record(live))
	prune(t, s, done.State.ID)
	check(t, record(load(t, s, live.State.ID), cancelled()))

	equal(t, "news", kinds(drive(t, live, intended("fan"))), "cancelled")
	equal(t, "audit entries", verified(t, s), 2)
}

func TestFleetsListsOnlyRunsWithMembers(t *testing.T) {
	s := open(t, t.TempDir())
	finished(t, s)
	event := pinned()
	event.Pinned.Fleet = &engine.Fleet{Members: []engine.Member{{Server: "north", ID: "abc23456"}}, Parallel: 2}
	run, err := s.Create(event)
	check(t, err)
	fleets, err := s.Fleets()
	check(t, err)
	equal(t, "fleets", fleets, map[string]*engine.Fleet{run.State.ID: event.Pinned.Fleet})
}

func TestAnAbridgedRunKeepsFailuresUntilItsLogGrows(t *testing.T) {
	s := open(t, t.TempDir())
	short, long := finished(t, s), create(t, s)
	item := func(key any, status engine.StepStatus) engine.Event {
		return engine.Event{Kind: engine.KindEnded, At: noon, Step: fmt.Sprintf("boxes[%v]", key), End: &engine.End{Status: status}}
	}
	events := []engine.Event{resumed()}
	for i := range itemsKept + 5 {
		events = append(events, item(i, engine.StepDone))
	}
	drive(t, long, append(events, item("last", engine.StepFailed), stopped(engine.Done))...)
	abridged := func(run *Run) (*engine.State, int) {
		short, err := s.Abridged(run.State.ID)
		check(t, err)
		if short == nil {
			return nil, 0
		}
		return short.State, short.Omitted
	}
	check(t, short.Abridge())
	check(t, long.Abridge())

	if state, _ := abridged(short); state != nil {
		t.Error("a short run was abridged")
	}
	state, omitted := abridged(long)
	if state == nil {
		t.Fatal("a long run was not abridged")
	}
	equal(t, "omitted", omitted, 5)
	equal(t, "steps", len(state.Steps()), len(load(t, s, long.State.ID).State.Steps())-5)
	equal(t, "has the failure", slices.ContainsFunc(state.Steps(), func(step engine.StepRecord) bool { return step.Address == "boxes[last]" }), true)

	check(t, record(long, cancelled()))
	if state, _ := abridged(long); state != nil {
		t.Error("the short form is still used after the log has grown")
	}
}
