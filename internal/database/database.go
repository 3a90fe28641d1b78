// Package database opens a versioned SQLite file that any number of processes
// share. Every commit is synced to disk before it returns.
package database

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	_ "github.com/mattn/go-sqlite3" // the driver
)

// DB is an open file.
type DB struct {
	*sql.DB
	Path string
	// writing queues this process's transactions, which SQLite would make poll.
	writing sync.Mutex
	// unwritable is why the file could be opened only for reading, if so.
	unwritable error
}

// Open opens the file at path, and creates it, its folder and a locks folder
// beside it, private to the user, if need be. migrations takes it from each
// format version to the next.
func Open(path string, migrations []string) (*DB, error) {
	db := &DB{Path: path}
	err := db.open(migrations)
	if err == nil {
		return db, nil
	}
	if db.DB != nil {
		db.Close()
	}
	if isUnwritable(err) && db.openToRead(len(migrations)) {
		db.unwritable = err
		return db, nil
	}
	return nil, db.Explain(err)
}

// openToRead opens the file with no write to the disk, which may be full or
// read-only, so that what a crash left held can still be found.
func (db *DB) openToRead(newest int) bool {
	// SQLite reads the write-ahead log only if its index may stay in memory. With no log, the file is all there is.
	queries := []string{"mode=ro&readonly_shm=1"}
	if log, err := os.Stat(db.Path + "-wal"); err != nil || log.Size() == 0 {
		queries = append(queries, "mode=ro&immutable=1")
	}
	for _, query := range queries {
		if err := db.connect(query); err != nil {
			return false
		}
		if version, err := db.version(newest); err == nil && version > 0 {
			return true
		}
		db.Close()
	}
	return false
}

func (db *DB) connect(query string) (err error) {
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(db.Path), RawQuery: query}
	db.DB, err = sql.Open("sqlite3", address.String())
	return err
}

func (db *DB) locks() string { return filepath.Join(filepath.Dir(db.Path), "locks") }

func (db *DB) open(migrations []string) error {
	if err := os.MkdirAll(db.locks(), 0o700); err != nil {
		return err
	}
	// Opening a file that exists would, on closing it, drop SQLite's locks on it in this process.
	file, err := os.OpenFile(db.Path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	if err := db.connect("_synchronous=FULL&_txlock=immediate&_busy_timeout=30000&_stmt_cache_size=16"); err != nil {
		return err
	}
	if version, err := db.version(len(migrations)); version == len(migrations) || err != nil {
		return err
	}
	return db.migrate(migrations)
}

func (db *DB) version(newest int) (int, error) {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if version > newest {
		return 0, fmt.Errorf("it is in format %d, from a newer nmcp; this one reads up to format %d, so upgrade nmcp", version, newest)
	}
	return version, nil
}

func (db *DB) migrate(migrations []string) error {
	// Turning on WAL does not wait for other processes, so they take turns here.
	turn := flock.New(filepath.Join(db.locks(), "migrate"))
	if err := turn.Lock(); err != nil {
		return err
	}
	defer turn.Close()
	version, err := db.version(len(migrations))
	if err != nil {
		return err
	}
	if _, err := db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return db.Transact(func(tx *sql.Tx) error {
		for _, migration := range migrations[version:] {
			if _, err := tx.Exec(migration); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

// Check has SQLite look for damage.
func (db *DB) Check() error {
	var verdict string
	err := db.QueryRow("PRAGMA quick_check(1)").Scan(&verdict)
	if err == nil && verdict != "ok" {
		err = errors.New("it is damaged: " + verdict)
	}
	return db.Explain(cmp.Or(err, db.unwritable))
}

// Transact commits what work does, unless it fails.
func (db *DB) Transact(work func(*sql.Tx) error) error {
	if db.unwritable != nil {
		return db.unwritable
	}
	db.writing.Lock()
	defer db.writing.Unlock()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // The cause matters more, and SQLite may have rolled back already.
		return err
	}
	return tx.Commit()
}

// Explain names the database in an error from it.
func (db *DB) Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the database %s: %w%s", db.Path, err, remedy(err))
}

// Querier is a database or a transaction.
type Querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// Each runs a query and scans every row into fields before it calls row.
func Each(q Querier, query string, args, fields []any, row func() error) error {
	rows, err := q.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := row(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Column runs a query of one column.
func Column[T any](q Querier, query string, args ...any) ([]T, error) {
	var values []T
	var v T
	err := Each(q, query, args, []any{&v}, func() error {
		values = append(values, v)
		return nil
	})
	return values, err
}
