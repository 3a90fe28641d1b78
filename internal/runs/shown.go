package runs

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"time"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/notice"
	"nmcp/internal/value"
)

// shownWrites holds, by digest, the writes of a list that a person has seen.
type shownWrites map[string]shownWrite

// shownWrite is what a person saw of a write, besides the call that its digest covers.
type shownWrite struct {
	Before value.Object `json:"before,omitempty"`
	Partly bool         `json:"partly,omitempty"`
}

func shownOf(list *engine.Preview) shownWrites {
	shown := shownWrites{}
	for _, w := range list.Writes {
		shown[w.Digest] = shownWrite{Before: w.Grant("", "", time.Time{}).Before, Partly: w.Partly}
	}
	return shown
}

// has reports whether approving the write as it was shown would have covered it as it is now.
func (s shownWrites) has(w *approvals.Write) bool {
	shown, listed := s[w.Digest]
	grant := &approvals.Grant{Digest: w.Digest, Before: shown.Before}
	return listed && grant.Covers(w) && shown.Partly == w.Partly
}

// NoteShown records that a person has been shown the run's list of writes, if it has one.
func (r *Records) NoteShown(ctx context.Context, run *Run) {
	if run.ID == "" || run.List == "" {
		return
	}
	store, err := r.Store()
	if err == nil {
		err = store.SaveShown(run.ID, []byte(value.JSON(shownOf(run.State.Preview))))
	}
	if err != nil {
		notice.Warnf(ctx, "nmcp could not note that this list was shown, so approve it with --list %s: %v", run.List, err)
	}
}

// Seen gives the test for engine.Choice.Seen: whether a write was in the list that a
// person was last shown on this machine or, if they were shown none, in the run's first.
func (r *Records) Seen(ctx context.Context, id string) (func(*approvals.Write) bool, error) {
	store, id, err := r.find(ctx, id)
	if err != nil {
		return nil, err
	}
	record, err := store.Shown(id)
	if errors.Is(err, fs.ErrNotExist) {
		first, err := firstList(store, id)
		return first.has, err
	}
	var shown shownWrites
	if err != nil || json.Unmarshal(record, &shown) != nil {
		// A record that cannot be read vouches for nothing, so the list is shown again.
		shown = nil
	}
	return shown.has, nil
}

// firstList is the first list that a run made. A fleet's is the first of each member.
func firstList(store *checkpoints.Store, id string) (shownWrites, error) {
	var first shownWrites
	state, err := store.History(id, func(event engine.Event) {
		if event.Kind == engine.KindPreviewed && first == nil {
			first = shownOf(event.Preview)
		}
	})
	if err != nil || state.Pinned.Fleet == nil {
		return first, err
	}
	all := shownWrites{}
	for _, member := range state.Pinned.Fleet.Members {
		own, err := firstList(store, member.ID)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, own)
	}
	return all, nil
}
