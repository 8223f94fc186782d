package transcript

import (
	"testing"
	"time"
)

func TestWrittenTime(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-12-01T00:00:00Z": {"2026/12/01", "01.12.2026", "1 Dec 2026", "01-Dec-2026", "December 1, 2026"},
		"2026-12-01T23:30:00Z": {
			"2026-12-01 23:30", "2026-12-01T23:30:00.000", "2026-12-02 00:30:00+01", "2026-12-01 18:30:00 -0500",
			"2026-12-01 23:30:00 UTC", "1.12.2026 23:30", "Dec 1, 2026, 11:30 PM",
		},
		"0001-01-01T00:00:00Z": {"01/12/2026", "23:30", "2026-12-01 23:30:00 CST", "soon"},
	} {
		for _, text := range texts {
			if got := writtenTime(text).UTC().Format(time.RFC3339); got != want {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}
