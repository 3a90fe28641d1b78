package framework

import (
	"iter"
	"strconv"
	"time"
)

// Timestamp is a moment as a station prints it. The station keeps UTC.
func Timestamp(t time.Time) string {
	if t.IsZero() {
		return "null"
	}
	return t.UTC().Format("02-Jan-06 3:04 PM MST")
}

// Minutes is a duration as a station prints it.
func Minutes(d time.Duration) string { return strconv.FormatFloat(d.Minutes(), 'f', -1, 64) + "mins" }

// Alarm is one record of the alarm database.
type Alarm struct {
	At                  time.Time
	Source, Class, Data string
	Priority            int
	Acknowledged        bool
}

// History is an interval trend. Its records are worked out when they are read.
type History struct {
	ID       string
	Point    *Point
	Interval time.Duration
	Capacity int
	Since    time.Time
	Empty    bool // it collects nothing
}

// AddHistory enters a history in the database.
func (s *Station) AddHistory(h *History) {
	s.Histories = append(s.Histories, h)
	s.byHistory[h.ID] = h
}

// History returns the history with that ID, or nil.
func (s *Station) History(id string) *History { return s.byHistory[id] }

// Records yields what a history holds between two moments, both included, oldest first.
func (s *Station) Records(h *History, from, to time.Time) iter.Seq2[time.Time, Value] {
	return func(yield func(time.Time, Value) bool) {
		if h.Empty {
			return
		}
		at := s.oldestRecord(h)
		if from.After(at) {
			at = roundUp(from, h.Interval)
		}
		for !at.After(to) && !at.After(s.now) && yield(at, h.Point.valueAt(at)) {
			at = at.Add(h.Interval)
		}
	}
}

// RecordText is a record as a station prints it: the value, its trend flags and its status.
func (s *Station) RecordText(h *History, at time.Time, v Value) string {
	if s.OlderSpellings {
		return v.String()
	}
	trendFlags := "{ }"
	if at.Equal(s.oldestRecord(h)) {
		trendFlags = "{start}"
	}
	return v.String() + " " + trendFlags + " " + statusText(h.Point.flagsAt(at))
}

func (s *Station) oldestRecord(h *History) time.Time {
	first := roundUp(h.Since, h.Interval)
	kept := s.now.Truncate(h.Interval).Add(-time.Duration(h.Capacity-1) * h.Interval)
	if kept.After(first) {
		return kept
	}
	return first
}

func roundUp(t time.Time, interval time.Duration) time.Time {
	return t.Add(interval - 1).Truncate(interval)
}

// Schedule is a weekly Boolean schedule.
type Schedule struct {
	Occupied func(at time.Time) bool
	Next     func(at time.Time) time.Time // the next change
	Default  string                       // the output when no event is active; the week leaves no such gap
}

func (s *Schedule) slots(now time.Time) []Slot {
	occupied := s.Occupied(now)
	return []Slot{
		{"out", "StatusBoolean", Bool(occupied).withStatus()},
		{"nextTime", "AbsTime", Timestamp(s.Next(now))},
		{"nextValue", "StatusBoolean", Bool(!occupied).withStatus()},
		{"defaultOutput", "StatusBoolean", s.Default + " {ok}"},
	}
}
