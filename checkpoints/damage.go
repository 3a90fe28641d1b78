package checkpoints

import (
	"errors"
	"fmt"
	"slices"

	"nmcp/engine"
	"nmcp/internal/database"
)

// One damaged commit must not keep anything overridden. So the spares table has a
// second copy of each commit that a restore cannot do without, until its run has
// ended, and a run that may hold something is read past any other damaged commit.

// needsSpare reports whether events tell of a run's servers or of an undo.
func needsSpare(state *engine.State, events []engine.Event) bool {
	return !state.Status.Final() && slices.ContainsFunc(events, func(e engine.Event) bool {
		return e.Pinned != nil || len(e.Servers) > 0 || e.Intent != nil && e.Intent.Write.Temporary
	})
}

// decodeCommit reads a commit, or else its spare. With an error, it returns the events before the damage.
func (s *Store) decodeCommit(id string, seq int64, lines string) ([]engine.Event, error) {
	events, err := parseCommit(id, seq, lines)
	if err == nil {
		return events, nil
	}
	spares, _ := database.Column[string](s.db, "SELECT events FROM spares WHERE run = ? AND seq = ?", id, seq)
	if len(spares) == 0 {
		return events, err
	}
	return parseCommit(id, seq, spares[0])
}

func parseCommit(id string, seq int64, lines string) ([]engine.Event, error) {
	var events []engine.Event
	err := decodeEvents(lines, func(event engine.Event) { events = append(events, event) })
	if first := slices.IndexFunc(events, isIncomplete); first >= 0 {
		events, err = events[:first], errors.New("an event lacks a part")
	}
	if err == nil && len(events) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return events, fmt.Errorf("commit %d of run %s is malformed: %w", seq, id, err)
	}
	return events, nil
}

// isIncomplete finds damage that left valid JSON, which State.Apply could not take.
func isIncomplete(e engine.Event) bool {
	switch e.Kind {
	case engine.KindPinned, engine.KindRevised:
		return e.Pinned == nil
	case engine.KindBegan:
		return e.Start == nil
	case engine.KindEnded:
		return e.End == nil
	case engine.KindIntended:
		return e.Intent == nil || e.Intent.Write == nil
	case engine.KindRestoring, engine.KindStuck, engine.KindReleased:
		return e.Restore == nil
	}
	return e.Kind == ""
}

// checkCommits names the first damaged commit, even if its spare stands in for it.
func (s *Store) checkCommits() error {
	var seq int64
	var id, lines string
	return s.db.Explain(database.Each(s.db, "SELECT seq, run, events FROM commits WHERE run != '' ORDER BY seq", nil,
		[]any{&seq, &id, &lines}, func() error {
			_, err := parseCommit(id, seq, lines)
			return err
		}))
}
