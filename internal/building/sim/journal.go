package sim

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	_ "github.com/mattn/go-sqlite3" // the driver

	"nmcp/internal/building/sim/service"
)

const formatVersion = 1

const schema = `
	CREATE TABLE station (secret TEXT NOT NULL, clock_offset INTEGER NOT NULL);
	CREATE TABLE journal (number INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, entry TEXT NOT NULL);`

// entry is a new building, a change, a restart, or none of them: a note that the station was in use.
type entry struct {
	at      time.Time
	Reset   *Scenario       `json:"reset,omitempty"`
	Change  *service.Change `json:"change,omitempty"`
	Restart bool            `json:"restart,omitempty"`
}

// journal holds a reset and every entry since. Replaying them gives the station.
type journal struct {
	db        *sql.DB
	dir       string
	secret    string
	headQuery *sql.Stmt
}

func openJournal(dir string) (*journal, error) {
	j := &journal{dir: dir}
	if err := j.open(); err != nil {
		if j.db != nil {
			_ = j.db.Close() // the first error is the one to report
		}
		return nil, j.failed(err)
	}
	return j, nil
}

func (j *journal) open() (err error) {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	// SQLite does not wait for another process while it switches a new file to WAL.
	lock := flock.New(filepath.Join(j.dir, "station.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	// A commit at NORMAL outlives a killed process, and costs no disk flush.
	const settings = "?_journal_mode=WAL&_synchronous=NORMAL&_txlock=immediate&_busy_timeout=30000"
	path := url.PathEscape(filepath.Join(j.dir, "station.db"))
	j.db, err = sql.Open("sqlite3", "file:"+path+settings)
	if err != nil {
		return err
	}
	j.db.SetMaxOpenConns(1)
	if err := j.prepare(); err != nil {
		return err
	}
	if err := j.db.QueryRow(`SELECT secret FROM station`).Scan(&j.secret); err != nil {
		return err
	}
	j.headQuery, err = j.db.Prepare(`SELECT clock_offset, (SELECT max(number) FROM journal) FROM station`)
	return err
}

func (j *journal) prepare() error {
	var version int
	if err := j.db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version == formatVersion {
		return err
	}
	if version != 0 {
		return fmt.Errorf("it has format %d, from a newer nmcp; upgrade, or delete the folder", version)
	}
	return j.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec(fmt.Sprintf(`%s PRAGMA user_version = %d`, schema, formatVersion)); err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT INTO station VALUES (?, 0)`, rand.Text()); err != nil {
			return err
		}
		_, err := insert(tx.Exec, entry{at: virtual(0), Reset: &Scenario{}})
		return err
	})
}

func (j *journal) transact(work func(*sql.Tx) error) error {
	tx, err := j.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func insert(exec func(string, ...any) (sql.Result, error), e entry) (int64, error) {
	data, err := json.Marshal(e)
	if err != nil {
		return 0, err
	}
	result, err := exec(`INSERT INTO journal (at, entry) VALUES (?, ?)`, e.at.UnixMilli(), string(data))
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

func (j *journal) append(e entry) (int64, error) {
	number, err := insert(j.db.Exec, e)
	return number, j.failed(err)
}

func (j *journal) reset(scenario Scenario) error {
	return j.failed(j.transact(func(tx *sql.Tx) error {
		var offset time.Duration
		if err := tx.QueryRow(`SELECT clock_offset FROM station`).Scan(&offset); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM journal`); err != nil {
			return err
		}
		_, err := insert(tx.Exec, entry{at: virtual(offset), Reset: &scenario})
		return err
	}))
}

// head returns the clock's offset and the number of the last entry.
func (j *journal) head() (offset time.Duration, number int64, err error) {
	err = j.headQuery.QueryRow().Scan(&offset, &number)
	return offset, number, j.failed(err)
}

func (j *journal) advance(offset time.Duration) error {
	_, err := j.db.Exec(`UPDATE station SET clock_offset = ?1 WHERE clock_offset < ?1`, int64(offset))
	return j.failed(err)
}

func (j *journal) each(after, through int64, visit func(int64, entry) error) error {
	rows, err := j.db.Query(`SELECT number, at, entry FROM journal WHERE number > ? AND number <= ? ORDER BY number`, after, through)
	if err != nil {
		return j.failed(err)
	}
	defer rows.Close()
	for rows.Next() {
		var number, at int64
		var data []byte
		if err := rows.Scan(&number, &at, &data); err != nil {
			return j.failed(err)
		}
		e := entry{at: time.UnixMilli(at)}
		if err := json.Unmarshal(data, &e); err != nil {
			return j.failed(err)
		}
		if err := visit(number, e); err != nil {
			return j.failed(err)
		}
	}
	return j.failed(rows.Err())
}

func (j *journal) close() error { return j.failed(errors.Join(j.headQuery.Close(), j.db.Close())) }

func (j *journal) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the simulated station in %s: %w", j.dir, err)
}
