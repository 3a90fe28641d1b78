// Package checkpoints keeps runs in SQLite: an event log for each, the
// targets that they hold, the claim of the process that drives one, and the
// audit trail. Every commit is synced to disk before it returns.
package checkpoints

import (
	"path/filepath"

	"nmcp/internal/database"
)

// migrations takes a database from each format version to the next. Released
// entries never change.
var migrations = []string{`
CREATE TABLE runs (
	id        TEXT PRIMARY KEY,
	name      TEXT NOT NULL,
	status    TEXT NOT NULL,
	simulated INTEGER NOT NULL,
	created   INTEGER NOT NULL,
	updated   INTEGER NOT NULL
) STRICT;
CREATE TABLE commits (
	seq     INTEGER PRIMARY KEY,
	run     TEXT NOT NULL,
	events  TEXT NOT NULL,
	audited INTEGER NOT NULL
) STRICT;
CREATE INDEX commits_by_run ON commits (run);
CREATE INDEX commits_audited ON commits (audited) WHERE audited > 0;
CREATE TABLE holds (
	target TEXT PRIMARY KEY,
	run    TEXT NOT NULL
) STRICT;
CREATE TABLE audit (
	seq   INTEGER PRIMARY KEY,
	run   TEXT NOT NULL,
	entry TEXT NOT NULL,
	hash  TEXT NOT NULL
) STRICT;
CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TABLE abridged (
	run     TEXT PRIMARY KEY,
	upto    INTEGER NOT NULL,
	omitted INTEGER NOT NULL,
	events  TEXT NOT NULL
) STRICT;
CREATE TABLE mirrors (
	run      TEXT PRIMARY KEY,
	position TEXT NOT NULL
) STRICT;
`, `
CREATE TABLE IF NOT EXISTS spares (
	run    TEXT NOT NULL,
	seq    INTEGER NOT NULL,
	events TEXT NOT NULL,
	PRIMARY KEY (run, seq)
) STRICT;
`, `
CREATE TABLE IF NOT EXISTS details (
	run     TEXT PRIMARY KEY,
	details TEXT NOT NULL
) STRICT;
CREATE TABLE IF NOT EXISTS due (
	run  TEXT PRIMARY KEY,
	upto INTEGER NOT NULL,
	at   INTEGER NOT NULL
) STRICT;
CREATE TABLE IF NOT EXISTS links (
	run      TEXT PRIMARY KEY,
	kind     TEXT NOT NULL,
	original TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS links_by_original ON links (original);
INSERT OR IGNORE INTO links
SELECT run, iif(retest IS NULL, 'rollback', 'retest'), coalesce(retest, undone) FROM (
	SELECT run, iif(json_valid(line), line ->> '$.pinned.retest.of', NULL) AS retest, iif(json_valid(line), line ->> '$.pinned.rollback.of', NULL) AS undone
	FROM (SELECT run, substr(events, 1, instr(events || char(10), char(10))) AS line FROM commits
		WHERE seq IN (SELECT min(seq) FROM commits WHERE run != '' GROUP BY run) AND instr(events, '{"of":'))
) WHERE coalesce(retest, undone) IS NOT NULL;
-- From here on each commit has the audit trail's length, so the newest tells it without an index.
UPDATE commits SET audited = coalesce((SELECT max(audited) FROM commits WHERE audited > 0), 0) WHERE seq = (SELECT max(seq) FROM commits);
DROP INDEX IF EXISTS commits_audited;
`}

// Store is one database, shared by any number of processes.
type Store struct {
	db  *database.DB
	dir string
	// tempDirs take the markers that dir cannot.
	tempDirs []string
}

// Open opens nmcp.db in dir, and creates both, private to the user, if need be.
func Open(dir string) (*Store, error) {
	db, err := database.Open(filepath.Join(dir, "nmcp.db"), migrations)
	if err != nil {
		return nil, err
	}
	return &Store{db: db, dir: dir, tempDirs: userTempDirs()}, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Check looks for damage, in the file and in each commit, and returns the database's path and format version.
func (s *Store) Check() (path string, version int, err error) {
	err = s.db.Check()
	if err == nil {
		err = s.checkCommits()
	}
	return s.db.Path, len(migrations), err
}
