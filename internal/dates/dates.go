// Package dates reads dates and times of day as people type them, and gives each in its
// standard form. It never guesses: a date that could be two is an error that names both.
package dates

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	errNoDate  = errors.New("is not a date; write one such as 2026-03-09 or 9 March 2026")
	errNoYear  = errors.New("has no year; write it such as 2026-03-09 or 9 March 2026")
	errNoClock = errors.New("is not a time of day; write one such as 17:30 or 5:30 pm")
	errHasTime = errors.New("has a time of day; write the date alone")

	// endingClock is a time of day at the end of a text, and then its offset from UTC.
	endingClock = regexp.MustCompile(`(?i)(?:\s+at\s+|[\s,]+|T)(\d\d?(?::[\d:.]+(?: ?[ap]\.?m\.?)?| ?[ap]\.?m\.?)) ?(Z|[+-]\d\d:\d\d)?$`)
	ordinal     = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	weekday     = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b`)
	// part is a number or a word. What lies between them is only separators.
	part      = regexp.MustCompile(`\d+|[^\d\s,./-]+`)
	shortDash = regexp.MustCompile(`^\d\d-\d\d?-\d\d$`)
)

// layouts are the orders of a date's parts. Where two of them give different days, the date is ambiguous.
var layouts = []string{
	"2006 1 2", "20060102", "1 2 2006", "2 1 2006", "1 2 06", "2 1 06",
	"2006 Jan 2", "2 Jan 2006", "Jan 2 2006", "2 Jan 06", "Jan 2 06",
	"2006 January 2", "2 January 2006", "January 2 2006", "2 January 06", "January 2 06",
}

var yearlessLayouts = []string{"1 2", "2 1", "Jan 2", "2 Jan", "January 2", "2 January"}

// Date gives a day as 2006-01-02. An error's text follows what was typed, as in `"3/4" has no year`.
func Date(text string) (string, error) {
	read, err := DateOrTime(text)
	if err != nil {
		return "", err
	}
	// A spreadsheet writes a day as its midnight.
	day, clock, _ := strings.Cut(read, " ")
	if clock != "" && clock != "00:00" {
		return "", errHasTime
	}
	return day, nil
}

// DateOrTime gives a day as 2006-01-02, followed by its time of day and offset if it has them.
func DateOrTime(text string) (string, error) {
	text = strings.Join(strings.Fields(text), " ")
	ending := endingClock.FindStringSubmatch(text)
	if ending == nil {
		return readDay(text)
	}
	day, err := readDay(strings.TrimSuffix(text, ending[0]))
	if err != nil {
		return "", err
	}
	clock, err := readClock(ending[1])
	if err != nil {
		return "", fmt.Errorf("has a time that %w", err)
	}
	offset := strings.ToUpper(ending[2])
	if clock.Second() == 0 {
		return day + " " + clock.Format("15:04") + offset, nil
	}
	return day + " " + clock.Format(time.TimeOnly) + offset, nil
}

// TimeOfDay gives a time as 15:04. The end of a day is 24:00.
func TimeOfDay(text string) (string, error) {
	if strings.TrimSpace(text) == "24:00" {
		return "24:00", nil
	}
	clock, err := readClock(text)
	if err != nil || clock.Second() != 0 {
		return "", errNoClock
	}
	return clock.Format("15:04"), nil
}

func readClock(text string) (time.Time, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	text = strings.NewReplacer("a.m.", "am", "p.m.", "pm", "a.m", "am", "p.m", "pm", "noon", "12pm").Replace(text)
	found := readings(text, []string{"15:04", time.TimeOnly, "3pm", "3:04pm", "3:04:05pm"})
	if len(found) == 0 {
		return time.Time{}, errNoClock
	}
	return found[0], nil
}

func readDay(text string) (string, error) {
	text = ordinal.ReplaceAllString(strings.ToLower(text), "$1")
	named := weekday.FindStringSubmatch(text)
	words := part.FindAllString(weekday.ReplaceAllString(text, ""), -1)
	words = slices.DeleteFunc(words, func(word string) bool { return word == "of" || word == "the" })
	plain := strings.Replace(strings.Join(words, " "), "sept ", "sep ", 1)

	days := readings(plain, layouts)
	if shortDash.MatchString(text) {
		// 26-03-09 may start with its year, too.
		days = readings(plain, append([]string{"06 1 2"}, layouts...))
	}
	if named != nil && len(days) > 0 {
		first := days[0]
		days = slices.DeleteFunc(days, func(day time.Time) bool { return !strings.EqualFold(day.Format("Mon"), named[1]) })
		if len(days) == 0 {
			return "", fmt.Errorf("names the wrong weekday; %s is a %s", first.Format("2 January 2006"), first.Weekday())
		}
	}
	switch {
	case len(days) == 1:
		return days[0].Format(time.DateOnly), nil
	case len(days) > 1:
		return "", fmt.Errorf("could be %s; write %s", either(days, "2 January 2006"), either(days, time.DateOnly))
	case len(readings(plain, yearlessLayouts)) > 0:
		return "", errNoYear
	}
	return "", errNoDate
}

// readings lists the different times that the layouts make of a text.
func readings(text string, layouts []string) (found []time.Time) {
	for _, layout := range layouts {
		read, err := time.Parse(layout, text)
		if err == nil && !slices.ContainsFunc(found, read.Equal) {
			found = append(found, read)
		}
	}
	return found
}

func either(days []time.Time, layout string) string {
	texts := make([]string, len(days))
	for i, day := range days {
		texts[i] = day.Format(layout)
	}
	return strings.Join(texts, " or ")
}
