package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/runs"
	"nmcp/planner"
)

// Conversations lists the stored conversations in which all of the words occur, the last used first.
func (s *Service) Conversations(words string) ([]memory.Conversation, error) {
	return withMemory(s.Notes, func(store *memory.Store) ([]memory.Conversation, error) { return store.Conversations(words) })
}

// Typed lists what people last typed in conversations, the oldest first.
func (s *Service) Typed(limit int) ([]string, error) {
	return withMemory(s.Notes, func(store *memory.Store) ([]string, error) { return store.Typed(limit) })
}

// ErrNoConversation is the error for a conversation that was never stored, or has been deleted.
var ErrNoConversation = errors.New("there is no conversation")

// Converse opens a stored conversation, or for 0 a new one, which gets its ID when something is said.
func (s *Service) Converse(id int64) (*Conversation, error) {
	c := &Conversation{service: s, Conversation: memory.Conversation{Simulated: s.Records.Selection.Simulated}}
	if id == 0 {
		return c, nil
	}
	stored, err := s.Conversations("")
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(stored, func(one memory.Conversation) bool { return one.ID == id })
	if i < 0 {
		return nil, invalid.Errorf("%w %d; `nmcp chat --list` lists them", ErrNoConversation, id)
	}
	c.Conversation = stored[i]
	return c, c.change(func(*memory.Store) error { return nil })
}

// Delete removes a conversation, and returns it. Its plans and runs stay.
func (s *Service) Delete(id int64) (memory.Conversation, error) {
	if id <= 0 {
		return memory.Conversation{}, invalid.Errorf("nothing has been stored of that conversation")
	}
	c, err := s.Converse(id)
	if err != nil {
		return memory.Conversation{}, err
	}
	return c.Conversation, c.change(func(store *memory.Store) error { return store.Delete(id) })
}

// change edits the stored conversation, and reads its entries again.
func (c *Conversation) change(edit func(*memory.Store) error) error {
	entries, err := withMemory(c.service.Notes, func(store *memory.Store) ([]memory.Entry, error) {
		if err := edit(store); err != nil {
			return nil, err
		}
		return store.Entries(c.ID)
	})
	if err == nil {
		c.entries = entries
	}
	return err
}

func (c *Conversation) append(entry memory.Entry) error {
	return c.change(func(store *memory.Store) error { return store.Append(&c.Conversation, entry) })
}

// retract takes back the last entry, which is a message that got no reply.
func (c *Conversation) retract() error {
	last := c.entries[len(c.entries)-1]
	return c.change(func(store *memory.Store) error { return store.Retract(&c.Conversation, last) })
}

// plans lists the IDs of the plans that entries of those roles have, each once, the oldest first.
func (c *Conversation) plans(roles ...memory.Role) (ids []string) {
	for _, entry := range c.entries {
		if entry.Run != "" && slices.Contains(roles, entry.Role) && !slices.Contains(ids, entry.Run) {
			ids = append(ids, entry.Run)
		}
	}
	return ids
}

// lastID is the ID of the plan that the conversation is about, or "".
func (c *Conversation) lastID() string {
	for _, entry := range slices.Backward(c.entries) {
		if entry.Run != "" && (entry.Role == memory.Replied || entry.Role == memory.Ran) {
			return entry.Run
		}
	}
	return ""
}

// Entries lists what has been said, and then any rejection of the last plan that has been made since. It stores nothing.
func (c *Conversation) Entries(ctx context.Context) ([]memory.Entry, error) {
	id := c.lastID()
	if id == "" {
		return c.entries, nil
	}
	rejections, err := c.newRejections(ctx, id)
	return slices.Concat(c.entries, rejections), err
}

// newRejections lists the rejections of a plan that the conversation lacks. They come
// from the audit trail, since one can be made on any page or at any terminal.
func (c *Conversation) newRejections(ctx context.Context, id string) (entries []memory.Entry, err error) {
	rejections, err := c.service.Records.Rejections(ctx, id)
	if errors.Is(err, runs.ErrNoRun) { // It has been pruned.
		return nil, nil
	}
	known := 0
	for _, entry := range c.entries {
		if entry.Role == memory.Rejected && entry.Run == id {
			known++
		}
	}
	for _, rejection := range rejections[min(known, len(rejections)):] {
		entries = append(entries, memory.NewRejection(id, rejection.Says, rejection.Note))
	}
	return entries, err
}

// storeRejections makes the rejections of its plans part of the conversation.
func (c *Conversation) storeRejections(ctx context.Context) error {
	for _, id := range c.plans(memory.Replied, memory.Ran) {
		rejections, err := c.newRejections(ctx, id)
		if err != nil {
			return err
		}
		for _, rejection := range rejections {
			if err := c.append(rejection); err != nil {
				return err
			}
		}
	}
	return nil
}

// turnsOf is a conversation as the planner is told of it.
func turnsOf(entries []memory.Entry) (turns []planner.Turn) {
	for _, entry := range entries {
		switch {
		case entry.Role == memory.Rejected:
			turns = append(turns, planner.Turn{Kind: planner.Rejection, Text: entry.Reason(), Write: entry.Write()})
		case entry.Role == memory.Noted:
			turns = append(turns, planner.Turn{Kind: planner.Notice, Text: entry.Text})
		case entry.Role == memory.Said:
			turns = append(turns, planner.Turn{Kind: planner.FromPerson, Text: entry.Text})
		case entry.Role == memory.Replied && strings.TrimSpace(entry.Text) != "":
			turns = append(turns, planner.Turn{Kind: planner.FromModel, Text: entry.Text})
		}
	}
	return turns
}
