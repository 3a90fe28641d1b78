package checkpoints

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/secret"
	"nmcp/internal/value"
	"nmcp/schemas"
)

const dropTriggers = "DROP TRIGGER audit_no_update; DROP TRIGGER audit_no_delete;"

func trail(t *testing.T, s *Store, id string) (entries []AuditEntry) {
	t.Helper()
	check(t, s.Audit(id, func(entry AuditEntry) error {
		entries = append(entries, entry)
		return nil
	}))
	return entries
}

func actions(t *testing.T, s *Store, id string) string {
	t.Helper()
	var names []string
	for _, entry := range trail(t, s, id) {
		names = append(names, entry.Action)
	}
	return strings.Join(names, " ")
}

// verified is the length of an audit trail that must be intact.
func verified(t *testing.T, s *Store) int64 {
	t.Helper()
	entries, _, err := s.VerifyAudit()
	check(t, err)
	return entries
}

func TestTheTrailSaysWhatWasWrittenWithoutSecrets(t *testing.T) {
	s := open(t, t.TempDir())
	finished(t, s)
	run := create(t, s)
	intent, outcome := intended("fan"), applied("fan")
	intent.Intent.Write.Args = value.Object{"pin": secret.Reference("PIN", "n0nce")}
	intent.Intent.Write.Changes[0] = approvals.Change{Target: "fan", Before: value.Some(40), Probe: &schemas.Probe{Becomes: value.Some(80)}}
	outcome.Seen = value.Object{"fan": 79.5}
	drive(t, run, resumed(), intent, outcome)

	entries := trail(t, s, run.State.ID)
	if len(entries) != 2 {
		t.Fatalf("got %v; want two entries", entries)
	}
	equal(t, "the intent", entries[0], AuditEntry{Seq: 3, At: noon, Run: run.State.ID, Action: "sent", How: approvals.ByYes,
		Step: "fan", Server: "station", Identity: "Tower", Tool: "set", Args: value.Object{"pin": "***"}, Says: "Set fan",
		Old: value.Some(40), New: value.Some(80), Hash: entries[0].Hash})
	equal(t, "the value read back", entries[1].New, value.Some(79.5))
	equal(t, "every run's trail", actions(t, s, ""), "sent applied sent applied")
	_, head, err := s.VerifyAudit()
	check(t, err)
	equal(t, "head", head, entries[1].Hash)
}

func TestProcessesThatCommitAtOnceKeepOneChain(t *testing.T) {
	const processes, writes = 3, 5
	dir := t.TempDir()
	errs := make([]error, processes)
	var group sync.WaitGroup
	for i := range processes {
		run := create(t, open(t, dir))
		group.Go(func() {
			for n := range writes {
				_, err := run.Commit(apply(run, intended(fmt.Sprint("fan", n))))
				errs[i] = errors.Join(errs[i], err)
			}
		})
	}
	group.Wait()
	check(t, errors.Join(errs...))
	equal(t, "audit entries", verified(t, open(t, dir)), processes*writes)
}

func TestTheTrailIsAppendOnly(t *testing.T) {
	s := open(t, t.TempDir())
	finished(t, s)
	for _, statement := range []string{"DELETE FROM audit", "UPDATE audit SET run = ''"} {
		_, err := s.db.Exec(statement)
		wantError(t, err, "append-only")
	}
}

func TestVerifyAuditFindsTampering(t *testing.T) {
	for name, c := range map[string]struct{ statement, want string }{
		"edited":          {"UPDATE audit SET entry = replace(entry, 'fan', 'pump') WHERE seq = 2", "entry 2 does not match its hash"},
		"moved to a run":  {"UPDATE audit SET run = 'other' WHERE seq = 3", "entry 3 does not match its hash"},
		"deleted":         {"DELETE FROM audit WHERE seq = 2", "entry 2 is missing"},
		"renumbered":      {"DELETE FROM audit WHERE seq = 3; UPDATE audit SET seq = 3 WHERE seq = 4", "entry 3 does not match its hash"},
		"cut off the end": {"DELETE FROM audit WHERE seq = 4", "it ends at entry 3, and the runs' logs know of 4"},
		"emptied":         {"DELETE FROM audit", "it ends at entry 0"},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			finished(t, s)
			finished(t, s)
			execSQL(t, s, dropTriggers+c.statement)
			_, _, err := s.VerifyAudit()
			wantError(t, err, c.want)
		})
	}
}

func TestLaterUseDoesNotHideATrailThatWasCutShort(t *testing.T) {
	for name, use := range map[string]func(*testing.T, *Store, *engine.State){
		"another run": func(t *testing.T, s *Store, _ *engine.State) { finished(t, s) },
		"pruning":     func(t *testing.T, s *Store, cut *engine.State) { prune(t, s, cut.ID) },
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			run := finished(t, s)
			execSQL(t, s, dropTriggers+"DELETE FROM audit WHERE seq = 2")
			use(t, s, run.State)
			_, _, err := s.VerifyAudit()
			wantError(t, err, "tampered with")
		})
	}
}
