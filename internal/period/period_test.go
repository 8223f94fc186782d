package period

import (
	"strings"
	"testing"
	"time"
)

var now = time.Date(2026, 12, 8, 23, 30, 0, 0, time.UTC).In(time.FixedZone("east", 7200))

func TestParse(t *testing.T) {
	for want, texts := range map[string][]string{
		"12-01 00:00 to 12-02 00:00": {
			"2026-12-01", "2026/12/1", "20261201", "1 Dec 2026", "December 1st, 2026", "1.12.2026", "01-DEC-2026",
			" 2026-12-01 UTC", "7d", "1w", "7 days ago",
		},
		"12-07 00:00 to 12-08 00:00": {"Yesterday", "1d"},
		"12-25 00:00 to 12-26 00:00": {"25/12/2026", "12/25/2026", "25-12-2026"},
		"11-01 00:00 to 12-01 00:00": {"2026-11", "nov 2026"},
		"11-30 23:00 to 12-01 23:00": {"2026-12-01+01:00", "2026-12-01 UTC+01"},
		"12-01 05:00 to 12-02 05:00": {"2026-12-01-05:00", "2026-12-01 -0500"},
		"12-01 14:30 to 12-01 14:30": {
			"2026-12-01T14:30:00Z", "2026-12-01 14:30", "2026-12-01T09:30:00.000-05:00", "Dec 1, 2026, 2:30 PM",
			"2026-12-01 20:00 +0530", "1796135400", "1796135400000",
		},
	} {
		for _, text := range texts {
			span, err := Parse(text, now)
			got := span.Start.Format("01-02 15:04") + " to " + span.End.Format("01-02 15:04")
			if err != nil || got != want || span.Start.Year() != 2026 {
				t.Errorf("%q is %s (%v), want %s", text, got, err, want)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"01/12/2026":           "write 2026-12-01 or 2026-01-12",
		"":                     "write a day",
		"2026-02-30":           "write a day",
		"2026-12-01 25:00":     "write a day",
		"2026-12 10:00":        "write a day",
		"2026-12-01 10:00 CST": "with a zone such as",
	} {
		if _, err := Parse(text, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
