package dates

import (
	"strings"
	"testing"
)

// expect takes, by what is typed, its standard form or the start of its error.
func expect(t *testing.T, read func(string) (string, error), cases map[string]string) {
	t.Helper()
	for typed, want := range cases {
		got, err := read(typed)
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestADateIsReadAsPeopleTypeIt(t *testing.T) {
	for _, typed := range []string{
		"2026-12-25", " 2026/12/25 ", "2026.12.25", "20261225", "12/25/2026", "25/12/2026", "12/25/26", "25.12.2026", "12-25-2026",
		"Dec 25, 2026", "December 25th 2026", "25 DEC 2026", "25-Dec-26", "25dec2026", "the 25th of December, 2026", "Dec. 25, 2026",
		"Friday, December 25, 2026", "12/25/2026 0:00", "12/25/2026 12:00:00 AM",
	} {
		expect(t, Date, map[string]string{typed: "2026-12-25"})
	}
	expect(t, Date, map[string]string{
		"2026-3-4": "2026-03-04", "4/4/2026": "2026-04-04", "Sept 1 2026": "2026-09-01", "1st August 2026": "2026-08-01", "Wed 3/4/2026": "2026-03-04",
	})
}

func TestADateIsNeverGuessed(t *testing.T) {
	expect(t, Date, map[string]string{
		"3/4/2026":         "could be 4 March 2026 or 3 April 2026; write 2026-03-04 or 2026-04-03",
		"3.4.26":           "could be 4 March 2026 or 3 April 2026",
		"26-03-09":         "could be 9 March 2026 or 26 March 2009",
		"Dec 25":           "has no year",
		"12/25":            "has no year",
		"March 2026":       "is not a date",
		"2026-02-30":       "is not a date",
		"13/13/2026":       "is not a date",
		"next week":        "is not a date",
		"":                 "is not a date",
		"Mon 25 Dec 2026":  "names the wrong weekday; 25 December 2026 is a Friday",
		"2026-12-25 17:00": "has a time of day",
	})
}

func TestADateMayHaveATime(t *testing.T) {
	expect(t, DateOrTime, map[string]string{
		"9 March 2026":                "2026-03-09",
		"March 9, 2026 at 5pm":        "2026-03-09 17:00",
		"3/19/2026 5:30 P.M.":         "2026-03-19 17:30",
		"2026-03-09 7:05":             "2026-03-09 07:05",
		"2026-03-09T17:00:30.5-06:00": "2026-03-09 17:00:30-06:00",
		"2026-03-09T17:00:00.000Z":    "2026-03-09 17:00Z",
		"2026-03-09 25:00":            "has a time that is not",
		"2026-03-09 17:00 CST":        "is not a date",
		"3/9/2026 17:00":              "could be 9 March 2026 or 3 September 2026",
	})
}

func TestTimeOfDay(t *testing.T) {
	expect(t, TimeOfDay, map[string]string{
		"6:00": "06:00", "6am": "06:00", "6:30 PM": "18:30", "noon": "12:00", "24:00": "24:00", "6": "is not a time", "13pm": "is not a time",
	})
}
