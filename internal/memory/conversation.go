package memory

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"nmcp/internal/database"
)

// Role says whose words an entry holds.
type Role string

// The roles.
const (
	// Said is typed by a person.
	Said Role = "person"
	// Replied is the model's, with the plan that it wrote, if any.
	Replied Role = "model"
	// Ran is a run that the person took up.
	Ran Role = "run"
	// Rejected is a person's rejection of a plan. Write and Reason read its text.
	Rejected Role = "rejected"
	// Noted is nmcp's own word on what became of a plan.
	Noted Role = "note"
)

// Conversation is a chat that has been stored.
type Conversation struct {
	ID int64 `json:"id"`
	// Title is the start of its first request.
	Title     string    `json:"title"`
	Simulated bool      `json:"simulated"`
	Updated   time.Time `json:"updated"`
}

// Entry is one thing that was said or done in a conversation.
type Entry struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
	// Run is a plan ID.
	Run string    `json:"run,omitempty"`
	At  time.Time `json:"at"`

	seq int64
}

// NewRejection is the entry for a plan that was rejected at a write. Its text has the write on one line, and then the reason.
func NewRejection(run, write, reason string) Entry {
	return Entry{Role: Rejected, Run: run, Text: strings.ReplaceAll(write, "\n", " ") + "\n" + reason}
}

// Write is the write that waited when a plan was rejected, if one did.
func (e Entry) Write() string {
	write, _, _ := strings.Cut(e.Text, "\n")
	return write
}

// Reason is what the person gave for a rejection, if anything.
func (e Entry) Reason() string {
	_, reason, _ := strings.Cut(e.Text, "\n")
	return reason
}

// Append adds an entry. A conversation that is new, or has been deleted meanwhile, is stored first and given an ID.
func (s *Store) Append(conversation *Conversation, entry Entry) error {
	id, title := conversation.ID, conversation.Title
	err := s.db.Transact(func(tx *sql.Tx) (err error) {
		err = tx.QueryRow("SELECT id FROM conversations WHERE id = ?", id).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			err = tx.QueryRow("INSERT INTO conversations (title, simulated) VALUES (substr(?, 1, 80), ?) RETURNING id, title", entry.Text, conversation.Simulated).Scan(&id, &title)
		}
		if err == nil {
			_, err = tx.Exec("INSERT INTO entries (conversation, at, role, text, run) VALUES (?, ?, ?, ?, ?)", id, time.Now().Unix(), entry.Role, entry.Text, entry.Run)
		}
		return err
	})
	if err == nil {
		conversation.ID, conversation.Title = id, title
	}
	return s.db.Explain(err)
}

// Retract removes an entry that Entries gave. A conversation that this leaves empty is removed too, and loses its ID.
func (s *Store) Retract(conversation *Conversation, entry Entry) error {
	var emptied int64
	err := s.db.Transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM entries WHERE seq = ?", entry.seq); err != nil {
			return err
		}
		result, err := tx.Exec("DELETE FROM conversations WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM entries WHERE conversation = ?1)", conversation.ID)
		if err != nil {
			return err
		}
		emptied, err = result.RowsAffected()
		return err
	})
	if err == nil && emptied > 0 {
		conversation.ID, conversation.Title = 0, ""
	}
	return s.db.Explain(err)
}

// Delete removes a conversation and its entries.
func (s *Store) Delete(conversation int64) error {
	return s.db.Explain(s.db.Transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM entries WHERE conversation = ?; DELETE FROM conversations WHERE id = ?", conversation, conversation)
		return err
	}))
}

// Conversations lists those whose entries have all of the words, the last used first. Letter case and punctuation do not matter.
func (s *Store) Conversations(words string) ([]Conversation, error) {
	list := []Conversation{}
	var c Conversation
	var updated int64
	var text string
	wanted := strings.Fields(searchable(words))
	err := database.Each(s.db, `SELECT id, title, simulated, max(at), iif(?, group_concat(text || ' ' || run, ' '), '')
		FROM conversations JOIN entries ON conversation = id GROUP BY id ORDER BY max(seq) DESC`,
		[]any{len(wanted) > 0}, []any{&c.ID, &c.Title, &c.Simulated, &updated, &text}, func() error {
			said := searchable(text)
			if !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(said, word) }) {
				c.Updated = time.Unix(updated, 0).UTC()
				list = append(list, c)
			}
			return nil
		})
	return list, s.db.Explain(err)
}

// searchable is text in small letters and without punctuation, so that vav102 finds VAV-102.
func searchable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// Entries lists a conversation's entries, in order.
func (s *Store) Entries(conversation int64) ([]Entry, error) {
	var entries []Entry
	var entry Entry
	var at int64
	err := database.Each(s.db, "SELECT seq, role, text, run, at FROM entries WHERE conversation = ? ORDER BY seq", []any{conversation},
		[]any{&entry.seq, &entry.Role, &entry.Text, &entry.Run, &at}, func() error {
			entry.At = time.Unix(at, 0).UTC()
			entries = append(entries, entry)
			return nil
		})
	return entries, s.db.Explain(err)
}

// Typed lists the last requests of all conversations, the oldest first.
func (s *Store) Typed(limit int) ([]string, error) {
	typed, err := database.Column[string](s.db, "SELECT text FROM entries WHERE role = ? ORDER BY seq DESC LIMIT ?", Said, limit)
	slices.Reverse(typed)
	return slices.Compact(typed), s.db.Explain(err)
}
