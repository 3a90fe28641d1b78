// Package memory keeps what outlasts a run, in a file of its own: notes for
// the planner to recall, and conversations.
package memory

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"nmcp/internal/building/niagara"
	"nmcp/internal/database"
)

// migrations takes the file from each format version to the next. Released
// entries never change. FTS5 would need a build tag, so the index is FTS4.
var migrations = []string{`
CREATE TABLE notes (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	text    TEXT NOT NULL,
	tags    TEXT NOT NULL,
	station TEXT NOT NULL,
	author  TEXT NOT NULL,
	created INTEGER NOT NULL
) STRICT;
CREATE VIRTUAL TABLE note_words USING fts4 (text, tags, tokenize=unicode61);
CREATE TABLE conversations (
	id        INTEGER PRIMARY KEY AUTOINCREMENT,
	title     TEXT NOT NULL,
	simulated INTEGER NOT NULL
) STRICT;
CREATE TABLE entries (
	seq          INTEGER PRIMARY KEY,
	conversation INTEGER NOT NULL,
	at           INTEGER NOT NULL,
	role         TEXT NOT NULL,
	text         TEXT NOT NULL,
	run          TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_conversation ON entries (conversation);
`}

// FileName is the file's name in the state folder.
const FileName = "memory.db"

const (
	longestNote = 8 << 10
	longestTag  = 64
	mostTags    = 20
)

// Refusal is an error in what was asked, rather than in the database.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Author says who stored a note.
type Author string

// The authors. Nothing stores a tool's result.
const (
	Person    Author = "person"
	Assistant Author = "assistant"
)

// Note is a fact or lesson.
type Note struct {
	ID   int64    `json:"id"`
	Text string   `json:"content"`
	Tags []string `json:"tags"`
	// Station is empty for a note that holds everywhere.
	Station string    `json:"station"`
	By      Author    `json:"by"`
	Created time.Time `json:"created"`
}

// Store is the file. It is safe for concurrent use, and by many processes.
type Store struct{ db *database.DB }

// Open opens the file in dir, and creates both if need be.
func Open(dir string) (*Store, error) {
	db, err := database.Open(filepath.Join(dir, FileName), migrations)
	if err != nil {
		return nil, err
	}
	return &Store{db}, nil
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

// cleanTags reads tags as people type them: with commas, a # or capitals.
func cleanTags(given []string) ([]string, error) {
	tags := []string{}
	for tag := range strings.SplitSeq(strings.ToLower(strings.Join(given, ",")), ",") {
		tag = strings.TrimPrefix(strings.TrimSpace(tag), "#")
		if len(tag) > longestTag || strings.ContainsFunc(tag, unicode.IsControl) {
			return nil, refusef("a tag is one line of at most %d bytes", longestTag)
		}
		if tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > mostTags {
			return nil, refusef("there are more tags than the limit of %d", mostTags)
		}
	}
	slices.Sort(tags)
	return tags, nil
}

// Add stores a note and returns it with its ID. One that is there already is not stored twice.
func (s *Store) Add(note Note) (_ Note, err error) {
	note.Text = strings.TrimSpace(note.Text)
	switch {
	case note.Text == "":
		return note, Refusal("the note is empty; say what to remember")
	case len(note.Text) > longestNote:
		return note, refusef("the note is over the limit of %d KiB; split it", longestNote>>10)
	case !utf8.ValidString(note.Text) || strings.ContainsRune(note.Text, 0):
		return note, Refusal("the note is not UTF-8 text")
	case note.By != Person && note.By != Assistant:
		return note, Refusal("a note is stored by a person or an assistant")
	}
	note.Tags, err = cleanTags(note.Tags)
	if err != nil {
		return note, err
	}
	tags, _ := json.Marshal(note.Tags) // Strings always encode.
	created := time.Now().Unix()
	err = s.db.Transact(func(tx *sql.Tx) error {
		fields := []any{note.Text, string(tags), note.Station, note.By}
		err := tx.QueryRow("SELECT id, created FROM notes WHERE (text, tags, station, author) = (?, ?, ?, ?)", fields...).Scan(&note.ID, &created)
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		err = tx.QueryRow("INSERT INTO notes (text, tags, station, author, created) VALUES (?, ?, ?, ?, ?) RETURNING id", append(fields, created)...).Scan(&note.ID)
		if err == nil {
			// VAV-106 finds a note that has it only in an ORD, as VAV$2d106.
			words := note.Text + "\n" + niagara.Unescape(note.Text)
			_, err = tx.Exec("INSERT INTO note_words (docid, text, tags) VALUES (?, ?, ?)", note.ID, words, strings.Join(note.Tags, " "))
		}
		return err
	})
	note.Created = time.Unix(created, 0).UTC()
	return note, s.db.Explain(err)
}

// Forget deletes a note, and returns it. An assistant cannot delete a person's,
// which may be the warning that keeps a plan away from some equipment.
func (s *Store) Forget(id int64, by Author) (Note, error) {
	notes, err := s.notes("id = ?", id)
	switch {
	case err != nil:
		return Note{}, err
	case len(notes) == 0:
		return Note{}, refusef("there is no note %d; `nmcp memory search` lists them", id)
	case by != Person && notes[0].By == Person:
		return Note{}, refusef("a person stored note %d, so only a person can remove it, with `nmcp memory forget %[1]d`", id)
	}
	return notes[0], s.db.Explain(s.db.Transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM notes WHERE id = ?; DELETE FROM note_words WHERE docid = ?", id, id)
		return err
	}))
}

// notes lists those that meet a condition, the newest first.
func (s *Store) notes(condition string, args ...any) ([]Note, error) {
	notes := []Note{}
	var note Note
	var tags []byte
	var created int64
	err := database.Each(s.db, "SELECT id, text, tags, station, author, created FROM notes WHERE "+condition+" ORDER BY id DESC", args,
		[]any{&note.ID, &note.Text, &tags, &note.Station, &note.By, &created}, func() error {
			note.Tags, note.Created = nil, time.Unix(created, 0).UTC()
			err := json.Unmarshal(tags, &note.Tags)
			notes = append(notes, note)
			return err
		})
	return notes, s.db.Explain(err)
}
