package transcript

import (
	"strings"
	"time"
)

// dateLayouts leaves out 01/12/2026, which is in January for some and in December for others.
var dateLayouts = []string{
	time.DateOnly, "2006/1/2", "2.1.2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006",
}

// weekdayLayouts are those of mail, HTTP and Twitter's exports.
var weekdayLayouts = []string{time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT", time.RubyDate}

var clockLayouts = []string{
	"15:04:05", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05 Z07:00", "15:04:05 Z0700", "15:04:05 UTC",
	"15:04", "15:04Z07:00", "3:04:05 PM", "3:04 PM",
}

// writtenTime reads a date with or without a time of day, in UTC unless it has an offset. It is zero for any other text.
func writtenTime(text string) time.Time {
	if when, err := time.Parse(time.RFC3339, text); err == nil {
		return when
	}
	if text != "" && 'A' <= text[0] && text[0] <= 'Z' {
		if when, isDate := parseAny(weekdayLayouts, text); isDate {
			return when
		}
	}
	date, clock := text, "00:00:00"
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		gap := strings.LastIndexAny(text[:colon], "T ")
		date, clock = strings.TrimSuffix(text[:max(gap, 0)], ","), text[gap+1:]
	}
	day, isDate := parseAny(dateLayouts, date)
	if !isDate {
		return time.Time{}
	}
	at, isClock := parseAny(clockLayouts, clock)
	if !isClock {
		return time.Time{}
	}
	// A clock alone is parsed as one of the first day of year 0.
	return day.Add(at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)))
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
