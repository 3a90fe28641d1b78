package web

import (
	"context"
	"fmt"

	"nmcp/internal/chat"
	"nmcp/internal/value"
)

func draftPlaybook(r request) (reply, error) { return r.draftPlaybook(r.word("name")) }

// draftPlaybook has the model rewrite the last plan. The page then shows the difference, and nothing is stored yet.
func (r request) draftPlaybook(name string) (reply, error) {
	return r.converse(func(ctx context.Context, c *chat.Conversation, message chat.Message) (modelTurn, error) {
		playbook, replied, err := c.DraftPlaybook(ctx, name, message)
		result := modelTurn{Playbook: playbook, Cost: replied.Cost}
		if playbook == nil {
			result.Notices = []string{"No playbook was saved. " + replied.Text}
		}
		return result, err
	})
}

// Shown names the playbook that waits to be saved.
func (t modelTurn) Shown() string { return value.Digest(t.Playbook) }

// keepPlaybook stores the playbook that the page showed, and no other.
func keepPlaybook(r request) (reply, error) {
	id := r.conversationID()
	t := r.turns.of(id)
	if t.Playbook == nil || r.FormValue("shown") != t.Shown() {
		return reply{}, errStale
	}
	said := "No playbook was saved."
	if r.FormValue("keep") != "" {
		file, err := r.app.Chat.SavePlaybook(t.Playbook)
		if err != nil {
			return reply{}, err
		}
		said = fmt.Sprintf("Saved the playbook %s in %s.", t.Playbook.Name, file)
	}
	r.turns.begin(id, &modelTurn{Notices: []string{said}})
	return toChat(id), nil
}
