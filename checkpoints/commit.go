package checkpoints

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"nmcp/engine"
	"nmcp/internal/database"
)

// usualEventSize is a little over the mean length of a write's events, in bytes.
const usualEventSize = 320

// encodeEvents returns one line of JSON for each event.
func encodeEvents(events []engine.Event) (string, error) {
	var lines strings.Builder
	lines.Grow(len(events) * usualEventSize)
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for i := range events {
		if err := encoder.Encode(&events[i]); err != nil {
			return "", err
		}
	}
	return lines.String(), nil
}

// decodeEvents goes line by line, since a json.Decoder would buffer a large result several times over.
func decodeEvents(lines string, handle func(engine.Event)) error {
	for line := range strings.Lines(lines) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var event engine.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			return err
		}
		handle(event)
	}
	return nil
}

// read calls handle for the events that were committed since the last read.
func (r *Run) read(q database.Querier, handle func(engine.Event)) error {
	var seq int64
	var lines string
	return database.Each(q, "SELECT seq, events FROM commits WHERE run = ? AND seq > ? ORDER BY seq",
		[]any{r.State.ID, r.seen}, []any{&seq, &lines}, func() error {
			events, err := r.store.decodeCommit(r.State.ID, seq, lines)
			if err != nil && !r.salvaging {
				return err
			}
			r.Damage = cmp.Or(r.Damage, r.store.db.Explain(err))
			for _, event := range events {
				handle(event)
			}
			r.seen = seq
			return nil
		})
}

// News returns what other processes have recorded, for the driver to apply.
func (r *Run) News() (news []engine.Event, err error) {
	err = r.read(r.store.db, func(event engine.Event) { news = append(news, event) })
	return news, r.store.db.Explain(err)
}

// Commit stores the driver's events, which it has applied already, and
// returns any News that came before them.
func (r *Run) Commit(events []engine.Event) (news []engine.Event, err error) {
	if len(events) == 0 && r.storedStatus == r.State.Status {
		return nil, nil
	}
	err = r.transact(func(tx *sql.Tx) (tip, error) {
		return r.append(tx, events, func(event engine.Event) { news = append(news, event) })
	})
	return news, r.store.db.Explain(err)
}

// Record brings the state up to date, and stores what decide makes of it,
// with no other commit between the two.
func (r *Run) Record(decide func(*engine.State) ([]engine.Event, error)) error {
	var refusal error
	err := r.write(func(tx *sql.Tx) (events []engine.Event, err error) {
		if err := r.read(tx, r.State.Apply); err != nil {
			return nil, err
		}
		events, refusal = decide(r.State)
		if refusal != nil {
			return nil, nil
		}
		for _, event := range events {
			r.State.Apply(event)
		}
		return events, nil
	})
	return errors.Join(refusal, r.store.db.Explain(err))
}

// write appends the events that prepare returns. prepare must first read what
// other processes have committed, in the same transaction.
func (r *Run) write(prepare func(*sql.Tx) ([]engine.Event, error)) error {
	return r.transact(func(tx *sql.Tx) (tip, error) {
		events, err := prepare(tx)
		if err != nil {
			return tip{}, err
		}
		return r.append(tx, events, nil)
	})
}

// transact runs work in one transaction, and advances r's place in the log only if it commits.
func (r *Run) transact(work func(*sql.Tx) (tip, error)) error {
	var reached tip
	err := r.store.db.Transact(func(tx *sql.Tx) (err error) {
		reached, err = work(tx)
		return err
	})
	r.unsaved = err != nil
	if err != nil {
		return err
	}
	r.tip = reached
	r.seen = max(r.seen, reached.commit)
	r.storedStatus = r.State.Status
	return nil
}

// tip is the last commit and the last audit entry, of whichever run. Commit
// numbers are never used again, and no entry is added without a commit.
type tip struct {
	commit, audit int64
	hash          string
}

// append adds a commit, and its entries to the audit trail. It looks for news
// and for the trail's end only if anyone has committed since r last did.
func (r *Run) append(tx *sql.Tx, events []engine.Event, news func(engine.Event)) (tip, error) {
	lines, err := encodeEvents(events)
	if err == nil {
		err = r.updateSummary(tx)
	}
	if err == nil {
		err = addLinks(tx, r.State.ID, events)
	}
	if err != nil {
		return tip{}, err
	}
	next := commit{run: r.State.ID, events: lines, entries: auditEntries(r.State, events), spare: needsSpare(r.State, events)}
	reached, added, err := next.addAfter(tx, r.tip)
	if added || err != nil {
		return reached, err
	}
	// Another process has committed since.
	if news != nil {
		err = r.read(tx, news)
	}
	var found tip
	if err == nil {
		// The trail alone cannot give the next audit number: if its last entries
		// were deleted, using their numbers again would hide the gap.
		err = tx.QueryRow(`SELECT coalesce((SELECT max(seq) FROM commits), 0),
			max(coalesce((SELECT audited FROM commits ORDER BY seq DESC LIMIT 1), 0), coalesce((SELECT max(seq) FROM audit), 0)),
			coalesce((SELECT hash FROM audit ORDER BY seq DESC LIMIT 1), '')`).Scan(&found.commit, &found.audit, &found.hash)
	}
	if err == nil {
		found, _, err = next.addAfter(tx, found)
	}
	return found, err
}

// updateSummary brings the run's row in the runs table up to date.
func (r *Run) updateSummary(tx *sql.Tx) (err error) {
	if state := r.State; state.Status != r.storedStatus || state.Status != engine.Running {
		_, err = tx.Exec("UPDATE runs SET name = ?, status = ?, updated = ? WHERE id = ?",
			state.Pinned.Name, state.Status, state.Updated.UnixMilli(), state.ID)
		if err == nil {
			err = r.updateDetails(tx)
		}
	}
	if err == nil && r.State.Status.Final() {
		_, err = tx.Exec("DELETE FROM spares WHERE run = ?", r.State.ID)
	}
	return err
}

type commit struct {
	run, events string
	entries     []string
	// spare is set if a second copy is to be kept.
	spare bool
}

// addAfter adds the commit if it is not empty and the database still ends at last.
func (c commit) addAfter(tx *sql.Tx, last tip) (reached tip, added bool, err error) {
	if c.events == "" {
		return last, false, nil
	}
	audited := last.audit + int64(len(c.entries))
	// If the database has moved on, the run is null and the row is ignored. INSERT with SELECT would copy the events through a temporary table.
	result, err := tx.Exec("INSERT OR IGNORE INTO commits VALUES (?1 + 1, (SELECT ?2 WHERE ?1 = coalesce((SELECT max(seq) FROM commits), 0)), ?3, ?4)",
		last.commit, c.run, c.events, audited)
	if err != nil {
		return last, false, err
	}
	if rows, err := result.RowsAffected(); rows == 0 || err != nil {
		return last, false, err
	}
	last.commit++
	if c.spare {
		if _, err := tx.Exec("INSERT OR REPLACE INTO spares VALUES (?, ?, ?)", c.run, last.commit, c.events); err != nil {
			return last, false, err
		}
	}
	for _, entry := range c.entries {
		last.audit++
		last.hash = chain(last.hash, entry)
		if _, err := tx.Exec("INSERT INTO audit VALUES (?, ?, ?, ?)", last.audit, c.run, entry, last.hash); err != nil {
			return last, false, err
		}
	}
	return last, true, nil
}
