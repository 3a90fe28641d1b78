package checkpoints

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/database"
	"nmcp/internal/secret"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// AuditEntry is one line of the audit trail.
type AuditEntry struct {
	Seq       int64          `json:"seq,omitempty"`
	At        time.Time      `json:"at"`
	Run       string         `json:"run"`
	Simulated bool           `json:"simulated,omitempty"`
	Action    string         `json:"action"`
	By        string         `json:"by,omitempty"`
	How       string         `json:"how,omitempty"`
	Step      string         `json:"step,omitempty"`
	Server    string         `json:"server,omitempty"`
	Identity  string         `json:"identity,omitempty"`
	Tool      string         `json:"tool,omitempty"`
	Args      value.Object   `json:"args,omitempty"`
	Says      string         `json:"says,omitempty"`
	Old       value.Optional `json:"old,omitzero"`
	New       value.Optional `json:"new,omitzero"`
	Note      string         `json:"note,omitempty"`
	// Target and Change put Old and New in people's words, where the profile has any.
	Target string `json:"target,omitempty"`
	Change string `json:"change,omitempty"`
	// Hash is the SHA-256 of the hash before it and this entry's stored text.
	Hash string `json:"hash,omitempty"`
}

// auditActions maps each kind of event that is audited to its action. Where
// that is empty, the action is the event's outcome, such as "applied".
var auditActions = map[engine.Kind]string{
	engine.KindGranted: "approved", engine.KindRejected: "rejected", engine.KindCancelled: "cancelled",
	engine.KindAnswered: "answered", engine.KindRevised: "edited", engine.KindIntended: "sent",
	engine.KindRestoring: "undo-sent", engine.KindStuck: "restore-failed",
	engine.KindRebound:  "confirmed",
	engine.KindResolved: "", engine.KindReleased: "",
}

func auditEntry(state *engine.State, e *engine.Event) AuditEntry {
	entry := AuditEntry{At: e.At, Run: state.ID, Simulated: state.Pinned.Simulated,
		Action: auditActions[e.Kind] + string(e.Outcome), By: e.By, How: e.How, Step: e.Step, Note: e.Reason, New: e.Value}
	write := e.Write
	if e.Hold != nil {
		write = e.Hold.Write
	}
	if write != nil {
		entry.Server, entry.Identity = write.Server, state.Servers[write.Server].Identity
		entry.Tool, entry.Args = write.Tool, write.Args
		entry.Says = write.Says
	}
	switch {
	case e.Kind == engine.KindRestoring:
		call := e.Hold.Change.Undo[e.Restore.Call]
		entry.Tool, entry.Args = call.Tool, call.Args
		entry.Old, entry.New = e.Hold.Written(), e.Hold.Change.Before
		entry.Says = "Undo: " + write.Says
	case e.Hold != nil:
		// New is what the target read afterwards.
		entry.Old = e.Hold.Written()
	case e.Kind == engine.KindResolved:
		entry.Old = write.Before()
		entry.New = write.Values(func(change approvals.Change) value.Optional {
			v, seen := e.Seen[change.Target]
			return value.Optional{Value: v, Set: seen}
		})
	case e.Write != nil:
		entry.Old, entry.New = write.Before(), write.After()
	}
	if shown := shownBy(e); shown != nil {
		entry.Target, entry.Change = shown.Name(), shown.Change()
	}
	if e.Grant != nil {
		entry.How = e.Grant.How
	}
	if e.Intent != nil {
		entry.How = e.Intent.Grant.How
	}
	return entry
}

// shownBy is nil for an outcome other than the intended one, which the words would not be true of.
func shownBy(e *engine.Event) *schemas.Shown {
	switch {
	case e.Hold != nil && (e.Kind == engine.KindRestoring || e.Outcome == engine.Restored):
		return e.Hold.Shown()
	case e.Hold == nil && e.Write != nil && (e.Kind != engine.KindResolved || e.Outcome == engine.Applied):
		return e.Write.Shown()
	}
	return nil
}

func chain(previous, entry string) string {
	// The buffer stays on the stack, and most entries fit in it.
	text := append(make([]byte, 0, 1024), previous...)
	text = append(text, '\n')
	sum := sha256.Sum256(append(text, entry...))
	return hex.EncodeToString(sum[:])
}

// auditEntries is the stored text of the events' entries.
func auditEntries(state *engine.State, events []engine.Event) (entries []string) {
	for i := range events {
		if _, audited := auditActions[events[i].Kind]; audited {
			entries = append(entries, secret.Mask(value.JSON(auditEntry(state, &events[i]))))
		}
	}
	return entries
}

// Audit calls handle for each entry of a run, the oldest first. An empty id means every run.
func (s *Store) Audit(id string, handle func(AuditEntry) error) error {
	var seq int64
	var text, hash string
	return s.db.Explain(database.Each(s.db, "SELECT seq, entry, hash FROM audit WHERE ?1 IN ('', run) ORDER BY seq",
		[]any{id}, []any{&seq, &text, &hash}, func() error {
			var entry AuditEntry
			if err := json.Unmarshal([]byte(text), &entry); err != nil {
				return fmt.Errorf("audit entry %d is malformed: %w", seq, err)
			}
			entry.Seq, entry.Hash = seq, hash
			return handle(entry)
		}))
}

// VerifyAudit checks the whole chain, and returns its length and last hash.
func (s *Store) VerifyAudit() (entries int64, head string, err error) {
	// Read first, so that entries which are added meanwhile cannot look missing.
	var expected int64
	if err := s.db.QueryRow("SELECT coalesce(max(audited), 0) FROM commits").Scan(&expected); err != nil {
		return 0, "", s.db.Explain(err)
	}
	var seq int64
	var run, text, hash string
	var broken error
	err = database.Each(s.db, "SELECT seq, run, entry, hash FROM audit ORDER BY seq", nil, []any{&seq, &run, &text, &hash}, func() error {
		var entry struct{ Run string }
		entries++
		switch {
		case seq != entries:
			broken = fmt.Errorf("the audit trail has been tampered with: entry %d is missing", entries)
		case chain(head, text) != hash || json.Unmarshal([]byte(text), &entry) != nil || entry.Run != run:
			broken = fmt.Errorf("the audit trail has been tampered with: entry %d does not match its hash", seq)
		}
		head = hash
		return broken
	})
	switch {
	case broken != nil:
		return 0, "", broken
	case err == nil && entries < expected:
		return 0, "", fmt.Errorf("the audit trail has been tampered with: it ends at entry %d, and the runs' logs know of %d", entries, expected)
	}
	return entries, head, s.db.Explain(err)
}
