package site

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	names := []string{"AHU-1", "AHU-10", "VAV-101", "VAV-1-01", "VAV-1-11", "VAV-2-05", "VAV 4_01 Rm 3101", "FCU-1", "FCU_01"}
	for typed, want := range map[string]string{
		"ahu 1": "AHU-1", " AHU01 ": "AHU-1", "vav-101": "VAV-101", "vav 1.01": "VAV-1-01", "vav205": "VAV-2-05", "vav-4-1": "VAV 4_01 Rm 3101", "FCU_01": "FCU_01",
	} {
		if got, err := Match(typed, names); got != want {
			t.Errorf("%q is %q, %v; want %s", typed, got, err, want)
		}
	}
	for typed, want := range map[string]string{
		"vav101": "could be VAV-101 or VAV-1-01", "fcu 1": "could be FCU-1 or FCU_01", "VAV-11-1": "did you mean", "AHU-2": "did you mean", "--": "there is no", "": "there is no",
	} {
		if got, err := Match(typed, names); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is %q, %v; want an error with %q", typed, got, err, want)
		}
	}
}
