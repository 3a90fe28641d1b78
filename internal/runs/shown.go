package runs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"sync"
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
	shown := make(shownWrites, len(list.Writes))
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
		err = saveShown(store, run)
	}
	if err != nil {
		notice.Warnf(ctx, "nmcp could not note that this list was shown, so approve it with --list %s: %v", run.List, err)
	}
}

// saveShown writes the list's writes as JSON, and then its name on a line of its own, so that a record which was cut short names no list.
func saveShown(store *checkpoints.Store, run *Run) error {
	record, _ := store.Shown(run.ID)
	if _, list := splitShown(record); list == run.List {
		return nil
	}
	return store.SaveShown(run.ID, []byte(value.JSON(shownOf(run.State.Preview))+"\n"+run.List))
}

// splitShown gives no list for a record of an earlier release.
func splitShown(record []byte) (writes []byte, list string) {
	writes, name, _ := bytes.Cut(record, []byte("\n"))
	return writes, string(name)
}

// OnlySeen confines a choice to the writes of the list that a person was
// last shown on this machine or, if they were shown none, of the run's first.
func (r *Records) OnlySeen(ctx context.Context, id string, choice engine.Choice) (engine.Choice, error) {
	store, id, err := r.find(ctx, id)
	if err != nil {
		return choice, err
	}
	record, err := store.Shown(id)
	if errors.Is(err, fs.ErrNotExist) {
		first, err := firstList(store, id)
		choice.Seen = first.has
		return choice, err
	}
	writes, list := splitShown(record)
	shown := sync.OnceValue(func() (shown shownWrites) {
		if json.Unmarshal(writes, &shown) != nil {
			// A record that cannot be read vouches for nothing, so the list is shown again.
			return nil
		}
		return shown
	})
	choice.SeenList = list
	choice.Seen = func(w *approvals.Write) bool { return shown().has(w) }
	return choice, nil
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
